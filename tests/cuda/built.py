"""What compilers have made, kept on disk so that the tests' processes share it."""

import hashlib
import pickle
import tempfile
from pathlib import Path

BUILT = Path(__file__).parents[2] / "build" / "emulator"


def built(inputs, make):
    """The file that `make(path)` writes. It is kept under a hash of the `inputs`."""
    output = BUILT / hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]
    if not output.exists():
        BUILT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILT) as folder:
            make(unfinished := Path(folder, "out"))
            unfinished.replace(output)
    return output


def remembered(inputs, make):
    """What `make()` returns for these `inputs`."""
    file = built(inputs, lambda path: path.write_bytes(pickle.dumps(make())))
    return pickle.loads(file.read_bytes())

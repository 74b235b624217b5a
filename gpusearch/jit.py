"""numba's `njit`, with a compile cache that never runs stale code.

numba notices edits to a function's own file only, not to the callees, constants and intrinsics
that it takes from other files. So a module's cache is a folder named after all that it imports.
Nor does it notice a damaged file, so each one ends in a checksum.
"""

import hashlib
import io
import os
import re
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^(?:from|import) (gpusearch[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_CACHE_SUFFIXES = (".nbi", ".nbc")  # numba's index and its code
_CHECKSUM_BYTES = 4

# An optimiser's state begins with a search's, so numba may share their code, and would say so,
# perhaps in colour.
warnings.filterwarnings(
    "ignore", r"(\x1b\S*?m)*Record\(work", numba.NumbaExperimentalFeatureWarning
)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: cached on disk, and free of the GIL."""
    folder = _cache_folder(function.__module__)
    # numba reads this setting as it decorates; other users of numba keep theirs.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        options = {"cache": folder is not None, "nogil": True, "error_model": "numpy"}
        compiled: Any = numba.njit(**options)(function)
    finally:
        numba.config.CACHE_DIR = theirs
    if folder and not numba.config.DISABLE_JIT:
        _add_checksums(compiled._cache._cache_file)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function that only compiled code calls. It may not allocate.

    Without reference counts, passing arrays and records is as cheap as in C.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def is_cached(compiled: Any, items: np.dtype[Any] | None = None) -> bool:
    """Whether a `kernel` has been compiled before, here or on disk.

    With `items`, it must have been for a first argument that is an array of those.
    """
    return any(items is None or first.dtype == _typed(items) for first, *_ in _signatures(compiled))


_typed = cache(numba.from_dtype)


def _signatures(compiled: Any) -> Iterator[Any]:
    yield from getattr(compiled, "signatures", ())
    if files := getattr(getattr(compiled, "_cache", None), "_cache_file", None):
        listed = files._load_index().items()
        yield from (key[0] for key, name in listed if Path(files._data_path(name)).exists())


def _add_checksums(files: Any) -> None:
    """Has numba's writer end each file in a checksum. Its reader, pickle, stops short of that."""
    open_for_write = files._open_for_write

    @contextmanager
    def with_checksum(path: str) -> Iterator[IO[bytes]]:
        yield (data := io.BytesIO())
        with suppress(OSError), open_for_write(path) as file:  # a full disk only costs time
            file.write(data.getvalue() + _checksum(data.getvalue()))

    files._open_for_write = with_checksum


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(_CHECKSUM_BYTES)  # from 1, so that zeros do not pass


def _remove_damaged(folder: Path) -> None:
    for file in (file for file in folder.glob("*/*") if file.suffix in _CACHE_SUFFIXES):
        with suppress(FileNotFoundError):  # another process may be doing the same
            data = file.read_bytes()
            if data[-_CHECKSUM_BYTES:] != _checksum(data[:-_CHECKSUM_BYTES]):
                file.unlink()


@cache
def _cache_folder(module: str) -> Path | None:
    """A writable folder for the kernels of `module`, or None if there is none."""
    for root in _cache_roots():
        folder = root / f"numba-{_source_digest(module)}"
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Cached code is loaded with pickle, so nobody else may own the folder.
            if hasattr(os, "getuid") and root.stat().st_uid != os.getuid():
                continue
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            _remove_damaged(folder)
        except OSError:
            continue
        return folder
    return None


def _cache_roots() -> list[Path]:
    chosen = os.environ.get("GPUSEARCH_CACHE_DIR")
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    user = os.getuid() if hasattr(os, "getuid") else ""
    fallback = Path(tempfile.gettempdir()) / f"gpusearch-{user}"
    return [Path(chosen) if chosen else usual / "gpusearch", fallback]


def _source_digest(module: str) -> str:
    """A hash of a module's source and of all the package's modules that it imports, however far."""
    digest = hashlib.sha256()
    found, pending = {module}, [module]
    while pending:
        source, imported = _source_and_imports(pending.pop())
        digest.update(source)
        pending += sorted(imported - found)
        found |= imported
    return digest.hexdigest()[:16]


@cache
def _source_and_imports(module: str) -> tuple[bytes, frozenset[str]]:
    path = _PACKAGE.parent.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not file.is_file():  # a function or a constant, not a module
        return b"", frozenset()
    source = file.read_bytes()
    imported = set()
    for parent, names in _IMPORT.findall(source.decode()):
        imported |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return source, frozenset(imported)

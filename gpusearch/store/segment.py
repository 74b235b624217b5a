"""One HDF5 file, opened for reading: a run file, or a part beside it. Both have one layout."""

import json
import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py

from gpusearch.errors import InputError
from gpusearch.jobs.batch import Best
from gpusearch.jobs.job import Job
from gpusearch.store.layout import CACHE_BYTES, FORMAT, FORMAT_VERSION, LONG_COLUMNS
from gpusearch.store.parts import PART_SUFFIX
from gpusearch.store.share import Share

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
# h5py reports a failed checksum as any of these.
_H5PY_ERRORS = (OSError, LookupError, RuntimeError, ValueError, TypeError, OverflowError)


class Segment:
    """It stays readable when its file is replaced or deleted. Raises OSError if there is none."""

    def __init__(self, path: Path) -> None:
        self._handle = handle = _Handle(path)
        self.path, self.stat, self.close = path, handle.stat, handle.close
        try:
            with handle.guard():
                self._read_header(handle.file)
        except BaseException:
            self.close()
            raise

    def read_small_datasets(self) -> None:
        """Raises InputError if any dataset but those of rows and games is damaged."""

        def read(name: str, item: h5py.HLObject) -> None:
            if isinstance(item, h5py.Dataset) and name.rpartition("/")[2] not in LONG_COLUMNS:
                for first in range(0, len(item), CACHE_BYTES):
                    item[first : first + CACHE_BYTES]

        with self._handle.guard():
            self._handle.file.visititems(read)

    def _read_header(self, file: h5py.File) -> None:
        header = dict(file.attrs)
        if not isinstance(header.get("format"), bytes) or header["format"] != FORMAT.encode():
            raise _no_run(self.path)
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {header['format_version']}, and this gpusearch reads "
                f"formats up to {FORMAT_VERSION}. Upgrade gpusearch to open it."
            )
        self.id: str = header["id"].decode()
        self.complete = bool(header["complete"])
        self.sessions: list[dict[str, Any]] = [json.loads(text) for text in file["sessions"][()]]
        self.shares = [self._share(file[f"jobs/{n}"]) for n in range(len(file["jobs"]))]

    def _share(self, group: h5py.Group) -> Share:
        header = dict(group.attrs)
        best = json.loads(header["best"]) if "best" in header else None
        try:
            job = Job.from_json(json.loads(header["job"]))
        except (TypeError, InputError) as error:
            raise InputError(
                f"{self.path} holds a job that this gpusearch does not know ({error}). Upgrade "
                "gpusearch to open it."
            ) from None
        if group["games"].shape[1:] != job.problem.turns.shape:
            raise ValueError("its games have the wrong length")
        return Share(
            job,
            group,
            games=len(group["games"]),
            steps=int(header["total_steps"]),
            most_steps=int(header["most_steps"]),
            best=best and Best(best["merit"], tuple(best["colours"]), tuple(best["placements"])),
            notes=tuple(group["notes"]) if "notes" in group else (),
            signature=header["signature"].decode() if "signature" in header else None,
            guard=self._handle.guard,
        )


class _Handle:
    """The open file. It closes when told to, or when nothing reads from it any more."""

    def __init__(self, path: Path) -> None:
        self._path, opened = path, ExitStack()
        # HDF5 would crash if it had to close a Python file after Python has ended.
        self.close = weakref.finalize(self, opened.close)
        try:
            # Through a Python file, HDF5 neither takes locks nor minds those of other programs.
            raw = opened.enter_context(path.open("rb", buffering=0))
            self.stat = os.fstat(raw.fileno())
            if path.suffix != PART_SUFFIX and raw.read(len(HDF5_MAGIC)) != HDF5_MAGIC:
                raise _no_run(path)
            with self.guard():
                self.file = opened.enter_context(h5py.File(raw, "r", rdcc_nbytes=CACHE_BYTES))
        except BaseException:
            self.close()
            raise

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Surrounds every use of the file."""
        if not self.close.alive:
            raise InputError(f"{self._path} has been closed. Open it again to read from it.")
        try:
            yield
        except InputError:
            raise
        except _H5PY_ERRORS as error:
            raise damaged(self._path, str(error).rpartition("(")[2].strip(")'\"")[:100]) from None


def damaged(path: Path, how: str) -> InputError:
    remedy = "Restore it from a copy, or run the search again."
    if path.suffix == PART_SUFFIX:
        remedy = "Delete this part and add --resume to the run, which redoes its restarts."
    return InputError(f"{path} is damaged or cut short ({how}). {remedy}")


def _no_run(path: Path) -> InputError:
    return InputError(f"{path} is not a run file. Give a file that `gpusearch run` wrote.")

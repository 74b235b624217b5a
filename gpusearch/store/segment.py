"""One HDF5 file, opened for reading: a run file, or a part beside it. Both have one layout."""

import json
import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import h5py

from gpusearch.errors import InputError
from gpusearch.jobs.batch import Best
from gpusearch.jobs.job import Job
from gpusearch.store.layout import FORMAT, FORMAT_VERSION
from gpusearch.store.parts import PART_SUFFIX
from gpusearch.store.share import Share

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"


class DamagedError(InputError):
    """A run file or one of its parts is not as it was written."""


class Segment:
    """It stays readable when its file is replaced or deleted. Raises OSError if there is none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as opened:
            # Through a Python file, HDF5 neither takes locks nor minds those of other programs.
            raw = opened.enter_context(path.open("rb", buffering=0))
            self.stat = os.fstat(raw.fileno())
            if path.suffix != PART_SUFFIX and raw.read(len(HDF5_MAGIC)) != HDF5_MAGIC:
                raise _no_run(path)
            with _guard(path):
                file = opened.enter_context(h5py.File(raw, "r"))
                self._read_header(file)
            # HDF5 would crash if it had to close a Python file after Python has ended.
            self.close = weakref.finalize(self, opened.pop_all().close)

    def _read_header(self, file: h5py.File) -> None:
        header = dict(file.attrs)
        if header.get("format") != FORMAT.encode():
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
        return Share(
            job,
            group,
            games=len(group["games"]),
            steps=int(header["total_steps"]),
            most_steps=int(header["most_steps"]),
            best=best and Best(best["merit"], tuple(best["colours"]), tuple(best["placements"])),
            notes=tuple(group["notes"]) if "notes" in group else (),
            signature=header["signature"].decode() if "signature" in header else None,
            guard=partial(_guard, self.path),
        )


def damaged(path: Path, how: str) -> DamagedError:
    remedy = "Restore it from a copy, or run the search again."
    if path.suffix == PART_SUFFIX:
        remedy = "Delete this part and add --resume to the run, which redoes its restarts."
    return DamagedError(f"{path} is damaged or cut short ({how}). {remedy}")


def _no_run(path: Path) -> InputError:
    return InputError(f"{path} is not a run file. Give a file that `gpusearch run` wrote.")


@contextmanager
def _guard(path: Path) -> Iterator[None]:
    """h5py reports a failed checksum as any of several errors."""
    try:
        yield
    except InputError:
        raise
    except (OSError, LookupError, RuntimeError, ValueError, TypeError, OverflowError) as error:
        reason = str(error).rpartition("(")[2].strip(")'\"")
        raise damaged(path, reason[:100]) from None

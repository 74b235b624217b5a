"""A run file, a part or a spool, opened for reading, and what its errors mean."""

import errno
import io
import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import h5py
from zlib_ng import zlib_ng

from gpusearch.errors import GpusearchError, InputError
from gpusearch.store.layout import CACHE_BYTES
from gpusearch.store.parts import PART_SUFFIX, SPOOL_SUFFIX

# h5py reports a failed checksum as any of these but the last.
_BAD_STREAM = cast(type[Exception], zlib_ng.error)
_DAMAGE = (OSError, LookupError, RuntimeError, ValueError, TypeError, OverflowError, _BAD_STREAM)
_REMEDIES = {
    PART_SUFFIX: "Delete this part and add --resume to the run, which redoes its restarts.",
    SPOOL_SUFFIX: "Delete its folder and add --resume to the run, which redoes its restarts.",
}


class ReplacedError(GpusearchError):
    """A network file system forgets a file that another host has replaced, even an open one."""


class Handle:
    """The open file. It closes when told to, or when nothing reads from it any more."""

    def __init__(self, path: Path) -> None:
        self.path, self._opened = path, ExitStack()
        # HDF5 would crash if it had to close a Python file after Python has ended.
        self.close = weakref.finalize(self, self._opened.close)
        self._raw = self._opened.enter_context(path.open("rb", buffering=0))
        self.stat = self.stat_now()

    def stat_now(self) -> os.stat_result:
        with self.guard():
            return os.fstat(self._raw.fileno())

    def read(self, at: int, size: int) -> bytes:
        with self.guard():
            cursor = _Cursor(self._raw)
            cursor.seek(at)
            return cursor.read(size) or b""

    def hdf5(self) -> h5py.File:
        # Through a Python file, HDF5 neither takes locks nor minds those of other programs.
        with self.guard():
            file = h5py.File(_Cursor(self._raw), "r", rdcc_nbytes=CACHE_BYTES)
            return self._opened.enter_context(file)

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Surrounds every use of the file."""
        if not self.close.alive:
            raise InputError(f"{self.path} has been closed. Open it again to read from it.")
        try:
            yield
        except GpusearchError:
            raise
        except _DAMAGE as error:
            if getattr(error, "errno", None) == errno.ESTALE:
                raise ReplacedError(
                    f"{self.path} was replaced while it was being read, as happens when its run "
                    "goes on. Open it again."
                ) from None
            raise damaged(self.path, str(error).rpartition("(")[2].strip(")'\"")[:100]) from None


def damaged(path: Path, how: str) -> InputError:
    remedy = _REMEDIES.get(path.suffix, "Restore it from a copy, or run the search again.")
    return InputError(f"{path} is damaged or cut short ({how}). {remedy}")


class _Cursor(io.RawIOBase):
    """A place in a file. The system's own would be shared with every forked process."""

    def __init__(self, raw: io.FileIO) -> None:
        self._raw, self._at = raw, 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        end = os.fstat(self._raw.fileno()).st_size if whence == os.SEEK_END else 0
        self._at = offset + (0, self._at, end)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if hasattr(os, "preadv"):
            count = os.preadv(self._raw.fileno(), [buffer], self._at)
        else:  # Windows, which does not fork
            self._raw.seek(self._at)
            count = self._raw.readinto(buffer) or 0
        self._at += count
        return count

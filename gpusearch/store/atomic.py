"""Writing an HDF5 file so that it appears whole or not at all, and so that HDF5 never fails.

After a failed write HDF5 cannot close its file, and crashes the process. So it writes through a
`_Sink`, which keeps errors from it, and in a thread where no signal handler can raise.
"""

import io
import os
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import h5py

from gpusearch.errors import GpusearchError
from gpusearch.store.layout import CACHE_BYTES, HDF5_VERSIONS

Result = TypeVar("Result")
DRAFT_SUFFIX = ".draft"
# Syncing as it goes keeps the last sync short, and so a signal need not wait long for it.
_SYNC_BYTES = 2**27


class CancelledError(Exception):
    """Raised inside a long write to abandon it."""


def sheltered(work: Callable[[], Result], cancel: threading.Event | None = None) -> Result:
    """Runs `work` in a thread. Ctrl-C sets `cancel`, and takes effect once the work has ended."""
    with ThreadPoolExecutor(1, "gpusearch-store") as pool:
        try:
            return pool.submit(work).result()
        except BaseException:
            if cancel:
                cancel.set()
            raise


@contextmanager
def new_hdf5(
    path: Path, drafts: Path, confirm: Callable[[], None]
) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """An empty file, and a function that raises if a write has failed: call that often.

    The file replaces `path` at the end, unless `confirm` raises. Use this inside `sheltered`.
    """
    draft = drafts / (secrets.token_hex(8) + DRAFT_SUFFIX)
    try:
        with draft.open("x+b", buffering=0) as raw:
            sink = _Sink(raw)
            with h5py.File(sink, "w", libver=HDF5_VERSIONS, rdcc_nbytes=CACHE_BYTES) as file:
                yield file, sink.check
            sink.check()
            os.fsync(raw.fileno())
        with suppress(OSError):
            draft.chmod(path.stat().st_mode)
        confirm()
        draft.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        raise write_error(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_error(path: Path, error: OSError) -> GpusearchError:
    return GpusearchError(
        f"Cannot write {path}: {error.strerror or error}. What was saved before is intact: make "
        "room or mend the disk, and go on (a search takes --resume)."
    )


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # not every system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _Sink(io.RawIOBase):
    """A file whose methods never fail. After an error, it keeps what is written in memory."""

    def __init__(self, raw: io.FileIO) -> None:
        self._raw = raw
        self._at = self._size = self._unsynced = 0
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []

    def check(self) -> None:
        if self._error:
            raise self._error
        if self._unsynced > _SYNC_BYTES:
            self._unsynced = 0
            os.fsync(self._raw.fileno())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def write(self, data: Any) -> int:
        view = rest = memoryview(data).cast("B")
        with self._noting_errors():
            self._raw.seek(self._at)
            while rest and not self._error:  # a disk that is nearly full takes only some
                rest = rest[os.write(self._raw.fileno(), rest) :]
        if self._error:
            self._unwritten.append((self._at, bytes(view)))
        self._at += len(view)
        self._unsynced += len(view)
        self._size = max(self._size, self._at)
        return len(view)

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        view[:] = bytes(len(view))
        with self._noting_errors():
            self._raw.seek(self._at)
            self._raw.readinto(view)
        for at, data in self._unwritten:
            low, high = max(at, self._at), min(at + len(data), self._at + len(view))
            if low < high:
                view[low - self._at : high - self._at] = data[low - at : high - at]
        self._at += len(view)
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        self._size = self._at if size is None else size
        with self._noting_errors():
            os.ftruncate(self._raw.fileno(), self._size)
        return self._size

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._error = self._error or error

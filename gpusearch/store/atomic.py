"""Writing an HDF5 file so that it appears whole or not at all, and so that HDF5 never fails.

After a failed write HDF5 cannot close its file, and crashes the process. So it writes through a
`_Sink`, which keeps errors from it, and in a thread where no signal handler can raise.
"""

import io
import os
import secrets
import threading
import time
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
IN_USE_SECONDS = 5.0


class CancelledError(Exception):
    """Raised inside a long write to abandon it."""


def sheltered(work: Callable[[], Result], cancel: threading.Event | None = None) -> Result:
    """Runs `work` in a thread. Ctrl-C sets `cancel`, and takes effect once the work has ended."""
    with ThreadPoolExecutor(1, "gpusearch-store") as pool:
        pool.submit(int)  # the pool would not wait for a thread whose start was interrupted
        working = pool.submit(work)
        try:
            return working.result()
        except BaseException:
            if cancel:
                cancel.set()
            while not working.done():
                with suppress(KeyboardInterrupt):
                    working.exception()
            raise


class Draft:
    """A new HDF5 file that may come to replace another. Use it inside `sheltered`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._raw = path.open("x+b", buffering=0)
        self._sink = _Sink(self._raw)
        self.file = h5py.File(self._sink, "w", libver=HDF5_VERSIONS, rdcc_nbytes=CACHE_BYTES)

    def check(self) -> None:
        """Raises if a write has failed. Call it often."""
        self._sink.check()
        if self._sink.unsynced > _SYNC_BYTES:
            self.sync()

    def sync(self) -> None:
        """Puts all that has been written on the disk. Any thread may call it."""
        self._sink.check()
        self._sink.unsynced = 0
        os.fsync(self._raw.fileno())
        if self._sink.size > _SYNC_BYTES and hasattr(os, "posix_fadvise"):
            # Using these pages again is quicker than taking fresh ones, and evicts nothing else.
            os.posix_fadvise(self._raw.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def put_chunk(self, dataset: h5py.Dataset, corner: tuple[int, ...], packed: bytes) -> int:
        """Writes a chunk past HDF5's filters, and returns where in the file it begins."""
        # HDF5 would look through all earlier chunks to tell that.
        self._sink.watched_size, self._sink.watched_at = len(packed), None
        dataset.id.write_direct_chunk(corner, packed)
        self._sink.check()
        assert self._sink.watched_at is not None
        return self._sink.watched_at

    def replace(self, path: Path, prepare: Callable[[], None]) -> None:
        """Closes the file, and gives it this name unless `prepare` raises."""
        self.file.close()
        self.sync()
        self.close()
        with suppress(OSError):
            self.path.chmod(path.stat().st_mode)
        prepare()
        _rename(self.path, path)
        _sync_folder(path.parent)

    def close(self) -> None:
        self.file.close()
        self._raw.close()


@contextmanager
def new_draft(folder: Path) -> Iterator[Draft]:
    """It is deleted at the end, unless it has replaced a file."""
    draft = Draft(folder / (secrets.token_hex(8) + DRAFT_SUFFIX))
    try:
        yield draft
    finally:
        draft.close()
        with suppress(OSError):
            draft.path.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Puts the system's errors in our terms."""
    try:
        yield
    except OSError as error:
        raise write_error(path, error) from None


def write_error(path: Path, error: OSError) -> GpusearchError:
    return GpusearchError(
        f"Cannot write {path}: {error.strerror or error}. What was saved before is intact: make "
        "room or mend the disk, and go on (a search takes --resume)."
    )


def _rename(draft: Path, path: Path) -> None:
    """Windows renames no file that is open, and replaces none. A reader may soon let go."""
    deadline = time.monotonic() + IN_USE_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) is None:
                raise
            if time.monotonic() >= deadline:
                raise GpusearchError(
                    f"Cannot replace {path} while another program has it open. What was saved is "
                    "intact: close the file there, and go on (a search takes --resume)."
                ) from None
            time.sleep(IN_USE_SECONDS / 50)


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
        self._at = self.size = self.unsynced = 0
        self.watched_size = 0
        self.watched_at: int | None = None  # where the last write of that size went
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []

    def check(self) -> None:
        if self._error:
            raise self._error

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self.size)[whence]
        return self._at

    def write(self, data: Any) -> int:
        view = rest = memoryview(data).cast("B")
        with self._noting_errors():
            self._raw.seek(self._at)
            while rest and not self._error:  # a disk that is nearly full takes only some
                rest = rest[os.write(self._raw.fileno(), rest) :]
        if self._error:
            self._unwritten.append((self._at, bytes(view)))
        if len(view) == self.watched_size:
            self.watched_at = self._at
        self._at += len(view)
        self.unsynced += len(view)
        self.size = max(self.size, self._at)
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
        self.size = self._at if size is None else size
        with self._noting_errors():
            os.ftruncate(self._raw.fileno(), self.size)
        return self.size

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._error = self._error or error

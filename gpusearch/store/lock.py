"""One writer at a time for each run file.

The system's lock ends with its process, so a dead writer is no obstacle. But some shared file
systems keep such locks to one host, or have none. So the writer also rewrites the lock file every
second, and a newcomer who cannot rely on the system's lock listens for that heartbeat.
"""

import errno
import io
import json
import os
import secrets
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from gpusearch.errors import GpusearchError, InputError

BEAT_SECONDS = 1.0
SILENT_BEATS = 6  # a writer that misses this many is taken for dead
_STALE_SECONDS = 600  # and so is one that has been silent for longer than any clocks disagree


class WriterLock:
    """Creates `folder`, and removes it on release if it is empty. `name` is for messages."""

    def __init__(self, folder: Path, name: Path) -> None:
        self._path, self._name = folder / "lock", name
        self._record: dict[str, Any] = {
            "host": socket.gethostname(),
            "process": os.getpid(),
            "token": secrets.token_hex(8),
        }
        self._file, enforced = self._open()
        try:
            other = self._holder()
            if other and not (enforced and other.get("host") == self._record["host"]):
                self._listen(other)
            self._file.truncate(0)
            self._beat()
        except BaseException:
            self._file.close()
            if not self._holder():
                self._remove()
            raise
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)
        self._heart.start()

    @property
    def held(self) -> bool:
        return bool(self._holder().get("token") == self._record["token"])

    def confirm(self) -> None:
        """A writer that was frozen may have been taken for dead. It must then write no more."""
        if not self.held:
            raise GpusearchError(
                f"Another writer has taken over {self._name}, or {self._path.parent} was removed. "
                "This one has stopped, so as not to spoil the run."
            )

    def release(self) -> None:
        self._released.set()
        self._heart.join()
        if self.held:
            self._remove()
        self._file.close()

    def _open(self) -> tuple[io.FileIO, bool]:
        """The lock file, and whether the system has locked it."""
        while True:  # a writer that is just leaving may remove the file and the folder
            self._path.parent.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                file = io.FileIO(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666), "r+")
                try:
                    enforced = self._lock(file)
                    if os.path.samestat(os.fstat(file.fileno()), self._path.stat()):
                        return file, enforced
                except BaseException:
                    file.close()
                    raise
                file.close()

    def _lock(self, file: io.FileIO) -> bool:
        if sys.platform == "win32":
            return False
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise self._refusal(self._holder()) from None
            return False
        return True

    def _listen(self, other: dict[str, Any]) -> None:
        if time.time() - self._path.stat().st_mtime > _STALE_SECONDS:
            return
        for _ in range(4 * SILENT_BEATS):
            time.sleep(BEAT_SECONDS / 4)
            if self._holder() != other:
                raise self._refusal(other)

    def _refusal(self, other: dict[str, Any]) -> InputError:
        who = f"Process {other.get('process')} on {other.get('host')}" if other else "A process"
        return InputError(
            f"{who} is writing {self._name}. Wait for it to end, or choose another file with -o."
        )

    def _holder(self) -> dict[str, Any]:
        for _ in range(3):  # a read may meet a write halfway
            with suppress(FileNotFoundError, ValueError, TypeError):
                return dict(json.loads(self._path.read_bytes()))
        return {}

    def _beat(self) -> None:
        self._record["beat"] = self._record.get("beat", 0) + 1
        text = json.dumps(self._record).encode()
        self._file.seek(0)
        while text:
            text = text[self._file.write(text) :]
        os.fsync(self._file.fileno())  # or other hosts might not see it

    def _keep_beating(self) -> None:
        while not self._released.wait(BEAT_SECONDS):
            with suppress(OSError):  # the next commit will report a failing disk
                if self.held:
                    self._beat()

    def _remove(self) -> None:
        with suppress(OSError):
            try:
                self._path.unlink()  # while it is locked, so that no newcomer loses its own
            except PermissionError:  # Windows deletes no file that is open
                self._file.close()
                self._path.unlink()
            self._file.close()  # NFS keeps a stand-in for a deleted file while it is open
            self._path.parent.rmdir()

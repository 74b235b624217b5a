"""Standard streams that may be closed, broken or unable to spell a name.

None of that may stop a command or change its exit code, so what cannot be delivered is dropped.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

# The reader has gone, as after `| head`. Windows reports that as an invalid argument.
_BROKEN_PIPE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


class _Outlet(io.RawIOBase):
    """Drops all that follows a failed write. It raises once if a result was lost on a disk."""

    raises_broken_pipe = False

    def __init__(self, stream: Any, holds_results: bool) -> None:
        self._stream = stream  # which would close its file if it were collected
        self._raw = getattr(stream.buffer, "raw", stream.buffer)
        self._holds_results, self._failed = holds_results, False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> int | None:
        try:
            return len(data) if self._failed else self._raw.write(data)
        except OSError as error:
            self._failed, broken = True, error.errno in _BROKEN_PIPE
            if broken and self.raises_broken_pipe:
                raise BrokenPipeError from None
            if self._holds_results and not broken:
                raise
            return len(data)


def harden_streams() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # This takes the lowest free number, which would otherwise go to the next run file.
            null = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(null, "w" if descriptor else "r", closefd=False))
    sys.stdout, sys.stderr = _hardened(sys.stdout, True), _hardened(sys.stderr, False)


@contextmanager
def ending_with_its_reader() -> Iterator[None]:
    """For a command whose only result is its output: a broken pipe ends it, and is no failure."""
    outlet = getattr(sys.stdout.buffer, "raw", None)
    if not isinstance(outlet, _Outlet):  # a caller has set streams of its own
        yield
        return
    outlet.raises_broken_pipe = True
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise SystemExit(0) from None
    finally:
        outlet.raises_broken_pipe = False


def _hardened(stream: Any, holds_results: bool) -> IO[str]:
    return io.TextIOWrapper(
        io.BufferedWriter(_Outlet(stream, holds_results)),
        stream.encoding,
        "backslashreplace",
        line_buffering=stream.line_buffering or stream.write_through,
    )

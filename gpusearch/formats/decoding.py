"""From bytes to text, in whichever encoding an editor or a spreadsheet saved them."""

import codecs
import io
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

from gpusearch.errors import InputError

MAX_LINE = 2_000  # characters
_HEAD = 8192  # bytes
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # begins like UTF-16's, so it comes first
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_NOT_TEXT = {
    b"\x89HDF": "This is an HDF5 file, not a text board or a .blksgf record. Export a game of it.",
    b"PK\x03\x04": "This is a workbook or a zip archive. Save the sheet as CSV, or unpack it.",
    b"\xd0\xcf\x11\xe0": "This is a workbook or a document. Save it as CSV or as plain text.",
    b"\x1f\x8b": "This file is compressed. Unpack it first.",
}


def decoded(stream: IO[bytes]) -> tuple[str, IO[str]]:
    """The beginning of the text, and a stream of all of it. `stream` may be a pipe."""
    head = stream.read(_HEAD)
    for magic, complaint in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(complaint)
    encoding = _encoding(head)
    beginning = head.decode(encoding, "replace")
    if "\0" in beginning:
        raise InputError("This is not text. Give a text board or a .blksgf record.")
    whole = io.BufferedReader(_Rewound(head, stream))
    return beginning, io.TextIOWrapper(whole, encoding, errors="replace")


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    for number in count(1):
        line = text.readline(MAX_LINE + 1)
        if not line:
            return
        if len(line := line.removesuffix("\n")) > MAX_LINE:
            raise InputError(
                f"Line {number} is longer than {MAX_LINE:,} characters. Give each row a line."
            )
        yield number, line


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each plain letter.
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2:
            return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


class _Rewound(io.RawIOBase):
    """A stream with the bytes that were read from it put back in front."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

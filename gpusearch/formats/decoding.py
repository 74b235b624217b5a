"""From bytes to text, in whichever encoding an editor or a spreadsheet saved them."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any

from gpusearch.errors import InputError
from gpusearch.formats.arrays import unwrapped
from gpusearch.formats.workbooks import workbook_text

MAX_LINE = 2_000  # characters
MAX_ARRAY_LINE = 4_000_000  # JSON is often written on one line
_ZIP = b"PK\x03\x04"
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
    b"\xd0\xcf\x11\xe0": "This is an old or locked workbook, or a document. Save it as CSV.",
    b"\x93NUMPY": "This is a NumPy file. Write its board with numpy.savetxt, or print it.",
    b"\x1f\x8b": "This file is compressed. Unpack it first.",
}


def decoded(stream: IO[bytes]) -> tuple[str, IO[str]]:
    """The beginning of the text, and a stream of all of it. `stream` may be a pipe."""
    head = stream.read(_HEAD)
    whole = io.BufferedReader(_Rewound(head, stream))
    if head.startswith(_ZIP):
        text = workbook_text(whole)
        return text[:_HEAD], io.StringIO(text)
    for magic, complaint in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(complaint)
    encoding = _encoding(head)
    beginning = head.decode(encoding, "replace")
    if "\0" in beginning:
        raise InputError("This is not text. Give a text board or a .blksgf record.")
    return beginning, io.TextIOWrapper(whole, encoding, errors="replace")


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Each line, and each row of an array, with the number of the line that it is on."""
    return _no_longer(unwrapped(_no_longer(_lines(text), MAX_ARRAY_LINE)), MAX_LINE)


def _lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    lines = iter(lambda: text.readline(MAX_ARRAY_LINE + 1), "")
    return enumerate((line.removesuffix("\n") for line in lines), 1)


def _no_longer(lines: Iterator[tuple[int, str]], most: int) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if len(line) > most:
            raise InputError(
                f"Line {number} is longer than {most:,} characters. Give each row a line."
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

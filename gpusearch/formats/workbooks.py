"""An .xlsx workbook as the text that saving each of its sheets as CSV would give."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

from gpusearch.errors import InputError

MAX_BYTES = 20_000_000  # packed or unpacked
MAX_TAGS = 500_000  # of XML, some four to a filled cell: openpyxl needs time and memory for each
MAX_CELLS = 1_000_000  # from each sheet's A1 to its last row and column
NEXT_SHEET = "The next sheet"
_SEPARATORS = str.maketrans(dict.fromkeys(",;|\t\r\n", " "))
_REMEDY = "Save the sheet as CSV, or as an .xlsx workbook of its own."


def workbook_text(stream: IO[bytes]) -> str:
    """A line for each row of the visible sheets. NEXT_SHEET parts one sheet from the next."""
    data = stream.read(MAX_BYTES + 1)
    try:
        _check_size(data)
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which go unread
            text = f"\n{NEXT_SHEET}\n\n".join(_sheets(data))
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"This is a damaged workbook, or a zip archive of another kind. {_REMEDY}"
        ) from None
    if not text:
        raise InputError(
            "No cell of this workbook has a value, and a cell's colour is not read. Type a mark "
            "in each square that is filled."
        )
    return text


def _check_size(data: bytes) -> None:
    size = tags = 0
    for member in [data] if len(data) > MAX_BYTES else _members(data):
        size, tags = size + len(member), tags + member.count(b"<")
        if size > MAX_BYTES:
            raise InputError(f"This archive holds more than {MAX_BYTES // 10**6} MB. {_REMEDY}")
        if tags > MAX_TAGS:
            raise InputError(f"This workbook has more than {MAX_TAGS:,} XML tags. {_REMEDY}")


def _members(data: bytes) -> Iterator[bytes]:
    """Each file of an archive, up to just past the limit, whatever size the archive declares."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # other methods cannot be unpacked bit by bit
            member.file_size = 2 * MAX_BYTES
            with archive.open(member) as file:
                yield file.read(MAX_BYTES + 1)


def _sheets(data: bytes) -> Iterator[str]:
    from openpyxl import load_workbook  # slow to import

    def opened(data_only: bool) -> Any:
        return closing(load_workbook(io.BytesIO(data), True, data_only=data_only, keep_links=False))

    room = MAX_CELLS
    with opened(True) as values, opened(False) as formulas:
        for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
            rows, width = _rows(sheet, twin, room) if sheet.sheet_state == "visible" else ([], 0)
            room -= len(rows) * width
            if any(map(any, rows)):
                yield "".join(",".join(row + [""] * (width - len(row))) + "\n" for row in rows)


def _rows(sheet: Any, twin: Any, room: int) -> tuple[list[list[str]], int]:
    """With the width of the longest. `twin` is the same sheet with formulas for values."""
    sheet.reset_dimensions()  # a sheet may declare any size
    twin.reset_dimensions()
    rows: list[list[str]] = []
    width = 1
    for row, written in zip(sheet.rows, twin.values, strict=True):
        width = max(width, len(row))
        if (len(rows) + 1) * width > room:
            raise InputError(f"The sheets span more than {MAX_CELLS:,} cells. {_REMEDY}")
        rows.append([_text(*pair) for pair in zip(row, written, strict=True)])
    return rows, width


def _text(cell: Any, written: Any) -> str:
    """`written` is the cell's formula, if it has one."""
    if cell.value is None and written is not None and cell.data_type == "n":
        raise InputError(
            f"Cell {cell.coordinate} has a formula, but not its result. Open the workbook in a "
            "spreadsheet program, and save it again."
        )
    return "" if cell.value is None else str(cell.value).translate(_SEPARATORS)

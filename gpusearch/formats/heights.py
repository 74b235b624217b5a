"""A structure for Blokus 3D from a file: a line for each row of the floor, a height a square."""

import re
import unicodedata
from collections.abc import Iterable

from gpusearch.errors import InputError
from gpusearch.rules.cubes.structure import MAX_SIDE

_NOTHING = ("", ".", "-")


def heights_of(lines: Iterable[tuple[int, str]]) -> list[list[int]]:
    rows: dict[int, list[str]] = {}
    for number, line in lines:
        text = unicodedata.normalize("NFKC", line).partition("#")[0].replace('"', "")
        if text.strip(" \t,;\x1a\ufeff"):
            rows[number] = _cells(text)
        if len(rows) > MAX_SIDE:
            raise InputError(f"A structure has at most {MAX_SIDE} rows.")
    if not rows:
        raise InputError("There are no heights here. Give a line for each row, as in 2 2 1.")
    if all(len(cells) == 1 for cells in rows.values()):  # a digit a square
        rows = {number: list(cells[0]) for number, cells in rows.items()}
    width = len(next(iter(rows.values())))
    heights = [[_height(number, cell) for cell in cells] for number, cells in rows.items()]
    for number, cells in rows.items():
        if len(cells) != width:
            raise InputError(
                f"Line {number} has {len(cells)} heights, and the first row has {width}. Write 0 "
                "where nothing may stand."
            )
    return heights


def _cells(text: str) -> list[str]:
    """A spreadsheet's empty cells count, and runs of spaces do not."""
    delimiter = max(",;\t", key=text.count)
    cells = [cell.strip() for cell in text.split(delimiter)]
    return text.split() if any(" " in cell for cell in cells) else cells


def _height(number: int, cell: str) -> int:
    if cell in _NOTHING:
        return 0
    if not (whole := re.fullmatch(r"([0-9]{1,9})(\.0+)?", cell)):
        raise InputError(f"Line {number} has {cell[:20]!r}. A height is a whole number, or 0.")
    return int(whole[1])

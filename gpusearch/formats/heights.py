"""A structure for Blokus 3D from a file: a line for each row of the floor, a height a square."""

import re
from collections.abc import Iterable

from gpusearch.errors import InputError
from gpusearch.formats.cells import cells_of
from gpusearch.rules.lattices.cube import MAX_SIDE

_NOTHING = ("", ".", "-")
_WHOLE = re.compile(r"([0-9]{1,9})(\.0*)?([eE][-+]0+)?")
_WORD = re.compile(r"[^\W\d_]{3}")


def heights_of(lines: Iterable[tuple[int, str]]) -> list[list[int]]:
    rows: dict[int, list[str]] = {}
    for number, line in lines:
        if (cells := cells_of(line)) and (rows or not _is_title(cells)):
            rows[number] = cells
        if len(rows) > MAX_SIDE:
            raise InputError(f"A structure has at most {MAX_SIDE} rows.")
    if not rows:
        raise InputError("There are no heights here. Give a line for each row, as in 2 2 1.")
    while not any(cells[-1] for cells in rows.values()):  # a spreadsheet's margin
        rows = {number: cells[:-1] for number, cells in rows.items()}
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


def _is_title(cells: list[str]) -> bool:
    """A row with a slip in it is none."""
    numbers = sum(bool(_WHOLE.fullmatch(cell)) for cell in cells)
    return any(map(_WORD.search, cells)) and 2 * numbers < sum(map(bool, cells))


def _height(number: int, cell: str) -> int:
    if cell in _NOTHING:
        return 0
    if not (whole := _WHOLE.fullmatch(cell)):
        raise InputError(
            f"Line {number} has {cell[:20]!r}, and a height is a whole number. Leave labels out, "
            "and begin a comment with #."
        )
    return int(whole[1])

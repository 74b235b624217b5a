"""Finds the boards in a text as people type or save it, and gives each as clean rows of marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from gpusearch.errors import InputError
from gpusearch.formats import rows
from gpusearch.formats.rows import BLANK, EMPTY_MARK, HOLE_MARK, MARKS, Line
from gpusearch.rules.board import MAX_SIDE, Board
from gpusearch.rules.ruleset import COLOUR_LETTERS
from gpusearch.rules.variants import VARIANTS

MAX_BLOCK = 5_000  # lines with no blank one among them
_CLEAN_ROW = re.compile(rf"[{COLOUR_LETTERS}.]+")
_CLEAN_MARKS = str.maketrans(
    rows.COLOUR_DIGITS + rows.EMPTY_MARKS + BLANK,
    COLOUR_LETTERS + EMPTY_MARK * len(rows.EMPTY_MARKS + BLANK),
)
_PUBLISHED = list(dict.fromkeys(variant.board for variant in VARIANTS.values()))


class Grid(NamedTuple):
    line: int  # where it begins
    board: Board
    marks: str  # B, Y, R, G, . or #, for each of `board.squares`


def find_grids(lines: Iterable[tuple[int, str]], expected: Board | None = None) -> Iterator[Grid]:
    """Each board in turn. `expected` settles the size where a spreadsheet leaves it in doubt."""
    known = [expected] if expected else _PUBLISHED
    for block in _blocks(lines):
        if all(_CLEAN_ROW.fullmatch(line.text) for line in block) and len(block) > 1:
            yield _grid(block)
            continue
        for is_words, run in groupby(block, lambda line: rows.is_words(line.text)):
            if not is_words:
                found = [Line(n, rows.squares(text)) for n, text in rows.unlabelled(list(run))]
                for part in _between_titles(found, known):
                    yield from map(_grid, _sheet_boards(part, known, bool(expected)))


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[list[Line]]:
    """The runs of lines between blank ones. Lone lines count as one run, typed double-spaced."""
    block: list[Line] = []
    lone: list[Line] = []
    for number, raw in _then_blank(lines):
        text = raw if _CLEAN_ROW.fullmatch(raw) else rows.tidied(raw)
        if text.strip() or text.count("\t") > 3:
            if not rows.is_border(text):
                block.append(Line(number, text))
        elif raw.strip() and text != raw.upper() and any(map(str.isalpha, raw)):
            block.append(Line(number, "COMMENT"))
        elif len(block) == 1:
            lone.append(block.pop())
        elif block:
            yield from filter(None, (lone, block))
            block, lone = [], []
        if len(block) + len(lone) > MAX_BLOCK:
            raise InputError(
                f"Line {number} is more than {MAX_BLOCK:,} lines past the last board. Leave a "
                "blank line after each board."
            )
    if lone:
        yield lone


def _then_blank(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    yield from lines
    yield 0, ""


def _between_titles(lines: list[Line], known: list[Board]) -> Iterator[list[Line]]:
    """Drops the lines that only their neighbours show to be no rows: a date, "Run 2", a rule."""
    uses = Counter(mark for line in lines for mark in set(line.text))
    lettered = sum(uses[c] for c in COLOUR_LETTERS) > sum(uses[d] for d in rows.COLOUR_DIGITS)
    widths = Counter(len(line.text) for line in lines)
    whole = any(board.height == len(lines) for board in known)

    def is_title(line: Line) -> bool:
        marks, width = set(line.text) - {BLANK}, len(line.text)
        fits = sum(widths[width + slip] for slip in range(-2, 3)) > 1
        if marks in ({"-"}, {"_"}, {HOLE_MARK}) and uses[min(marks)] <= 2:
            return widths[width] <= 2 or not whole
        if len(lines) == 1:
            return not (width > 4 and marks <= MARKS and marks & set(COLOUR_LETTERS))
        if marks & set("123456789") and not marks & set(COLOUR_LETTERS) and lettered:
            return True
        return not fits and (not marks <= MARKS or line.text.startswith(HOLE_MARK))

    return (list(run) for title, run in groupby(lines, is_title) if not title)


def _sheet_boards(lines: list[Line], known: list[Board], given: bool) -> list[list[Line]]:
    """A spreadsheet's empty rows and columns are squares, or margins, or gaps between boards."""
    if not any(BLANK in line.text or not line.text for line in lines):
        return [lines]
    filled = [line.text for line in lines if line.text.strip()]
    parts = [list(run) for full, run in groupby(lines, lambda x: bool(x.text.strip())) if full]
    left = min((len(text) - len(text.lstrip()) for text in filled), default=0)
    right = max((len(text.rstrip()) for text in filled), default=0)
    width = max(len(line.text) for line in lines)
    if not any(BLANK in text[left:right] for text in filled) and (
        set("".join(filled)) & set(rows.EMPTY_MARKS)
    ):  # every square is marked, so all that is blank is margin
        return [[Line(n, text[left:right]) for n, text in part] for part in parts]
    for board in known:
        columns = _window(left, right, width, board.width, given)
        if columns is None:
            continue
        if not parts or any(len(part) != board.height for part in parts):
            top = lines.index(parts[0][0]) if parts else 0
            bottom = lines.index(parts[-1][-1]) + 1 if parts else 0
            span = _window(top, bottom, len(lines), board.height, given)
            if span is None:
                continue
            parts = [(lines + [Line(lines[-1].number, "")] * board.height)[span]]
        return [[Line(n, text[columns].ljust(board.width)) for n, text in part] for part in parts]
    if not filled:
        return []
    if (left, right) == (0, width) and lines[0].text.strip() and lines[-1].text.strip():
        return [[Line(n, text.ljust(width)) for n, text in lines]]
    raise InputError(
        f"Line {lines[0].number} begins {len(lines)} rows of {width} cells, and it is unclear "
        "which of the empty ones are squares. Mark the empty squares with dots."
    )


def _window(start: int, stop: int, length: int, size: int, given: bool) -> slice | None:
    """Where `size` squares lie among `length` cells that are filled from `start` to `stop`."""
    if length < size:  # a spreadsheet saves nothing past its last filled cell
        return slice(0, size) if given else None
    first, last = max(0, stop - size), min(start, length - size)
    return slice(first, first + size) if first == last else None


def _grid(lines: list[Line]) -> Grid:
    for number, text in lines:
        if not MARKS.issuperset(text):
            place, odd = next((n, mark) for n, mark in enumerate(text, 1) if mark not in MARKS)
            raise InputError(
                f"Line {number}, square {place}: {odd!r} is not a square. Use B, Y, R, G or 1 to 4 "
                "for the colours, and a dot for an empty square."
            )
    board = _board(lines)
    marks = "".join(line.text for line in lines).translate(_CLEAN_MARKS)
    if len(marks) > len(board.squares):  # a hexagon, padded to a rectangle
        inside = "".join(marks[square] for square in board.squares)
        if len(inside.replace(EMPTY_MARK, "")) < len(marks.replace(EMPTY_MARK, "")):
            raise InputError(f"Line {lines[0].number} begins a board with marks off its hexagon.")
        marks = inside
    return Grid(lines[0].number, board, marks)


def _board(lines: list[Line]) -> Board:
    """The board that most of the rows fit. Raises InputError at the first row that does not."""
    widths = [len(line.text) for line in lines]
    board = Board(Counter(widths).most_common(1)[0][0], len(lines))
    wanted = [board.width] * board.height
    for other in _PUBLISHED:
        if other.height == board.height and len(other.squares) < other.size:
            profile = Counter(square // other.width for square in other.squares)
            if 2 * sum(profile[row] == width for row, width in enumerate(widths)) > len(lines):
                board, wanted = other, list(profile.values())
            elif other.width == board.width:
                board = other
    for line, width in zip(lines, wanted, strict=True):
        if len(line.text) != width:
            raise InputError(
                f"Line {line.number} has {len(line.text)} squares where the board has {width}. "
                "Give each square one mark, with a dot for an empty one."
            )
    if board not in _PUBLISHED and not 2 <= min(board.shape) <= max(board.shape) <= MAX_SIDE:
        raise InputError(
            f"Line {lines[0].number} begins a {board} board, but a side is 2 to {MAX_SIDE} squares "
            "long. Give each row a line, and leave a blank line only between boards."
        )
    return board

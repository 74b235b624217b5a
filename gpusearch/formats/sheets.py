"""Where the boards lie in a spreadsheet, in which an empty cell may or may not be a square."""

from itertools import groupby

from gpusearch.errors import InputError
from gpusearch.formats.marks import BLANK, EMPTY_MARKS
from gpusearch.formats.rows import Line
from gpusearch.rules.lattices.square import Board


def sheet_boards(
    lines: list[Line], known: list[Board], given: bool, titled: bool
) -> list[list[Line]]:
    """The rows without margins and gaps. `known` sizes are tried first; `given` ones are sure.

    `titled` rows come below a line of words.
    """
    if not any(BLANK in line.text or not line.text for line in lines):
        return [lines]
    filled = [line.text for line in lines if line.text.strip()]
    parts = [list(run) for full, run in groupby(lines, lambda x: bool(x.text.strip())) if full]
    left = min((len(text) - len(text.lstrip()) for text in filled), default=0)
    right = max((len(text.rstrip()) for text in filled), default=0)
    width = max(len(line.text) for line in lines)
    if not filled:
        return [lines] if Board(width, len(lines)) in known else []
    dotted = any(mark in text for text in filled for mark in EMPTY_MARKS)
    if dotted and not any(BLANK in text[left:right] for text in filled):  # so blanks are margin
        return [[Line(n, text[left:right]) for n, text in part] for part in parts]
    for board in known:
        columns = _window(left, right, width, board.width, given)
        if columns is None:
            continue
        if len(filled) == board.height and given:  # so the empty rows only part them
            parts = [[line for part in parts for line in part]]
        elif any(len(part) != board.height for part in parts):
            top, bottom = lines.index(parts[0][0]), lines.index(parts[-1][-1]) + 1
            span = _window(top, bottom, len(lines), board.height, given)
            if span is None:
                continue
            # An empty row at the top may be a spacer, and one at the end shows that none was lost.
            if titled and bottom - top < len(lines) < board.height:
                raise InputError(
                    f"Line {lines[0].number - 1} is a title or a note among rows: only "
                    f"{len(lines)} of the board's {board.height} follow it. Take it out, or mark "
                    "the empty squares with dots."
                )
            parts = [(lines + [Line(lines[-1].number, "")] * board.height)[span]]
        return [[Line(n, text[columns].ljust(board.width)) for n, text in part] for part in parts]
    spaced_out = Board(width, len(filled)) in known  # a known board with gaps, or a larger one
    ends_filled = lines[0].text.strip() and lines[-1].text.strip()
    if (left, right) == (0, width) and ends_filled and not spaced_out:
        return [lines]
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

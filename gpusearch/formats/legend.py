"""What the marks on a grid stand for: which are empty squares, and which is which colour."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpusearch.errors import InputError
from gpusearch.formats.grids import Grid
from gpusearch.formats.marks import (
    BLANK,
    COLOUR_DIGITS,
    CROWDED,
    DOTS,
    HOLE_MARK,
    MARKS,
    MINUS_ONE,
    START_MARK,
    quoted,
)
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.ruleset import COLOUR_LETTERS, COLOUR_NAMES, Ruleset, seatings

_OWN_NAMES = {m: c for marks in (COLOUR_LETTERS, COLOUR_DIGITS) for c, m in enumerate(marks)}
_FROM_ZERO = {str(colour): colour for colour in range(len(COLOUR_NAMES))}
# The usual mark for empty gives way only to one that leaves far fewer squares outside pieces.
_CLEAR_FACTOR, _CLEAR_MARGIN = 4, 10


class Legend(NamedTuple):
    empty: frozenset[str]
    colours: tuple[str, ...]  # for each colour its marks, which may be none

    def note(self) -> str | None:
        """The reading in words, unless each mark means what it usually does."""
        colours = {mark: colour for colour, marks in enumerate(self.colours) for mark in marks}
        usual_empty = self.empty <= {*DOTS, BLANK} or self.empty == {"0"}
        if colours.items() <= _OWN_NAMES.items() and usual_empty:
            return None
        parts = [f"{quoted(mark)} as {COLOUR_NAMES[colour]}" for mark, colour in colours.items()]
        parts += [f"{' and '.join(map(quoted, sorted(self.empty)))} as empty"] * bool(self.empty)
        return f"Reading {', '.join(parts)}."


def find_empty(grid: Grid, games: Sequence[Ruleset], unfinished: bool) -> frozenset[str]:
    """The marks of empty squares. `games` are those that the board may show, each for one colour.

    Raises InputError if the other marks cannot be the colours.
    """
    marks = set(grid.marks)
    starts = {square for rules in games for square in _start_squares(rules)}
    empty = _dots(marks) or _plainest_empty(grid, games)
    colours = marks - empty
    if {"0", MINUS_ONE} <= colours:  # as where an array has a gap
        colours.remove(MINUS_ONE)
    if "0" in colours and not colours.isdisjoint(COLOUR_LETTERS + "4"):  # so none counts from 0
        colours.remove("0")
    if START_MARK in colours and starts.issuperset(grid.squares(START_MARK)):
        colours.remove(START_MARK)
    if HOLE_MARK in colours and _marks_a_hole(grid, colours - {HOLE_MARK}, starts, unfinished):
        colours.remove(HOLE_MARK)
    if _names(colours) is None:
        _check_strange_colours(grid, colours, starts)
    return frozenset(marks - colours)


def find_legend(grid: Grid, empty: frozenset[str], rules: Ruleset) -> Legend:
    """Marks that name no colours take them in the order of their start squares."""
    marks = sorted(set(grid.marks) - empty)
    if (names := _names(marks)) is None:
        starts = _start_squares(rules)
        seated = dict.fromkeys(grid.mark_on(square) for square in starts)
        in_order = [mark for mark in dict.fromkeys([*seated, *marks]) if mark not in empty]
        names = {mark: colour for colour, mark in enumerate(in_order)}
    colours = range(len(COLOUR_NAMES))
    return Legend(empty, tuple("".join(m for m in marks if names[m] == c) for c in colours))


def _names(marks: Iterable[str]) -> dict[str, int] | None:
    """Each mark's colour, if the marks say so themselves."""
    return next((names for names in (_OWN_NAMES, _FROM_ZERO) if names.keys() >= set(marks)), None)


def _dots(marks: set[str]) -> set[str]:
    """Among our own marks every kind of dot is empty. Among others, a dash may be a colour."""
    dots = [mark for mark in DOTS if mark in marks]
    return set(dots if marks <= MARKS else dots[:1]) | (marks & {BLANK})


def _plainest_empty(grid: Grid, games: Sequence[Ruleset]) -> set[str]:
    """The mark, if any, that leaves the others looking most like pieces."""
    marks = set(grid.marks)
    usual = next(({mark} for mark in (MINUS_ONE, "0") if mark in marks), set())
    if not marks.isdisjoint(COLOUR_LETTERS) and marks <= MARKS:
        return usual
    if len(marks) > len(COLOUR_NAMES) + 3:  # a slip of the hand, which is named later
        return usual or {max(marks, key=grid.marks.count)}
    misfits = {mark: min(_misfits(grid, mark, rules) for rules in games) for mark in sorted(marks)}
    total, best = sum(misfits.values()), max(misfits, key=misfits.__getitem__)
    if usual or marks <= MARKS:
        as_usual = total - sum(misfits[mark] for mark in usual)
        clear = as_usual >= _CLEAR_FACTOR * (total - misfits[best]) + _CLEAR_MARGIN
        return {best} if clear else usual
    if list(misfits.values()).count(misfits[best]) > 1 and CROWDED not in marks:
        raise InputError(
            f"Line {grid.line} begins a board on which it is unclear which of "
            f"{', '.join(map(quoted, misfits))} is empty. Mark the empty squares with dots."
        )
    return {best}


def _misfits(grid: Grid, mark: str, rules: Ruleset) -> int:
    """How many of a mark's squares could not be one colour's pieces."""
    held: Counter[str | None] = Counter(rules.hand)
    squares = 0
    for patch in grid.board.regions(grid.squares(mark)):
        held[piece := rules.piece_on(patch)] -= 1
        squares += len(patch) * (held[piece] < 0)
    return squares


def _marks_a_hole(grid: Grid, others: set[str], starts: set[Square], unfinished: bool) -> bool:
    """# is a colour on a board that is drawn in it, or where it starts like other odd marks."""
    if not others:
        return unfinished
    return _names(others) is not None or starts.isdisjoint(grid.squares(HOLE_MARK))


def _check_strange_colours(grid: Grid, colours: set[str], starts: set[Square]) -> None:
    """Only a start square tells a colour in an odd mark from a slip of the hand."""
    odd = [mark for mark in dict.fromkeys(grid.marks) if mark in colours and mark not in MARKS]
    slips = [mark for mark in odd if mark == CROWDED or starts.isdisjoint(grid.squares(mark))]
    if len(colours.intersection(COLOUR_LETTERS)) > 1:  # a slip may fall on a start square too
        slips += [mark for mark in odd if grid.marks.count(mark) == 1]
    if len(colours) > len(COLOUR_NAMES):
        slips = odd or sorted(colours)
    if slips:
        line, place = grid.first_place(slip := min(slips, key=grid.marks.count))
        raise InputError(
            f"Line {line} has {quoted(slip)} for its square {place}, and no start square tells "
            "what colour that is. Use B, Y, R, G or 1 to 4 for the colours, and a dot for an empty "
            "square."
        )


def _start_squares(alone: Ruleset) -> list[Square]:
    """Wherever a colour may start, in the usual order of the colours."""
    printed = list(map(alone.board.square, alone.variant.starts))
    return printed + ([] if alone.variant.shared_starts else [seat for (seat,) in seatings(alone)])

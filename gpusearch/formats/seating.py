"""Where each colour of a text board started, and whether the board leaves that in doubt."""

from dataclasses import replace

from gpusearch.rules.lattices.square import Square
from gpusearch.rules.legality import faults
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import (
    COLOUR_NAMES,
    Ruleset,
    Seating,
    seating_name,
    seatings,
    turned_seatings,
)


def seated(position: Position) -> Position:
    """The same pieces, with as many colours on their start squares as can be."""
    rules = position.rules
    if rules.variant.shared_starts or not _unseated(position, _seating(position)):
        return position
    printed = _printed(rules)

    def under(seating: Seating) -> Position:
        return replace(position, rules=rules.seated(seating))

    # Pieces pass over the middle of a Duo board, so only a legal game shows a start off the marks.
    possible = (
        s for s in seatings(rules) if not printed or printed >= set(s) or _is_legal(under(s))
    )
    return under(min(possible, key=lambda seating: len(_unseated(position, seating))))


def seating_note(position: Position, unfinished: bool) -> str | None:
    """The seats in words, unless they are the usual ones and the board shows all that matter."""
    rules = position.rules
    if rules.variant.shared_starts:
        return None
    seating = _seating(position)
    awaited = unfinished and 0 < len({move.colour for move in position.moves}) < len(seating)
    if seating == turned_seatings(rules)[0] and not (_unseated(position, seating) or awaited):
        return None
    seats = (f"{COLOUR_NAMES[c]} on {rules.board.name(seat)}" for c, seat in enumerate(seating))
    return f"Taking the start squares to be {', '.join(seats)}. --seats names others."


def seating_doubt(position: Position) -> str:
    """A question, if another seating suits the pieces too and would have other completions."""
    rules = position.rules
    if rules.variant.shared_starts:
        return ""
    guess, owners = _seating(position), position.grid().ravel()
    present = {move.colour for move in position.moves}
    if guess == turned_seatings(rules)[0] or (len(present) == len(guess) and _is_legal(position)):
        return ""
    if set(guess) == _printed(rules):  # which only a piece on one of them can have swapped
        return ""

    def outline(seating: Seating) -> tuple[list[int], set[int]]:
        """Colours that are yet to play are all alike."""
        return [seating[colour] for colour in sorted(present)], set(seating)

    for rival in turned_seatings(rules):
        free = all(owners[seat] < 0 or owners[seat] == colour for colour, seat in enumerate(rival))
        if free and outline(rival) != outline(guess):
            first, second = (seating_name(rules.board, each) for each in (rival, guess))
            return (
                "The board does not show which colour starts where, and the answer depends on it. "
                f"Name each colour's start square, as in --seats {first} or --seats {second}."
            )
    return ""


def _printed(rules: Ruleset) -> set[Square]:
    """The start squares that are marked on the board, as in Duo."""
    return set(map(rules.board.square, rules.variant.starts))


def _seating(position: Position) -> Seating:
    return tuple(start for (start,) in position.rules.starts)


def _unseated(position: Position, seating: Seating) -> set[int]:
    """The colours that have pieces down, but none on their start square."""
    opened = {move.colour for move in position.moves if seating[move.colour] in move.squares}
    return {move.colour for move in position.moves} - opened


def _is_legal(position: Position) -> bool:
    return next(faults(position), None) is None

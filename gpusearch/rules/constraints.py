"""Whether a position answers a problem. Plain code, against which the fast check is tested."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gpusearch.rules.legality import faults
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem, rings
from gpusearch.rules.ruleset import COLOUR_NAMES


def objections(problem: Problem, game: Position, lead: Sequence[str] = ()) -> Iterator[str]:
    """Each way in which a sequence of moves fails to solve a problem.

    `lead` names the pieces with which blue must begin.
    """
    yield from (fault.message for fault in faults(game, turns=not problem.is_puzzle))
    for colour in range(problem.rules.colours):
        yield from _hand_objections(problem, game, colour, () if colour else lead)
    moves = set(game.moves)
    if any({image.of(move) for move in moves} != moves for image in problem.images):
        yield f"the game does not have the symmetry of {problem.family}"
    if not moves.issuperset(problem.presets):
        yield "a piece of the start position has moved"
    if covered := problem.blocked & game.covered():
        yield f"the hole is covered at {problem.rules.board.names(covered)}"
    if problem.central_hole and not has_central_hole(game):
        yield "the empty squares are not one hole at the centre, clear of the sides"


def has_central_hole(game: Position) -> bool:
    board, empty = game.rules.board, game.empty()
    middle = next(iter(rings(game.rules)))
    return len(board.regions(empty)) == 1 and not empty.isdisjoint(middle) and not empty & board.rim


def _hand_objections(
    problem: Problem, game: Position, colour: int, lead: Sequence[str]
) -> Iterator[str]:
    who, opener = COLOUR_NAMES[colour], problem.openers[colour]
    played = [game.piece(move) for move in game.moves if move.colour == colour]
    if Counter(played) != Counter(problem.hands[colour]):
        yield f"{who} has not played each of its {len(problem.hands[colour])} pieces"
    if opener and played[:1] != [opener]:
        yield f"{who} does not open with {opener}"
    if played[: len(lead)] != list(lead):
        yield f"{who} does not begin with {', '.join(lead)}"
    if problem.monomino_last and played[-1:] not in ([], [MONOMINO]):
        yield f"{who} does not end with its single square"

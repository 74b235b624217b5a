"""From one colour's pieces on a finished board to an order in which it could play them."""

from collections.abc import Iterator, Sequence

from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Move
from gpusearch.rules.problem import Problem


def playing_order(problem: Problem, pieces: Sequence[Move], lead: Sequence[str]) -> list[Move]:
    """An order that begins with `lead` and, if the problem asks, ends with the single square."""
    rules = problem.rules
    names = {move: rules.piece_on(move.squares) for move in pieces}
    corners = {m: {c for s in m.squares for c in rules.board.diagonal[s]} for m in pieces}

    def extensions(chain: list[Move], last: Move | None) -> Iterator[list[Move]]:
        if len(chain) == len(pieces):
            yield chain
            return
        anchors = {c for move in chain for c in corners[move]} or set(
            rules.starts[pieces[0].colour]
        )
        held = [move for move in pieces if move not in chain]
        held = [move for move in held if move != last] or held
        legal = [move for move in held if anchors.intersection(move.squares)]
        if len(chain) < len(lead):
            legal = [move for move in legal if names[move] == lead[len(chain)]]
        elif chain:  # past the lead, no choice can spoil a later one
            legal = legal[:1]
        for move in legal:
            yield from extensions([*chain, move], last)

    singles: list[Move | None] = [move for move in pieces if names[move] == MONOMINO]
    lasts = singles if problem.monomino_last and pieces else [None]
    return next(chain for last in lasts for chain in extensions([], last))

"""Which moves are legal, and which rules a position breaks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from gpusearch.rules.cubes import stacking
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import COLOUR_NAMES

# Pieces that break one of these may yet be joined up by further pieces.
CURABLE_RULES = ("start", "corner")


@dataclass(frozen=True)
class Fault:
    rule: str  # shape, repeat, overlap, edge, start, corner, turn, or in 3D gap or face
    move: Move
    squares: tuple[Square, ...]  # those to point at
    message: str


def legal_moves(position: Position, colour: int) -> list[Move]:
    """Every move open to a colour. Two copies of a piece give one move."""
    rules = position.rules
    if rules.is_3d:
        return stacking.legal_moves(position, colour)
    table, own = rules.placements, position.covered(colour)
    closed = position.covered() | _around(own, rules.board.beside)
    anchors = _around(own, rules.board.diagonal) if own else set(rules.starts[colour])
    held = [list(rules.sizes).index(name) for name in position.unplaced(colour)]
    legal = (
        np.isin(table.piece, held)
        & ~np.isin(table.squares, list(closed)).any(axis=1)
        & np.isin(table.squares, list(anchors)).any(axis=1)
    )
    return [Move(colour, table.squares_of(number)) for number in np.flatnonzero(legal).tolist()]


def to_play(position: Position) -> int | None:
    """Whose turn it is, blocked colours passing. None when the game is over."""
    colours = range(position.rules.colours)
    first = position.moves[-1].colour + 1 if position.moves[position.setup :] else position.first
    if first is not None:
        waiting = [(first + step) % len(colours) for step in colours]
    else:
        played = Counter(move.colour for move in position.moves)
        waiting = sorted(colours, key=lambda colour: played[colour])
    return next((colour for colour in waiting if legal_moves(position, colour)), None)


def faults(position: Position, turns: bool = True) -> Iterator[Fault]:
    """Every broken rule, in the order of the moves. With `turns` off, any colour may move."""
    rules = position.rules
    setup = position.moves[: position.setup]
    held = [Counter(rules.hand) for _ in range(rules.colours)]
    owner: dict[Square, int] = {}
    for index, move in enumerate(position.moves):
        yield from _piece_faults(position, move, held[move.colour])
        if rules.is_3d:
            breaches = stacking.breaches(rules, move, owner)
            yield from (_fault(position, rule, move, why) for rule, why in breaches)
            yield from _turn_faults(position, index) if turns else ()
            owner.update(dict.fromkeys(move.squares, move.colour))
            continue
        yield from _contact_faults(position, move, owner)
        if index >= position.setup:
            own = {square for square, colour in owner.items() if colour == move.colour}
            if not _attaches(position, move, own):
                yield _detached(position, move, first=not own)
            if turns:
                yield from _turn_faults(position, index)
        owner.update(dict.fromkeys(move.squares, move.colour))
        if index == position.setup - 1:
            for colour in range(rules.colours):
                chain, loose = _chain(position, [m for m in setup if m.colour == colour])
                yield from (_detached(position, piece, first=not chain) for piece in loose)


def is_curable(position: Position, fault: Fault) -> bool:
    """Whether a piece that was set up only waits for one in hand to join it."""
    loose = fault.rule in CURABLE_RULES and fault.move in position.moves[: position.setup]
    return loose and bool(position.unplaced(fault.move.colour))


def is_perfect(position: Position) -> bool:
    """Whether every colour has placed every piece, all by the rules."""
    finished = not any(position.unplaced(colour) for colour in range(position.rules.colours))
    return finished and next(faults(position), None) is None


def in_turn_order(position: Position) -> Position:
    """A legal position as moves round the table, with single squares as late as can be."""
    if not position.setup or position.rules.is_3d:
        return position
    chains = [
        _chain(position, [move for move in position.moves if move.colour == colour])
        for colour in range(position.rules.colours)
    ]
    rounds = zip_longest(*(chain + loose for chain, loose in chains))
    return Position(position.rules, tuple(move for moves in rounds for move in moves if move))


def _around(squares: Iterable[Square], neighbours: tuple[tuple[Square, ...], ...]) -> set[Square]:
    return {other for square in squares for other in neighbours[square]}


def _attaches(position: Position, move: Move, own: set[Square]) -> bool:
    if own:
        return not own.isdisjoint(_around(move.squares, position.rules.board.diagonal))
    return not set(move.squares).isdisjoint(position.rules.starts[move.colour])


def _chain(position: Position, moves: list[Move]) -> tuple[list[Move], list[Move]]:
    """One colour's pieces in an order in which they could be played, and those left hanging."""
    loose = sorted(moves, key=lambda move: position.piece(move) == MONOMINO)
    chain: list[Move] = []
    anchors = set(position.rules.starts[moves[0].colour] if moves else ())
    while move := next((move for move in loose if not anchors.isdisjoint(move.squares)), None):
        loose.remove(move)
        if not chain:
            anchors.clear()  # other start squares are of no use now
        anchors |= _around(move.squares, position.rules.board.diagonal)
        chain.append(move)
    return chain, loose


def _fault(position: Position, rule: str, move: Move, why: str, at: Iterable[Square] = ()) -> Fault:
    where = position.rules.board.names(move.squares[:12]) + ",..." * (len(move.squares) > 12)
    subject = f"{COLOUR_NAMES[move.colour]}'s {position.piece(move) or 'patch'} on {where}"
    return Fault(rule, move, tuple(sorted(at)) or move.squares, f"{subject} {why}")


def _piece_faults(position: Position, move: Move, held: Counter[str]) -> Iterator[Fault]:
    name = position.piece(move)
    if name is None:
        joined = not position.rules.is_3d and len(position.rules.board.regions(move.squares)) == 1
        hint = ", or is pieces of one colour that share an edge" if joined else ""
        yield _fault(position, "shape", move, f"is not a piece{hint}")
    elif name not in position.rules.hand:
        yield _fault(position, "shape", move, "is not among the pieces of this game")
    else:
        held[name] -= 1
        if held[name] < 0:
            yield _fault(position, "repeat", move, "has been played already")


def _contact_faults(position: Position, move: Move, owner: dict[Square, int]) -> Iterator[Fault]:
    board = position.rules.board
    if shared := [square for square in move.squares if square in owner]:
        yield _fault(position, "overlap", move, f"lies on a piece at {board.names(shared)}", shared)
    beside = _around(move.squares, board.beside) - set(move.squares)
    if touched := {square for square in beside if owner.get(square) == move.colour}:
        why = f"shares an edge with its own colour at {board.names(touched)}"
        touching = _around(touched, board.beside) & set(move.squares)
        yield _fault(position, "edge", move, why, touched | touching)


def _detached(position: Position, move: Move, first: bool) -> Fault:
    starts = position.rules.starts[move.colour]
    names = " or ".join(map(position.rules.board.name, starts))
    if first:
        return _fault(position, "start", move, f"is down, but no piece has opened on {names}")
    return _fault(position, "corner", move, f"is not joined by corners to its start on {names}")


def _turn_faults(position: Position, index: int) -> Iterator[Fault]:
    move = position.moves[index]
    if index == position.setup and index:  # a set-up position may give anyone the turn
        return
    before = Position(position.rules, position.moves[:index], position.setup)
    due = (before.moves[-1].colour + 1) % position.rules.colours if index else position.first or 0
    while due != move.colour:
        if before.unplaced(due) and legal_moves(before, due):
            yield _fault(position, "turn", move, f"is out of turn: {COLOUR_NAMES[due]} can move")
            return
        due = (due + 1) % position.rules.colours

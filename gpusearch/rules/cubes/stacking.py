"""Where a polycube may go, and what a stack scores. Moves count in the order listed."""

from collections.abc import Iterator

import numpy as np

from gpusearch.rules.lattices.cube import Structure
from gpusearch.rules.lattices.polycubes import cube_placements
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import Ruleset


def structure_of(rules: Ruleset) -> Structure:
    assert isinstance(rules.board, Structure)
    return rules.board


def legal_moves(position: Position, colour: int) -> list[Move]:
    rules, board = position.rules, structure_of(position.rules)
    table, filled, own = cube_placements(board), position.covered(), position.covered(colour)
    held = [list(rules.sizes).index(name) for name in position.unplaced(colour)]
    legal = (
        np.isin(table.piece, held)
        & ~np.isin(table.squares, list(filled)).any(axis=1)
        & np.isin(table.supports, [-1, *filled]).all(axis=1)
    )
    if not own:
        legal &= table.squares[:, 0] < board.area
    if filled:
        near = [other for cube in own or filled for other in board.beside[cube]]
        legal &= np.isin(table.squares, near).any(axis=1)
    return [Move(colour, table.squares_of(number)) for number in np.flatnonzero(legal).tolist()]


def breaches(rules: Ruleset, move: Move, owner: dict[Square, int]) -> Iterator[tuple[str, str]]:
    """Each rule that a move breaks, and how. `owner` gives the colour of each cube so far."""
    board, cubes = structure_of(rules), move.squares
    if shared := [cube for cube in cubes if cube in owner]:
        yield "overlap", f"runs into a piece at {board.names(shared)}"
    below = [cube - board.area for cube in cubes if cube >= board.area]
    if gaps := [cube for cube in below if cube not in owner and cube not in cubes]:
        yield "gap", f"hangs over a gap at {board.names(gaps)}"
    touched = {owner[other] for cube in cubes for other in board.beside[cube] if other in owner}
    if move.colour in owner.values():
        if move.colour not in touched:
            yield "face", "shares no face with its own colour"
    elif min(cubes) >= board.area:
        yield "start", "is a first piece, and does not touch the floor"
    elif owner and not touched:
        yield "start", "is a first piece, and shares no face with an earlier piece"


def points(position: Position, colour: int) -> int:
    """One for each face seen from above, less one for each piece in hand."""
    area = structure_of(position.rules).area
    rising = sorted((cube, move.colour) for move in position.moves for cube in move.squares)
    tops = {cube % area: owner for cube, owner in rising}
    return list(tops.values()).count(colour) - len(position.unplaced(colour))

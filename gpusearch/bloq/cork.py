"""Corks: positions that a player, the defender, can hold for ever.

A corridor of two or more squares runs along the rim from the defender's start, which is the
attacker's goal. Bloqs close it, but for one door beside its last square. The defender's pawn is in
it, nearer the start than the attacker's. A bloq there would cut a path, and the attacker must let
the pawn slide, so the pawn goes to and fro and is never passed. bench/cork.py proves it.
"""

import numpy as np

from gpusearch.bloq.bitboard import (
    SLIDES,
    Position,
    after,
    beside,
    candidates,
    count,
    forward,
    free_squares,
    highest,
    is_legal,
    legal_moves,
    lowest,
    ray,
    rival_is_home,
    slide_end,
    turned,
)
from gpusearch.jit import inlined, kernel

CORK_PLIES = 6  # enough for either player from the start, and quick enough to need no clock


@inlined
def holds_cork_along(p: Position, direction: int) -> bool:
    """Whether the mover holds a cork whose corridor runs that way, in an unfinished game."""
    start = p.rival_goal
    corridor = ray(p.clear, start, direction)
    walled = corridor ^ 1 << slide_end(p.clear, start, direction)
    return (
        walled != 0
        and beside(walled) & p.clear & ~corridor == 0
        and ray(free_squares(p), start, direction) >> p.pawn & 1 != 0
        and beside(corridor) >> p.goal & 1 == 0  # on 2x2, the rival can be shut in at the door
    )


@inlined
def is_cork(p: Position, defending: bool) -> bool:
    """Whether the defender, who is the mover or not, holds a cork."""
    p = p if defending else turned(p)
    if count(beside(1 << p.rival_goal) & p.clear) > 1:  # the usual case, and quick to see
        return False
    return holds_cork_along(p, forward(p)) or holds_cork_along(p, forward(p) + 1)


@inlined
def _cork_moves(p: Position, turns: int) -> int:
    """The moves toward a cork that the mover could complete in so many turns."""
    moves, start = 0, p.rival_goal
    for direction in (forward(p), forward(p) + 1):
        line, corridor = ray(p.clear, start, direction), 1 << start
        while corridor != line:
            last = beside(corridor) & line & ~corridor
            door = beside(last) & p.clear & ~line
            corridor |= last
            missing = beside(corridor) & p.clear & ~corridor & ~door
            if door and count(missing) <= min(p.hand, turns):
                moves |= missing | SLIDES
    return moves & candidates(p)


@kernel
def forces_cork(p: Position, defending: bool, plies: int) -> bool:
    """True only if the defender, who is the mover or not, can force a cork or a win so soon."""
    if rival_is_home(p):
        return not defending
    if is_cork(p, defending):
        return True
    if plies == 0:
        return False
    untried = _cork_moves(p, (plies + 1) // 2) if defending else candidates(p)
    while untried:
        # Slides first, then the bloqs on the mover's far side: there the attacker spoils a cork.
        first = untried & SLIDES or untried
        move = highest(first) if p.goal else lowest(first)
        untried ^= 1 << move
        then = after(p, move)
        if is_legal(p, move, then) and forces_cork(then, not defending, plies - 1) == defending:
            return defending
    return not defending


@kernel
def quickest_to_cork(p: Position) -> int:
    """The moves that keep a cork, win, or else force one of these soonest. There may be none."""
    # A literal would compile a second `forces_cork`, whose recursion crashes once it is cached.
    defending = bool(np.bool_(False))
    for plies in range(0, CORK_PLIES, 2):
        found, untried = 0, legal_moves(p)
        while untried:
            move = lowest(untried)
            untried ^= 1 << move
            if forces_cork(after(p, move), defending, plies):
                found |= 1 << move
        if found:
            return found
    return 0

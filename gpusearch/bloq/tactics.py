"""What can be seen in a position without a search. All of it is exact."""

from gpusearch.bloq.bitboard import (
    FILE_A,
    NORTH,
    RANK,
    SLIDE,
    SLIDES,
    SOUTH,
    Position,
    after,
    beside,
    candidates,
    clear_blocks,
    count,
    free_squares,
    is_legal,
    legal_moves,
    lowest,
    slide_end,
)
from gpusearch.jit import inlined

FAR = 3  # `least_slides` counts no further


@inlined
def _forward(p: Position) -> int:
    """The first of the two directions that lead toward the mover's goal."""
    return NORTH if p.goal else SOUTH


@inlined
def wins_at_once(p: Position) -> bool:
    free, forward = free_squares(p), _forward(p)
    if p.goal in (slide_end(free, p.pawn, forward), slide_end(free, p.pawn, forward + 1)):
        return True
    # Otherwise the rival must be left with a single slide, which would shut the mover's pawn in.
    exits = beside(1 << p.rival) & p.clear
    if count(exits) > 2:
        return False
    moves = SLIDES if count(exits) == 1 else 0
    if count(beside(1 << p.pawn) & p.clear) <= 2:
        moves |= candidates(p) & (exits if count(exits) == 2 else ~SLIDES)
    while moves:
        move = lowest(moves)
        moves &= moves - 1
        then = after(p, move)
        if _is_stuck(then) and is_legal(p, move, then):
            return True
    return False


@inlined
def _is_stuck(p: Position) -> bool:
    if count(beside(1 << p.rival) & p.clear) > 1:
        return False
    for move in range(SLIDE, SLIDE + 4):
        if is_legal(p, move, after(p, move)):
            return False
    return legal_moves(p) == 0


@inlined
def threats(p: Position) -> int:
    """The slides after which one more would reach the goal."""
    free, forward, found = free_squares(p), _forward(p), 0
    for move in (forward, forward + 1):
        if slide_end(free, slide_end(free, p.pawn, move), move ^ 1) == p.goal:
            found |= 1 << move
    return found


@inlined
def least_slides(p: Position) -> int:
    """The fewest slides that could take the mover home, whatever is placed meanwhile, up to FAR.

    The last slide runs along an edge, and no bloq or pawn helps a slide to reach an edge.
    """
    forward = _forward(p)
    back = forward ^ 2
    file = FILE_A << (p.goal & RANK - 1)
    edges = _span(p.goal, slide_end(p.clear, p.goal, back)) & file
    edges |= _span(p.goal, slide_end(p.clear, p.goal, back + 1))
    if edges >> p.pawn & 1:
        return 1
    ends = 1 << slide_end(p.clear, p.pawn, forward) | 1 << slide_end(p.clear, p.pawn, forward + 1)
    return 2 if ends & edges else FAR


@inlined
def _span(one: int, other: int) -> int:
    return (2 << max(one, other)) - (1 << min(one, other))


@inlined
def rival_keeps_a_move(p: Position, plies: int) -> bool:
    """True only if the rival cannot be left without a legal move within so many plies.

    Two clear 2x2 blocks mean six squares that cut no path. Two pawns, two goals and a pawn's last
    exit rule out five at most, so a player with a bloq can place it. A bloq spoils four blocks.
    """
    replies = plies // 2
    placed = replies + min(p.hand, replies + 1)
    return p.rival_hand > replies and count(clear_blocks(p.clear)) - 4 * placed >= 2

"""A proof by exhaustion that a cork can be held for ever, on every board.

In any legal position in which the defender holds a cork along some direction,

1. no legal move of the attacker wins, and each leaves that cork standing;
2. the defender has a legal slide along that direction or back which leaves it standing.

A counterexample would stay one if bloqs were taken off the board, as long as these remain: those
in the strip (the corridor's line and the next), which are all that `holds_cork_along` and the
defender's slide see; for 1, the one that stops the attacker's slide; for 2, those beside the
attacker, which say whether it can still slide. For a path is never cut, nor a pawn shut in, by
taking a bloq off. So it is enough to try every filling of the strip, every placing of the pawns,
and every choice of those few other bloqs. Hands matter only in whether a bloq may be placed.

bench/cork.py needs no such argument, but takes longer.
"""

import inspect
import random

import numba
import pytest

from gpusearch.bloq import cork
from gpusearch.bloq.bitboard import (
    FILE_A,
    NORTH,
    RANK,
    SLIDE,
    SOUTH,
    Position,
    after,
    beside,
    can_slide,
    candidates,
    forward,
    is_legal,
    joined,
    lowest,
    ray,
    rival_is_home,
    turned,
)
from gpusearch.bloq.game import start
from gpusearch.bloq.sizes import SIDES
from gpusearch.jit import inlined

pytestmark = pytest.mark.filterwarnings("ignore:First-class function")


@inlined
def _without(p, bloqs, rival_hand):
    return Position(p.clear & ~bloqs, p.pawn, p.rival, p.goal, p.rival_goal, 0, rival_hand)


@inlined
def _has_paths(p):
    return joined(p.clear, p.pawn, p.goal) and joined(p.clear, p.rival, p.rival_goal)


@inlined
def _is_possible(p):
    return can_slide(p) and _has_paths(p)


@inlined
def _can_be_broken(holds, p, direction):
    """Whether claim 1 fails. `p` is always as the defender sees it."""
    attack = turned(p)
    moves = candidates(attack) if _is_possible(attack) else 0
    while moves:
        move = lowest(moves)
        moves &= moves - 1
        then = after(attack, move)
        if is_legal(attack, move, then) and (rival_is_home(then) or not holds(then, direction)):
            return True
    return False


@inlined
def _cannot_be_kept(holds, p, direction):
    """Whether claim 2 fails."""
    for move in (direction, direction ^ 2):
        then = after(p, move)
        if is_legal(p, move, then) and holds(turned(then), direction):
            return False
    return _is_possible(p)


@inlined
def _fails(holds, p, direction, outside):
    """Whether a claim fails with any of the bloqs that matter on the squares `outside`."""
    if _can_be_broken(holds, _without(p, 0, 1), direction):
        return True
    stops = 0
    for way in range(SLIDE, SLIDE + 4):
        stops |= ray(p.clear, p.rival, way) & outside
    while stops:
        if _can_be_broken(holds, _without(p, stops & -stops, 0), direction):
            return True
        stops &= stops - 1
    near = bloqs = beside(1 << p.rival) & outside
    while not _cannot_be_kept(holds, _without(p, bloqs, 0), direction):
        if not bloqs:
            return False
        bloqs = bloqs - 1 & near
    return True


@numba.njit
def _corks_and_failures(holds, empty, direction, varied):
    """Tries each filling of the squares `varied`, and each placing of the pawns."""
    corks = failures = 0
    goals = 1 << empty.goal | 1 << empty.rival_goal
    bloqs = varied = varied & empty.clear & ~goals
    while True:
        clear = empty.clear ^ bloqs
        for pawn in range(SLIDE):
            for rival in range(SLIDE):
                if pawn == rival or not clear >> pawn & clear >> rival & 1:
                    continue
                p = Position(clear, pawn, rival, empty.goal, empty.rival_goal, 0, 0)
                if (
                    pawn != p.goal
                    and not rival_is_home(p)
                    and holds(p, direction)
                    and _has_paths(p)
                ):
                    outside = clear & ~(varied | goals | 1 << pawn | 1 << rival)
                    corks += 1
                    failures += _fails(holds, p, direction, outside)
        if not bloqs:
            return corks, failures
        bloqs = bloqs - 1 & varied


def definition(old="", new=""):
    """The product's `holds_cork_along`, with any mutation, as a value that compiled code takes."""
    source = inspect.getsource(cork.holds_cork_along.py_func).removeprefix("@inlined")
    assert old in source
    exec(source.replace(old, new), names := dict(vars(cork)))
    signature = numba.boolean(numba.typeof(start(7, 0)), numba.int64)
    return numba.cfunc(signature)(names["holds_cork_along"])


def strips(side):
    """For each defender and direction: the empty board, the direction, and the strip."""
    white = start(side, 0)
    black = white._replace(goal=0, rival_goal=white.goal)
    for empty, direction, line in ((white, NORTH, 0), (black, SOUTH, side - 2)):
        yield empty, direction, FILE_A * 0b11 << line & white.clear
        yield empty, direction + 1, 0xFFFF << RANK * line & white.clear


def check(holds, side, whole_board=False):
    counts = [
        _corks_and_failures(holds, empty, direction, empty.clear if whole_board else strip)
        for empty, direction, strip in strips(side)
    ]
    return tuple(map(sum, zip(*counts, strict=True)))


@pytest.fixture(scope="module")
def holds():
    return definition()


@pytest.mark.parametrize(
    ("side", "corks"), list(zip(SIDES, (0, 140, 1108, 7456, 45_312, 256_500), strict=True))
)
def test_a_cork_is_a_cork_again_whatever_the_attacker_does(holds, side, corks):
    assert check(holds, side) == (corks, 0)


@pytest.mark.parametrize("side", [3, 4])
def test_so_it_is_with_no_bloq_left_out(holds, side):
    corks, failures = check(holds, side, whole_board=True)
    assert corks > check(holds, side)[0]
    assert failures == 0


@pytest.mark.parametrize(
    ("old", "new", "side"),
    [
        pytest.param("walled != 0", "True", 5, id="a corridor of one square"),
        pytest.param("beside(walled)", "beside(1 << start)", 5, id="more doors"),
        pytest.param("ray(free_squares(p),", "ray(p.clear,", 5, id="the attacker is nearer"),
        pytest.param(">> p.pawn & 1", "", 5, id="the defender is anywhere"),
        pytest.param("beside(corridor) >> p.goal & 1 == 0", "True", 2, id="the door is a goal"),
    ],
)
def test_a_looser_definition_fails_the_proof(old, new, side):
    assert check(definition(old, new), side)[1] > 0


@numba.njit
def _misreadings(holds, empty, direction, strip, board):
    """The placings of the pawns at which `holds` sees beyond the strip, or `is_cork` differs."""
    goal, rival_goal, wrong = empty.goal, empty.rival_goal, 0
    for pawn in range(SLIDE):
        for rival in range(SLIDE):
            if pawn != rival and rival != rival_goal and board >> pawn & board >> rival & 1:
                p = Position(board, pawn, rival, goal, rival_goal, pawn % 6, rival % 6)
                bare = Position(board | empty.clear & ~strip, pawn, rival, goal, rival_goal, 0, 0)
                either = holds(p, forward(p)) or holds(p, forward(p) + 1)
                wrong += holds(p, direction) != holds(bare, direction)
                wrong += cork.is_cork(p, True) != either or cork.is_cork(turned(p), False) != either
    return wrong


def test_a_cork_lies_in_its_strip_and_the_solver_sees_no_other(holds):
    chance = random.Random(1)
    for empty, direction, strip in strips(7):
        goals = 1 << empty.goal | 1 << empty.rival_goal
        for _ in range(500):
            board = chance.getrandbits(SLIDE) & empty.clear | goals
            assert _misreadings(holds, empty, direction, strip, board) == 0

"""Proves with z3 that a Bloq cork holds for ever: on every board, with any bloqs and any hands.

The formulas come from running the solver's own rules and its own `is_cork` on unknowns.
It needs the extra `bench`, and exits with 1 if any row is not as it should be.
"""

import inspect
import random
import sys

import z3
from common import options_for, print_table
from symbolic import BITS, NotZero, on_words, word

from gpusearch.bloq import bitboard, cork
from gpusearch.bloq.bitboard import SLIDE, Position
from gpusearch.bloq.game import moves_of, start
from gpusearch.bloq.sizes import SIDES

SLIDES = range(SLIDE, SLIDE + 4)
LOOSER = {  # what to replace in the definition of a cork
    "a corridor of one square": ("walled != 0", "True"),
    "more doors": ("beside(walled)", "beside(1 << start)"),
    "the attacker is nearer": ("ray(free_squares(p),", "ray(p.clear,"),
    "the defender is anywhere": (">> p.pawn & 1", ""),
    "the door is a goal": ("beside(corridor) >> p.goal & 1 == 0", "True"),
}


def rules_with(old="", new=""):
    source = inspect.getsource(cork)
    assert old in source
    return on_words(inspect.getsource(bitboard), source.replace(old, new))


def small(name):
    """An unknown from 0 to 63."""
    return z3.ZeroExt(BITS - 6, z3.BitVec(name, 6))


def any_position(defender):
    """As the defender sees it, and what makes it an unfinished one on some board."""
    corner, clear = NotZero(small("corner")), z3.BitVec("clear", BITS)
    goals = (corner, 0) if defender == "white" else (0, corner)
    p = Position(clear, small("pawn"), small("rival"), *goals, small("hand"), small("rival_hand"))
    boards = (start(side, 0) for side in SIDES)
    return p, z3.And(
        z3.Or([z3.And(corner == each.goal, clear & ~each.clear == 0) for each in boards]),
        *(clear >> square & 1 == 1 for square in (p.pawn, p.rival, *goals)),
        *(p.pawn != p.rival, p.pawn != p.goal, p.rival != p.rival_goal),
    )


def cork_and_failures(r, defender):
    """What a legal cork is, and the ways in which one might not hold."""
    p, is_position = any_position(defender)
    paths = r.joined(p.clear, p.pawn, p.goal), r.joined(p.clear, p.rival, p.rival_goal)
    attack, bloq = r.turned(p), small("bloq")

    def breaks(move):
        then = r.after(attack, move)
        is_legal = z3.And(r.candidates(attack) >> move & 1 == 1, r.is_legal(attack, move, then))
        return z3.And(is_legal, z3.Or(r.rival_is_home(then), z3.Not(r.is_cork(then, True))))

    def keeps(move):
        then = r.after(p, move)
        return z3.And(r.is_legal(p, move, then), r.is_cork(then, False))

    failures = [
        z3.And(r.can_slide(p), z3.Not(z3.Or([*map(keeps, SLIDES)]))),
        z3.And(r.can_slide(attack), z3.Or([*map(breaks, SLIDES)])),
        z3.And(r.can_slide(attack), bloq < SLIDE, breaks(bloq)),
    ]
    return z3.And(is_position, *paths, r.is_cork(p, True)), failures


def can_be(*formulas):
    solver = z3.Then("simplify", "bit-blast", "sat").solver()
    solver.add(*formulas)
    verdict = solver.check()
    assert verdict != z3.unknown, solver.reason_unknown()
    return verdict == z3.sat


def holds(rules, defender):
    is_cork, failures = cork_and_failures(rules, defender)
    assert can_be(is_cork), "with no cork at all, the proof would be empty"
    return not any(can_be(is_cork, failure) for failure in failures)


def played(games, dice):
    """The positions and moves of random games, in which both players tend to build corks."""
    for _ in range(games):
        position = start(dice.choice(SIDES), 5)
        for _ in range(14):
            if not (moves := moves_of(position)):
                break
            corking = [move for move in moves if cork.quickest_to_cork(position) >> move & 1]
            move = dice.choice(corking if corking and dice.random() < 0.7 else moves)
            yield position, dice.choice([*SLIDES, *moves, dice.randrange(SLIDE)])
            position = bitboard.play(position, move)


def agrees_with_compiled_code(r, games):
    """Whether the formulas allow its answers. They may allow both, of a path that is far round."""
    p, move = Position(*(z3.BitVec(name, BITS) for name in Position._fields)), small("move")
    then, (is_legal, is_cork), after = r.after(p, move), z3.Bools("is_legal is_cork"), small("end")
    formulas = z3.And(
        is_legal == z3.And(r.candidates(p) >> move & 1 == 1, r.is_legal(p, move, then)),
        is_cork == r.is_cork(p, True),
        after == then.rival,
    )
    for position, tried in played(games, random.Random(1)):
        known = [
            *zip(p, map(word, position), strict=True),
            (move, word(tried)),
            (after, word(bitboard.play(position, tried).rival)),
            (is_legal, z3.BoolVal(tried in moves_of(position))),
            (is_cork, z3.BoolVal(cork.forces_cork(position, True, 0))),
        ]
        if not can_be(z3.substitute(formulas, known)):
            return False
    return True


def main():
    given = options_for(__doc__, games=(30, "in which formulas and compiled code are compared"))
    rules = rules_with()
    rows = {
        "The formulas agree with the compiled code": agrees_with_compiled_code(rules, given.games),
        **{f"{each.title()}'s corks hold": holds(rules, each) for each in ("white", "black")},
        **{
            f"It fails with a looser definition: {name}": not holds(rules_with(*change), "white")
            for name, change in LOOSER.items()
        },
    }
    print_table(f"By z3 {z3.get_version_string()}.", ["Claim", "Verdict"], rows.items())
    sys.exit(not all(rows.values()))


if __name__ == "__main__":
    main()

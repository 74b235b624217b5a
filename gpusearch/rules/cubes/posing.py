"""The one question asked of Blokus 3D: can every piece be played?"""

from typing import Any

from gpusearch.errors import InputError
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import Ruleset
from gpusearch.words import flag


def pose_3d(rules: Ruleset, family: str | None, **constraints: Any) -> Problem:
    """Raises InputError for any constraint, or if the pieces plainly do not fit."""
    if family is not None and family.strip().lower() != "c1":
        rules.check_flat(f"--family {family[:20]}")
    for name, value in constraints.items():
        if value not in (None, False):
            rules.check_flat(flag(name))
    problem = Problem(rules, "C1", (rules.hand,) * rules.colours, (None,) * rules.colours)
    if problem.spare < 0:
        raise InputError(
            f"Too few cubes: the pieces have {problem.needed}, and the {rules.board} holds "
            f"{len(problem.usable)}. Use fewer --colours, or leave pieces out with --without."
        )
    fitting = set(rules.placements.piece.tolist())
    for number, name in enumerate(rules.sizes):
        if name in rules.hand and number not in fitting:
            raise InputError(f"{name} fits nowhere in the {rules.board}. Add --without {name}.")
    return problem

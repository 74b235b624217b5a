"""Which of the problem options that were typed contradict a stored problem."""

from collections.abc import Callable
from typing import Any

from gpusearch.cli.problem_options import ProblemOptions
from gpusearch.errors import InputError
from gpusearch.rules.board import parse_board
from gpusearch.rules.cubes.structure import find_structure
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import Ruleset, ruleset
from gpusearch.rules.variants import find_variant
from gpusearch.search.order import option_name

_ASPECTS: dict[str, Callable[[Problem], Any]] = {
    "opener": lambda problem: problem.openers,
    "hole": lambda problem: (problem.blocked, problem.central_hole),
    "monomino_last": lambda problem: problem.monomino_last,
    "start": lambda problem: problem.presets,
    "pieces": lambda problem: problem.hands,
}


def clashes(options: ProblemOptions, stored: Problem) -> list[str]:
    """An option that was left out contradicts nothing."""
    given = options.given
    table = options.rules_options
    names = [name for name in table if not _fits(name, table, stored.rules)]
    if given.get("family", stored.family).strip().lower() != stored.family.lower():
        names.append("family")
    return list(map(option_name, names or _clashing_constraints(options, stored)))


def _fits(name: str, given: dict[str, Any], rules: Ruleset) -> bool:
    if name == "variant":
        return find_variant(given[name]) == rules.variant
    if name == "board":
        return parse_board(given[name]) == rules.board
    if name == "structure":
        return find_structure(given[name], rules.colours) == rules.board
    if name == "colours":
        return bool(given[name] == rules.colours)
    # A file keeps the piece set, and not the options that made it.
    largest = max(rules.sizes[piece] for piece in rules.hand)
    absent = [p for p, size in rules.sizes.items() if size <= largest and p not in rules.hand]
    kept = {"max_size": largest, "without": absent}
    both = {key: given.get(key, value) for key, value in kept.items()}
    tries = both, {**kept, name: given[name]}
    return any(ruleset(rules.variant.name, **each).hand == rules.hand for each in tries)


def _clashing_constraints(options: ProblemOptions, stored: Problem) -> list[str]:
    typed = [name for name in _ASPECTS if name in options.given]
    if not typed:
        return []
    try:
        asked = options.problem(stored.family, stored.rules)
    except InputError as error:
        named = " and ".join(map(option_name, typed))
        raise InputError(f"{named} cannot go with the stored problem, {stored}. {error}") from None
    return [name for name in typed if _ASPECTS[name](asked) != _ASPECTS[name](stored)]

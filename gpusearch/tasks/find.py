"""Finding games: each restart looks for one, from an empty board or from the given pieces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from gpusearch.engines.cubes import engine as cubes
from gpusearch.engines.engine import Engine
from gpusearch.engines.exhaustive import engine as exhaustive
from gpusearch.engines.local.defaults import finding_weights, settled
from gpusearch.engines.local.engine import Local
from gpusearch.jobs.conditions import Condition, parse_condition
from gpusearch.jobs.limits import DEFAULT_RESTARTS
from gpusearch.jobs.measures import has_amount
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.jobs.task import Task
from gpusearch.rules.problem import Problem


@dataclass(frozen=True)
class Find(Task):
    where: tuple[str, ...] | None = None  # conditions, in their `recorded_form`

    kind, command, limits = "search", "run", "--restarts or --time"

    def settled(self, settings: Settings, problem: Problem) -> Settings:
        if self.where:
            from gpusearch.measuring.filters import check_passable  # which loads numba

            check_passable(problem, self.origin_of(problem), self.conditions)
        return _SETTLERS[problem.rules.contact.name](settings, problem)

    def engine(self, problem: Problem, settings: Settings) -> Engine:
        local = Local(str(settings.strategy))
        if self.where and not self.filters_on_host:
            from gpusearch.measuring.filters import device_filters

            local = replace(local, filters=device_filters(problem, self.conditions))
        others = {"stacking": cubes.Cubes(), "none": exhaustive.Exhaustive(1, shuffled=True)}
        return others.get(problem.rules.contact.name, local)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(map(parse_condition, self.where or ()))

    def recorded(self, problem: Problem) -> tuple[str, ...]:
        return tuple(filter(has_amount, dict.fromkeys(each.measure for each in self.conditions)))

    def contradictions(self, stored: Task) -> list[str]:
        kept = f" (stored: {stored.selection or 'none'})"
        return [option + kept for option in super().contradictions(stored)]

    def sampler(self, settings: Settings) -> str:
        return ", ".join([settings.strategy or "random branches", *habits(settings)])

    def default_stop(self, problem: Problem) -> Stop:
        return Stop(DEFAULT_RESTARTS, 1 if problem.is_puzzle else None)

    def wants_proof(self, problem: Problem, asked: Stop, stop: Stop) -> bool:
        """For what awaits a verdict, and for a run that could otherwise never end."""
        unbounded = stop.games is not None and stop.restarts is None
        is_small = problem.is_toy or problem.rules.is_packing
        return problem.is_completion or unbounded or (is_small and asked.restarts is None)


def _settled_flat(settings: Settings, problem: Problem) -> Settings:
    constrained = problem.blocked or problem.covered or problem.central_hole or problem.presets
    plain = problem.rules.is_classic and not constrained and not problem.monomino_last
    strategy = "backtrack" if plain and problem.family in ("C4", "D2") else "refill"
    return settled(settings, problem, finding_weights(problem), strategy)


_SETTLERS: dict[str, Callable[[Settings, Problem], Settings]] = {  # by contact rule
    "blokus": _settled_flat,
    "stacking": lambda settings, problem: cubes.settled(settings, problem.rules),
    "none": lambda settings, problem: exhaustive.settled(settings),
}


def habits(knobs: Settings) -> list[str]:
    """The knobs that show in the games, in words."""
    words = (
        {"largest": "largest first", "shuffled": "shuffled order"}.get(knobs.piece_order or ""),
        knobs.placement_order and f"{knobs.placement_order} placements",
        knobs.balance_openers and "openers in rotation",
    )
    return [word for word in words if word]

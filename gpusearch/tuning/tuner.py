"""Tuning in three stages: search the weights, choose the budget, and check the gain."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np

from gpusearch.engines.processor import Processor
from gpusearch.errors import InputError
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import MAX_BUDGET, Settings
from gpusearch.runtime.status import Status
from gpusearch.tuning import scores
from gpusearch.tuning.evolution import Evolution
from gpusearch.tuning.scores import ENOUGH, Gain, Tally, predicted_rates
from gpusearch.tuning.space import Space
from gpusearch.tuning.trial import Trial
from gpusearch.tuning.visits import FURTHEST

_SPREAD = 1 / 12  # of a knob's range: for a weight, a factor of 1.4
_BUDGET_FACTORS = 4.0 ** np.arange(-5, 3)
_CHECKS = 10  # intervals, whose differences show the noise
_FRESH_SEEDS = 2**32, 2**63  # benchmarks and people use smaller ones


class Tuner:
    """Looks for better settings than the job's. `best` is the best so far, at any time."""

    def __init__(self, job: Job, held: Collection[str]) -> None:
        self._job, self._random = job, np.random.default_rng(job.seed)
        self._space = space = Space(job, held)
        self._stages: dict[Callable[[float], None], float] = {}  # with their shares of the time
        if space.names:
            self._evolution = Evolution(space.start, _SPREAD, space.floor, 1, self._random)
            self._stages[self._search] = 0.68
        if "budget" not in held:
            self._stages[self._choose_budget] = 0.12
        if not self._stages:
            raise InputError("Every knob is given, so there is nothing to tune. Leave some out.")
        self._stages[self._check] = 0.2
        self.best, self.generations = job.settings, 0
        self.gain: Gain | None = None
        self.rates: list[float] | None = None  # games a second in the check, before and after

    def run(
        self, processors: Sequence[Processor], seconds: float, show: Callable[[Status], None]
    ) -> None:
        """The time begins once the kernels are compiled. A late stage takes none from the next."""
        self._processors = processors
        self._trial([self.best])
        began = monotonic()

        def tick() -> None:
            spent = min(monotonic() - began, seconds)
            left, share = seconds - spent, spent / seconds
            show(Status(started=True, fraction=share, seconds_left=left, note=self._doing))

        self._tick = tick
        for stage, share in self._stages.items():
            stage(monotonic() + seconds * share / sum(self._stages.values()))

    def _search(self, until: float) -> None:
        space, evolution = self._space, self._evolution
        # More time buys both more generations and longer chains. A GPU's chains are no quicker.
        threads = sum(each.backend == "cpu" for each in self._processors) or 1
        planned = int(np.clip(3 * np.sqrt(max(until - monotonic(), 0) * threads), 1, 100))
        while not self.generations or monotonic() < until:
            self._doing = f"generation {self.generations + 1} of {planned}"
            end = monotonic() + (until - monotonic()) / max(planned - self.generations, 1)
            tally = self._trial(list(map(space.settings, evolution.ask()))).run(end, self._tick)
            evolution.tell(predicted_rates(tally))
            self.best, self.generations = space.settings(evolution.best), self.generations + 1

    def _choose_budget(self, until: float) -> None:
        self._doing, usual = "choosing the budget", self.best.budget or 1
        budgets = np.unique(np.clip(usual * _BUDGET_FACTORS, 1, MAX_BUDGET).round()).astype(int)
        trial = self._trial([replace(self.best, budget=budget) for budget in budgets.tolist()])
        budget = best_budget(budgets.tolist(), usual, trial.run(until, self._tick))
        self.best = replace(self.best, budget=budget)

    def _check(self, until: float) -> None:
        self._doing = "checking the gain on fresh seeds"
        trial = self._trial([self._job.settings, self.best])
        ends = np.linspace(monotonic(), until, _CHECKS + 1)[1:]
        tallies = [trial.run(end, self._tick) for end in ends]
        self.rates = (tallies[-1].counts[:, 0] / tallies[-1].seconds).tolist()
        self.gain = scores.gain(tallies)
        if self.gain.low <= 1 or self.gain.distance == FURTHEST:
            self.best = self._job.settings

    def _trial(self, members: list[Settings]) -> Trial:
        seeds = self._random.integers(*_FRESH_SEEDS, len(members)).tolist()
        pairs = zip(members, seeds, strict=True)
        return Trial([replace(self._job, settings=s, seed=n) for s, n in pairs], self._processors)


def best_budget(budgets: list[int], usual: int, tally: Tally) -> int:
    """Among rising budgets. Those that no restart used up ran the same search, and are pooled.

    Their least stands for them, since it frees a chain that gets stuck. Only games can show that
    less than the usual budget will do: each restart earns visits, and a short trial sees none of
    what a long one gains.
    """
    reached = int(max(np.flatnonzero(tally.spent), default=-1)) + 1
    budgets = budgets[: reached + 1]
    tally = Tally(*(np.add.reduceat(each, range(len(budgets))) for each in tally))
    best = int(predicted_rates(tally).argmax())
    is_unknown = tally.counts[best, 0] < ENOUGH
    return max(budgets[best], usual) if is_unknown else budgets[best]

"""Estimating a count: each restart gives one weighted game, and the mean weight is the count."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.engine import Engine
from gpusearch.engines.population.defaults import default_budget, is_full
from gpusearch.engines.population.engine import Population
from gpusearch.errors import InputError
from gpusearch.jobs.limits import COUNT_RESTARTS, COUNT_SECONDS
from gpusearch.jobs.ranges import Ranges
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.jobs.task import Task
from gpusearch.rules.problem import Problem
from gpusearch.runtime.status import Summary
from gpusearch.store.reader import open_run
from gpusearch.store.stored import StoredJob
from gpusearch.words import flag

# With fewer effective restarts, one heavy weight still to come would overturn any interval.
LEAST_EFFECTIVE = 25
_MISS = 0.025  # the chance that one end of an interval is wrong
_DIGITS = 10**4


@dataclass(frozen=True)
class Weighing(Task):
    """What the tasks of the population engine share."""

    family, games_are = "C1", "sampled"

    def settled(self, settings: Settings, problem: Problem) -> Settings:
        problem.rules.check_blokus(f"`gpusearch {self.command}`")
        for knob in settings.chosen().keys() - {"budget"}:
            raise InputError(f"The only knob of a {self.kind} is --budget. Leave out {flag(knob)}.")
        return Settings(budget=settings.budget or default_budget(problem))

    def engine(self, problem: Problem, settings: Settings) -> Engine:
        return Population(is_full(problem))

    def sampler(self, settings: Settings) -> str:
        return "annealing, with weights"

    def wants_proof(self, problem: Problem, asked: Stop, stop: Stop) -> bool:
        return True


@dataclass(frozen=True)
class Estimate(Weighing):
    kind = command = "count"

    def default_stop(self, problem: Problem) -> Stop:
        return Stop(COUNT_RESTARTS, None, COUNT_SECONDS)

    def result(self, summary: Summary, stored: StoredJob) -> dict[str, Any]:
        if summary.impossible:
            return {"count": 0}
        weights = WeightSums.of(stored, summary.file)
        middle, low, high = weights.estimate or (None, None, None)
        return {
            "log10": middle,
            "log10_low": low,
            "log10_high": high,
            "trusted": high is not None,
            "effective_restarts": round(weights.effective, 1),
        }


class LogCount(NamedTuple):
    """In powers of ten. Without a `high`, the restarts were too few to trust."""

    middle: float
    low: float
    high: float | None


@dataclass
class WeightSums:
    """Sums are kept as logarithms. A restart without a game weighs nothing."""

    restarts: int = 0
    games: int = 0
    log_total: float = -math.inf
    log_squares: float = -math.inf

    @classmethod
    def of(cls, stored: StoredJob, file: Path | str | None, whole: bool = False) -> "WeightSums":
        """A job's, with those of its other revisions in `file`, which estimate the same count.

        A number counts once, since two revisions may give it the same game. Unless `whole`,
        restarts past a gap in a job are left out: those that end early have died.
        """
        sums, seen, job = cls(), Ranges(), stored.job
        with open_run(file) if file else nullcontext() as run:
            held = run.jobs if run else ()
            for each in stored, *(s for s in held if replace(s.job, revision=job.revision) == job):
                first = next(iter(each.ranges), range(0))
                taken = (each.ranges if whole else Ranges.span(first.start, first.stop)) - seen
                sums.restarts, seen = sums.restarts + taken.size, seen | taken
                for block in each.game_blocks() if taken else ():
                    assert block.log_weights is not None
                    sums.add(block.log_weights[taken.holds(block.numbers)])
        return sums

    def add(self, logs: NDArray[np.float64]) -> None:
        self.games += len(logs)
        self.log_total = float(np.logaddexp.reduce(logs, initial=self.log_total))
        self.log_squares = float(np.logaddexp.reduce(2 * logs, initial=self.log_squares))

    @property
    def effective(self) -> float:
        """How many equal weights these are worth (Kish's effective sample size)."""
        return math.exp(2 * self.log_total - self.log_squares) if self.games else 0.0

    @property
    def estimate(self) -> LogCount | None:
        """The mean weight, with a 95% interval. None if no restart has found a game."""
        from scipy.special import stdtrit

        if not self.games:
            return None
        middle = (self.log_total - math.log(self.restarts)) / math.log(10)
        if self.effective < LEAST_EFFECTIVE:
            # Markov's inequality holds however heavy the tail is, but gives no upper end.
            return _rounded(middle, middle + math.log10(_MISS), None)
        variance = max(self.restarts / self.effective - 1, 0) / (self.restarts - 1)
        reach = stdtrit(self.effective - 1, 1 - _MISS) * math.sqrt(variance)
        # The error grows with the true count, so the interval reaches further up than down.
        return _rounded(middle, middle - math.log10(1 + reach), middle - math.log10(1 - reach))


def _rounded(middle: float, low: float, high: float | None) -> LogCount:
    """Outward, and past the error of the kernels' integer weights."""
    return LogCount(
        round(middle * _DIGITS) / _DIGITS,
        math.floor(low * _DIGITS - 0.01) / _DIGITS,
        None if high is None else math.ceil(high * _DIGITS + 0.01) / _DIGITS,
    )

"""Uniform samples: the weighted games of an estimate, evened out by rejection.

A game lighter than the floor is kept with the chance that brings its weight up to the floor. If
no weight rose above it, the games kept would be exactly uniform.
"""

import math
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from gpusearch.devices.hardware import Hardware
from gpusearch.engines.engine import Engine
from gpusearch.engines.population.arithmetic import NATS_PER_UNIT, POINT, log2, power
from gpusearch.engines.population.defaults import is_full
from gpusearch.engines.population.engine import Population
from gpusearch.jobs.job import MAX_RESTART, Job
from gpusearch.jobs.limits import DEFAULT_GAMES
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.rules.problem import Problem
from gpusearch.runtime.plan import Prefix
from gpusearch.runtime.status import Summary, Watcher
from gpusearch.store.stored import StoredJob
from gpusearch.tasks.estimate import Weighing, WeightSums

_TRIAL_STEPS = 5_000_000
_FEWEST_TRIALS, _MOST_TRIALS = 4, 2000
_EXCESS = 0.01  # the share of the trials' weight that may lie above the floor


@dataclass(frozen=True)
class Sample(Weighing):
    keep_all: Literal[True] | None = None
    floor: float | None = None  # a logarithm

    kind = command = "sample"

    def engine(self, problem: Problem, settings: Settings) -> Engine:
        return Population(is_full(problem), self.floor)

    def default_stop(self, problem: Problem) -> Stop:
        return Stop(games=DEFAULT_GAMES)

    def calibrated(self, job: Job, hardware: Hardware, watcher: Watcher) -> Job:
        """Sets the floor from trial restarts, whose numbers the sample itself never reaches."""
        from gpusearch.runtime.search import Search

        if self.keep_all:
            return job
        assert job.settings.budget
        trials = min(max(_TRIAL_STEPS // job.settings.budget, _FEWEST_TRIALS), _MOST_TRIALS)
        watcher.say(f"Weighing {trials:,} trial restarts first.")
        with closing(hardware.workers(job, lambda message: None)) as workers:
            search = Search(job, Prefix(MAX_RESTART // 2, trials), workers, watcher)
            found = [b.log_weights for b in search.batches() if b.log_weights is not None]
        logs = np.sort(np.concatenate(found))[::-1]
        if not len(logs):
            return job
        sums = np.cumsum([power(math.e, each) for each in logs - logs[0]])
        # Cutting off the k heaviest at one level removes just the excess if the level is this.
        levels = (sums - _EXCESS * sums[-1]) / np.arange(1, len(sums) + 1)
        below = (log2(int(levels.max() * 2**POINT)) - (POINT << POINT)) * NATS_PER_UNIT
        return replace(job, task=Sample(floor=round(float(logs[0] + below), 6)))

    def result(self, summary: Summary, stored: StoredJob) -> dict[str, Any]:
        """`excess` is the share of weight above the floor: the most harm in ignoring weights."""
        weights, excess = WeightSums.of(stored, summary.file, whole=True), None
        if self.floor is not None and weights.games:
            excess = max(1 - weights.games * math.exp(self.floor - weights.log_total), 0.0)
        quality = {"effective_games": round(weights.effective, 1), "excess": excess}
        return super().result(summary, stored) | quality

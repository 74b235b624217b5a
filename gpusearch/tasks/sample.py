"""Evening out a sample's weights, by rejection.

A game lighter than the floor is kept with the chance that brings its weight up to the floor. If
no weight rose above it, the games kept would be exactly uniform.
"""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np

from gpusearch.devices.hardware import Hardware
from gpusearch.jobs.job import MAX_RESTART, Job
from gpusearch.runtime.plan import Prefix
from gpusearch.runtime.search import Search
from gpusearch.runtime.status import Watcher
from gpusearch.tasks.estimate import Weights

_TRIAL_STEPS = 5_000_000
_FEWEST_TRIALS, _MOST_TRIALS = 4, 2000
_EXCESS = 0.01  # the share of the trials' weight that may lie above the floor


def with_floor(job: Job, hardware: Hardware, watcher: Watcher) -> Job:
    """Sets the floor from trial restarts, whose numbers the sample itself never reaches."""
    assert job.settings.budget
    trials = min(max(_TRIAL_STEPS // job.settings.budget, _FEWEST_TRIALS), _MOST_TRIALS)
    watcher.say(f"Weighing {trials:,} trial restarts first.")
    with closing(hardware.workers(job, lambda message: None)) as workers:
        search = Search(job, Prefix(MAX_RESTART // 2, trials), workers, watcher)
        found = [b.log_weights for b in search.batches() if b.log_weights is not None]
    logs = np.sort(np.concatenate(found))[::-1]
    if not len(logs):
        return job
    falling = np.exp(logs - logs[0])
    # Cutting off the k heaviest at one level removes just the excess if the level is this.
    levels = (falling.cumsum() - _EXCESS * falling.sum()) / np.arange(1, len(falling) + 1)
    return replace(job, extra={**job.extra, "floor": round(logs[0] + math.log(levels.max()), 6)})


def excess(job: Job, weights: Weights) -> float | None:
    """The share of weight above the floor, which bounds the harm of ignoring the weights."""
    if (floor := job.extra.get("floor")) is None or not weights.games:
        return None
    return max(1 - weights.games * math.exp(floor - weights.log_total), 0.0)

"""The knobs to search, as points of a unit cube. They follow from those of `Settings`."""

from collections.abc import Collection
from dataclasses import fields, replace

import numpy as np

from gpusearch.engines.local.defaults import DEPENDENT_KNOBS
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.tuning.evolution import Point

RANGES = {
    knob.name: among
    for knob in fields(Settings)
    if isinstance(among := knob.metadata["among"], range)
}
# A short trial cannot see that a search with little noise will repeat itself in a long run.
# Backtracking has nothing else random.
LEAST = {
    "refill": {"order_noise": 60, "placement_noise": 60},
    "backtrack": {"order_noise": 500, "placement_noise": 280},
}


class Space:
    """Each axis is log(value + offset), so that a weight can reach zero and leave it again."""

    def __init__(self, job: Job, held: Collection[str]) -> None:
        self._settings, problem = job.settings, job.problem
        # The budget has a trial of its own. Left free, `tries` falls to 1 and never backs up.
        held = {*held, "budget", "tries"}
        if not (problem.central_hole or problem.covered):
            held.add("stray_cost")
        for switch in held & DEPENDENT_KNOBS.keys():
            if not getattr(job.settings, switch):
                held.update(DEPENDENT_KNOBS[switch])
        values = {n: v for n, v in job.settings.chosen().items() if n in RANGES and n not in held}
        least = LEAST.get(str(job.settings.strategy), {})
        self.names = list(values)
        self._offsets = np.array([min(20, len(RANGES[name]) / 10) for name in values])
        self._low = np.log([RANGES[name][0] for name in values] + self._offsets)
        self._span = np.log([RANGES[name][-1] for name in values] + self._offsets) - self._low
        self.start = self._point(list(values.values()))
        self.floor = self._point([min(least.get(n, RANGES[n][0]), v) for n, v in values.items()])

    def settings(self, point: Point) -> Settings:
        values = np.rint(np.exp(self._low + self._span * point) - self._offsets).astype(int)
        return replace(self._settings, **dict(zip(self.names, values.tolist(), strict=True)))

    def _point(self, values: list[int]) -> Point:
        return np.asarray((np.log(values + self._offsets) - self._low) / self._span)

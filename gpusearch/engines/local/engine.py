"""The engine that improves one board, step by step, in each slot."""

from dataclasses import dataclass

import numpy as np

from gpusearch.engines.common.layout import layout_for
from gpusearch.engines.engine import Engine
from gpusearch.jobs.conditions import Filter
from gpusearch.jobs.goal import Goal
from gpusearch.jobs.job import Job

REVISIONS = {"backtrack": 1, "refill": 2, "walk": 1, "optimise": 1, "finish": 1}


@dataclass(frozen=True)
class Local(Engine):
    kernel: str
    origin: tuple[int, ...] | None = None  # a whole game to begin with, all of it free to move
    costs: tuple[tuple[str, int], ...] = ()  # measures that steer it, each with its unit's energy
    goal: Goal | None = None
    filters: tuple[Filter, ...] = ()  # it drops games that fail one, and reports each one's amount
    attempts_per_doubling: int | None = None  # a lead's budget doubles after this many restarts

    worker_class = "gpusearch.engines.local.worker:LocalWorker"

    @property
    def revision(self) -> int:
        return REVISIONS[self.kernel]

    @property
    def recorded(self) -> list[str]:
        """The measures that it reports for each restart."""
        return [self.goal.measure] if self.goal else [each.measure for each in self.filters]

    def steps_so_far(self, job: Job, checkpoint: bytes) -> int:
        record = layout_for(job.problem.rules).State
        (state,) = np.frombuffer(checkpoint.ljust(record.itemsize, b"\0"), record, count=1)
        return int(state["progress"]["steps"])

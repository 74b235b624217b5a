"""A job: everything but the restart's number that decides what a restart does."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gpusearch.jobs.leads import Leads
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.task import Task
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.problem import Problem
from gpusearch.rules.reach import check_hole
from gpusearch.rules.ruleset import unused_corners

if TYPE_CHECKING:
    from gpusearch.engines.engine import Engine
    from gpusearch.jobs.goal import Goal

MAX_SEED = 2**64 - 1
MAX_RESTART = 2**63 - 1


@dataclass(frozen=True)
class Job:
    """Restarts of one job are comparable, and two with the same number are the same."""

    task: Task
    problem: Problem
    settings: Settings
    seed: int
    revision: int = 1  # of the engine that ran it

    @classmethod
    def new(cls, task: Task, problem: Problem, settings: Settings, seed: int) -> Job:
        """A job of today's revision, with every knob settled."""
        if not task.is_exhaustive:
            check_hole(problem)
        settings = task.settled(settings, problem)
        return cls(task, problem, settings, seed, task.engine(problem, settings).revision)

    def renewed(self) -> Job:
        """This job under today's revision. It keeps its knobs, and new ones get their defaults."""
        settings = self.settings
        if self.problem.central_hole and settings.strategy == "refill":
            # Under weights that were made without it, a front never comes to release the middle.
            settings = replace(settings, front_cost=settings.front_cost or 0)
        return Job.new(self.task, self.problem, settings, self.seed)

    @cached_property
    def engine(self) -> Engine:
        return self.task.engine(self.problem, self.settings)

    @cached_property
    def leads(self) -> Leads:
        return self.task.leads(self.problem, self.settings)

    @cached_property
    def recorded(self) -> tuple[str, ...]:
        return self.task.recorded(self.problem)

    @cached_property
    def goal(self) -> Goal | None:
        return self.task.goal(self.problem)

    @property
    def shown_seed(self) -> int | None:
        """None if its task draws no random numbers."""
        return self.seed if self.task.has_seed else None

    @property
    def is_current(self) -> bool:
        """Whether today's engine would give its restarts the same results."""
        return self.revision == self.engine.revision

    @property
    def spared(self) -> frozenset[Square]:
        """The corners that the settings keep empty, though the problem does not."""
        sparing = self.settings.spare_corners == "empty"
        return unused_corners(self.problem.rules) if sparing else frozenset()

    @cached_property
    def key(self) -> str:
        text = json.dumps(self.to_json(), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.task.kind,
            "problem": self.problem.to_json(),
            "settings": self.settings.chosen(),
            "seed": self.seed,
            "extra": self.task.to_json(),
            "revision": self.revision,
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Job:
        problem, settings = Problem.from_json(record["problem"]), Settings(**record["settings"])
        task = Task.from_json(record["kind"], record["extra"])
        return cls(task, problem, settings, record["seed"], record["revision"])

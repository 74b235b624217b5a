"""A job: everything but the restart's number that decides what a restart does."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gpusearch.engines.local.defaults import check_hole, settled, weighing_budget
from gpusearch.jobs.settings import Settings
from gpusearch.rules.board import Square
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import unused_corners

# Raise this whenever a change to the search changes what a seed finds.
REVISION = 1
MAX_SEED = 2**64 - 1
MAX_RESTART = 2**63 - 1
WEIGHED_KINDS = ("count", "sample")  # their one knob is the budget


@dataclass(frozen=True)
class Job:
    """Restarts of one job are comparable, and two with the same number are the same.

    | kind | A restart | `extra` |
    |---|---|---|
    | search | looks for a game, from an empty board or the presets | |
    | sweep | does so for one cell: see `leads` | `openers`: how many pieces a cell pins |
    | walk | wanders from a game through games | `origin`: its placements; `minimise_symmetry` |
    | count | anneals a population, and gives one game whose weight estimates the count | |
    | sample | does too | `keep_all`, or `floor`: the log weight below which a game is kept by lot |
    """

    kind: str
    problem: Problem
    settings: Settings
    seed: int
    extra: dict[str, Any] = field(default_factory=dict, hash=False)  # plain JSON
    revision: int = REVISION

    @classmethod
    def new(cls, kind: str, problem: Problem, settings: Settings, seed: int, **extra: Any) -> "Job":
        """A job of today's revision, with every knob settled."""
        check_hole(problem)
        if kind in WEIGHED_KINDS:
            problem.rules.check_flat(f"`gpusearch {kind}`")
            budget = settings.budget or weighing_budget(problem)
            return cls(kind, problem, Settings(budget=budget), seed, extra)
        minimising = extra.get("minimise_symmetry", False)
        return cls(kind, problem, settled(settings, problem, kind, minimising), seed, extra)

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
            "kind": self.kind,
            "problem": self.problem.to_json(),
            "settings": self.settings.chosen(),
            "seed": self.seed,
            "extra": self.extra,
            "revision": self.revision,
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Job":
        problem, settings = Problem.from_json(record["problem"]), Settings(**record["settings"])
        return cls(
            record["kind"], problem, settings, record["seed"], record["extra"], record["revision"]
        )

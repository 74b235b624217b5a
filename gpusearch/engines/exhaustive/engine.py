"""The exhaustive engine, in its two uses."""

import json
from dataclasses import dataclass

from gpusearch.engines.engine import Engine
from gpusearch.errors import InputError
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.ruleset import Ruleset
from gpusearch.words import flag

_PACKING_BUDGET = 100_000


@dataclass(frozen=True)
class Exhaustive(Engine):
    """A restart is a numbered subtree, or if `shuffled` the whole tree in an order of its own."""

    keep: int  # the most solutions that a restart stores
    shuffled: bool = False

    kernel, revision, is_serial = "exhaust", 1, False
    worker_class = "gpusearch.engines.exhaustive.worker:TreeWorker"

    def tables_type(self, rules: Ruleset) -> None:
        return None

    def steps_so_far(self, job: Job, checkpoint: bytes) -> int:
        return int(json.loads(checkpoint)["steps"])


def settled(settings: Settings) -> Settings:
    """For a search among packings. Raises InputError for any knob but the budget."""
    for knob, value in settings.chosen().items():
        if knob != "budget" and value != "auto":
            raise InputError(f"The only knob of a packing is --budget. Leave out {flag(knob)}.")
    return Settings(budget=settings.budget or _PACKING_BUDGET)

"""The engine that improves one board, step by step, in each slot."""

from dataclasses import dataclass

from gpusearch.engines.engine import Engine
from gpusearch.engines.processor import Processor
from gpusearch.engines.worker import Worker
from gpusearch.jobs.job import Job

REVISIONS = {"backtrack": 1, "refill": 1, "walk": 1}


@dataclass(frozen=True)
class Local(Engine):
    kernel: str
    origin: tuple[int, ...] | None = None  # a whole game to begin with, all of it free to move
    minimise_symmetry: bool = False
    attempts_per_doubling: int | None = None  # a lead's budget doubles after this many restarts

    @property
    def revision(self) -> int:
        return REVISIONS[self.kernel]

    def worker(
        self,
        job: Job,
        processor: Processor,
        traced: range = range(0),
        allowance: int | None = None,
    ) -> Worker:
        from gpusearch.engines.local.worker import SlotWorker

        return SlotWorker(job, processor, traced, allowance)

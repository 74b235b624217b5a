"""The engine that grows a weighted population of boards, a piece at a time."""

from dataclasses import dataclass

from gpusearch.engines.engine import Engine
from gpusearch.engines.processor import Processor
from gpusearch.engines.worker import Worker
from gpusearch.jobs.job import Job


@dataclass(frozen=True)
class Population(Engine):
    floor: float | None = None  # the log weight below which a game is kept by lot

    kernel, revision, is_serial = "anneal", 1, False

    def worker(
        self,
        job: Job,
        processor: Processor,
        traced: range = range(0),
        allowance: int | None = None,
    ) -> Worker:
        from gpusearch.engines.population.worker import PopulationWorker

        return PopulationWorker(job, processor, self.floor)

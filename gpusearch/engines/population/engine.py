"""The engine that grows a weighted population of boards, a piece at a time."""

from dataclasses import dataclass

from gpusearch.engines.engine import Engine


@dataclass(frozen=True)
class Population(Engine):
    floor: float | None = None  # the log weight below which a game is kept only by chance

    kernel, revision, is_serial = "smc_stage", 2, False
    worker_class = "gpusearch.engines.population.worker:PopulationWorker"

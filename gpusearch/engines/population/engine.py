"""The engine that grows a weighted population of boards, a piece at a time."""

from dataclasses import dataclass

from gpusearch.engines.engine import Engine


@dataclass(frozen=True)
class Population(Engine):
    looks_ahead: bool  # as it does on a full board
    floor: float | None = None  # the log weight below which a game is kept only by chance

    kernel, is_serial = "smc_stage", False
    worker_class = "gpusearch.engines.population.worker:PopulationWorker"

    @property
    def revision(self) -> int:
        return 3 if self.looks_ahead else 2

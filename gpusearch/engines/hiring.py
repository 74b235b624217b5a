"""Which worker runs which kind of job."""

from gpusearch.engines.local.worker import SlotWorker
from gpusearch.engines.population.worker import PopulationWorker
from gpusearch.engines.processor import Processor
from gpusearch.engines.worker import Worker
from gpusearch.jobs.job import WEIGHED_KINDS, Job


def new_worker(
    job: Job, processor: Processor, traced: range = range(0), allowance: int | None = None
) -> Worker:
    """`traced` and `allowance` are as for `SlotWorker`, and mean nothing to a count or a sample."""
    if job.problem.rules.is_3d:
        from gpusearch.engines.cubes.worker import CubeWorker

        return CubeWorker(job, traced)
    if job.kind in WEIGHED_KINDS:
        return PopulationWorker(job, processor)
    return SlotWorker(job, processor, traced, allowance)

"""Which worker runs which kind of job."""

from gpusearch.backends.annealer import Annealer
from gpusearch.backends.processor import Processor
from gpusearch.backends.slots import SlotWorker
from gpusearch.backends.worker import Worker
from gpusearch.jobs.job import WEIGHED_KINDS, Job


def new_worker(
    job: Job, processor: Processor, traced: range = range(0), allowance: int | None = None
) -> Worker:
    """`traced` and `allowance` are as for `SlotWorker`, and mean nothing to a count or a sample."""
    if job.problem.rules.is_3d:
        from gpusearch.backends.cubes.worker import CubeWorker

        return CubeWorker(job, traced)
    if job.kind in WEIGHED_KINDS:
        return Annealer(job, processor)
    return SlotWorker(job, processor, traced, allowance)

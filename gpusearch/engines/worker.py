"""What the scheduler asks of a CPU thread, a GPU or a remote machine."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.batch import Batch, Shipment
from gpusearch.jobs.ranges import Ranges


class Worker(Protocol):
    """Runs the restarts of one job. One thread at a time may call it."""

    @property
    def capacity(self) -> int:
        """How many more restarts it needs to stay busy through the next `advance`."""

    @property
    def busy(self) -> bool:
        """Whether any restart that it was given is unfinished."""

    def give(self, numbers: NDArray[np.uint64]) -> None:
        """Queue restarts. They begin in the order given."""

    def advance(self) -> Batch:
        """Work for up to a tenth of a second or so, and return the restarts that ended."""

    def checkpoint(self) -> dict[int, bytes]:
        """The state of each restart in flight, by number. Any worker of the job can restore it."""

    def restore(self, states: dict[int, bytes]) -> None:
        """Queue restarts that go on from a checkpoint, ahead of any others."""


@runtime_checkable
class SlottedWorker(Worker, Protocol):
    """A local worker that runs a restart in each slot. The more slots, the slower each."""

    slots: int

    def launch(self) -> Shipment:
        """As `advance`, but the next launch need not wait for the results to reach the host."""

    def release(self, numbers: Ranges) -> dict[int, bytes]:
        """Gives up those of these restarts that it has, with their states: empty if not begun."""

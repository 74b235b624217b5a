"""The client's side of a Dask cluster: a `Worker` for each remote processor, as they come."""

import asyncio
import logging
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.devices.cluster import remote
from gpusearch.engines.worker import Worker
from gpusearch.errors import GpusearchError, InputError
from gpusearch.jobs.batch import Batch
from gpusearch.jobs.job import Job

CONNECT_SECONDS = 5
_POLL_SECONDS = 0.5


class Cluster:
    """The `Workers` of a Dask scheduler."""

    def __init__(
        self,
        address: str,
        backend: str = "auto",
        threads: int | None = None,
        devices: Sequence[int] | None = None,
    ) -> None:
        self.label = f"the Dask cluster at {address}"
        self._client = _connect(address)
        self._options = backend, threads, devices
        self._members: dict[str, int] = self._client.nthreads()  # threads, by address
        # An adaptive cluster starts a worker only for a task that waits, and our others each name
        # a worker. Dask runs this one again whenever the worker that holds its result is lost.
        self._demand = self._client.submit(int, pure=False)
        self._surveys: dict[str, tuple[Any, Any]] = {}
        self._started: set[str] = set()
        self._backends: set[str] = set()
        self._closed = threading.Event()
        self._lost = False
        threading.Thread(target=self._poll_members, daemon=True).start()

    @property
    def backend(self) -> str:
        return "+".join(sorted(self._backends)) or "cluster"

    @property
    def expecting(self) -> bool:
        """False once every present member has had its chance. An empty cluster may yet grow."""
        return self.empty or not self._started.issuperset(self._members)

    @property
    def empty(self) -> bool:
        return not self._members

    def is_compiled(self, job: Job) -> bool:
        return True  # nothing compiles here

    def arrivals(self, job: Job, traced: range) -> list[tuple[str, Callable[[], Worker]]]:
        if self._lost:
            raise GpusearchError(f"The connection to {self.label} was lost.")
        members = self._members
        self._started.intersection_update(members)
        self._surveys = {name: tasks for name, tasks in self._surveys.items() if name in members}
        found: list[tuple[str, Callable[[], Worker]]] = []
        for address in members.keys() - self._started:
            opened, description = self._surveys.get(address) or self._survey(
                address, members[address], job
            )
            if description.done():
                self._started.add(address)
                found += [
                    (f"The Dask worker {address}", partial(make, job, traced))
                    for make in self._makers(address, opened, description)
                ]
        return found

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):  # a scheduler that is gone cannot be told
            self._client.close(timeout=1)

    def submit(self, address: str, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return self._client.submit(function, *args, workers=[address], pure=False)
        except Exception as error:
            raise GpusearchError(f"The connection to {self.label} was lost.") from error

    def result(self, address: str, future: Any) -> Any:
        """Wait for a task. Dask would wait for ever for a worker that has left."""

        async def fetch() -> Any:
            return await self._client.gather(future, asynchronous=True)

        try:
            # One download: `future.result(timeout)` would begin it anew after each timeout.
            download = asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
            while address in self._members and not self._closed.is_set():
                if wait([download], _POLL_SECONDS).done:
                    return download.result()
        except GpusearchError:
            raise
        except (Exception, CancelledError) as error:
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
            if isinstance(error, ImportError) or "deserialization" in cause:
                cause = "The scheduler and each worker need this gpusearch installed"
            elif "scheduler-connection-lost" in cause:
                cause = f"The connection to {self.label} was lost"
            raise GpusearchError(f"{cause.rstrip('.')}.") from error
        future.release()  # this ends the download; cancelling it could end another worker's too
        raise GpusearchError("It has left the cluster.")

    def _survey(self, address: str, dask_threads: int, job: Job) -> tuple[Any, Any]:
        backend, threads, devices = self._options
        threads = min(threads or dask_threads, dask_threads)
        opened = self.submit(
            address, partial(remote.survey, job.to_json(), backend, threads, devices)
        )
        self._surveys[address] = opened, self.submit(address, remote.describe, opened)
        return self._surveys[address]

    def _makers(self, address: str, opened: Any, description: Any) -> list[Callable[..., Worker]]:
        try:
            processors = self.result(address, description)
        except GpusearchError as error:
            return [partial(_refuse, error)]
        self._backends.update(backend for backend, _ in processors)
        return [partial(RemoteWorker, self, address, opened, n) for n in range(len(processors))]

    def _poll_members(self) -> None:
        heard = time.monotonic()
        while not self._closed.wait(_POLL_SECONDS):
            try:
                self._members = self._client.nthreads()
                heard = time.monotonic()
            except Exception:
                if time.monotonic() > heard + CONNECT_SECONDS:
                    self._members, self._lost = {}, True
                    return


class RemoteWorker:
    """Gathers what it is given, and sends it with the next call."""

    def __init__(
        self, cluster: Cluster, address: str, opened: Any, index: int, job: Job, traced: range
    ) -> None:
        self._cluster, self._address = cluster, address
        opening = partial(remote.open_resident, index=index, job=job.to_json(), traced=traced)
        self._resident = cluster.submit(address, opening, opened)
        self._numbers: NDArray[np.uint64] = np.empty(0, np.uint64)
        self._states: dict[int, bytes] = {}
        self._calls = 0
        self.busy = False
        self.capacity: int = self._call(remote.capacity)

    def give(self, numbers: NDArray[np.uint64]) -> None:
        self._numbers = np.concatenate([self._numbers, numbers])
        self.busy |= len(numbers) > 0

    def restore(self, states: dict[int, bytes]) -> None:
        self._states |= states
        self.busy |= len(states) > 0

    def advance(self) -> Batch:
        report: remote.Report = self._call(
            remote.advance, calls=self._calls, numbers=self._numbers, states=self._states
        )
        self._numbers, self._states, self._calls = self._numbers[:0], {}, self._calls + 1
        self.capacity, self.busy = report.capacity, report.busy
        return report.batch

    def checkpoint(self) -> dict[int, bytes]:
        states: dict[int, bytes] = self._call(remote.checkpoint, calls=self._calls)
        return states | self._states

    def _call(self, function: Callable[..., Any], **arguments: Any) -> Any:
        # Bound like this, the arguments are opaque to Dask, which would look for tasks in them.
        task = self._cluster.submit(self._address, partial(function, **arguments), self._resident)
        return self._cluster.result(self._address, task)


def _refuse(error: GpusearchError, job: Job, traced: range) -> Worker:
    raise error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    try:
        if (
            not address.startswith("inproc://")
            and not 0 < get_address_host_port(address)[1] < 2**16
        ):
            raise ValueError(address)
    except (ValueError, NotImplementedError, ImportError):
        raise InputError(
            f"{address[:60]!r} is no scheduler's address. Give one such as tcp://HOST:8786."
        ) from None
    # What matters of Dask's complaints reaches the user as one sentence.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TimeoutError, RuntimeError, TypeError) as error:
        raise GpusearchError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or check "
            "the address."
        ) from error

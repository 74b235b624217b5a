"""The worker for both backends: it keeps a processor's slots full, a bounded launch at a time."""

import time

import numpy as np
from numpy.typing import NDArray

from gpusearch.backends import layout as k
from gpusearch.backends.geometry import Geometry
from gpusearch.backends.processor import Processor
from gpusearch.backends.tables import job_tables, lead_slots
from gpusearch.errors import GpusearchError
from gpusearch.jobs.batch import ROW, Batch, Best
from gpusearch.jobs.job import WEIGHED_KINDS, Job

_LAUNCH_SECONDS = 0.05
_FIRST_ALLOWANCE = 256  # steps for each slot
_QUEUE_PER_SLOT, _SHORTEST_QUEUE = 64, 2**14


def kernel_name(job: Job) -> str:
    if job.kind in WEIGHED_KINDS:
        return "anneal"
    return "walk" if job.kind == "walk" else str(job.settings.strategy)


class SlotWorker:
    """A `Worker` on any `Processor`. Restarts numbered in `traced` come with their depth traces.

    A launch lasts about a twentieth of a second unless `allowance` fixes its steps for each slot.
    """

    def __init__(
        self, job: Job, processor: Processor, traced: range = range(0), allowance: int | None = None
    ) -> None:
        self._job, self._traced = job, traced
        self._layout = k.layout(job.problem.rules.board.lattice)
        tables = job_tables(job, traced)
        self._kernel = processor.kernel(kernel_name(job), job.problem.rules, tables[0])
        self._trace_steps = int(tables[0]["trace_steps"])
        self._slots = min(self._kernel.slots, 2**k.SLOT_BITS)
        while True:
            try:
                self._allocate(processor, tables)
                break
            except MemoryError as error:
                if self._slots == 1:
                    raise GpusearchError(
                        f"{processor.label} is out of memory. Close what else is using it, or "
                        "keep fewer --traces."
                    ) from error
                self._slots //= 2
        self._paced, self._allowance = allowance is None, allowance or _FIRST_ALLOWANCE
        self._waiting = np.empty(0, np.uint64)
        self._suspended: dict[int, bytes] = {}
        self._untraced: set[int] = set()  # restored without the start of their trace
        self._in_flight = self._pace = self._record = 0
        self._launch(0, 0)  # compiles, and leaves the slots as they are

    @property
    def appetite(self) -> int:
        wanted = min(self._slots + 2 * self._pace, self._capacity)
        return max(wanted - len(self._waiting) - len(self._suspended) - self._in_flight, 0)

    @property
    def busy(self) -> bool:
        return bool(self._in_flight or len(self._waiting) or self._suspended)

    def give(self, numbers: NDArray[np.uint64]) -> None:
        self._waiting = np.concatenate([self._waiting, np.asarray(numbers, np.uint64)])

    def advance(self) -> Batch:
        self._wake()
        queue = self._waiting[: 0 if self._suspended else self._capacity]
        self._queue.write(queue)
        began = time.perf_counter()
        control = self._launch(self._allowance, len(queue))
        seconds = time.perf_counter() - began

        claimed = min(int(control["claimed"]), len(queue))
        self._waiting = self._waiting[claimed:]
        self._in_flight += claimed - int(control["results"])
        self._adapt(seconds, int(control["results"]))
        return self._batch(control)

    def checkpoint(self) -> dict[int, bytes]:
        saved = dict(self._suspended)
        for state in self._states.read() if self._in_flight else ():
            if state["progress"]["active"]:
                trace = self._trace(int(state["number"]), int(state["progress"]["steps"]))
                kept = trace.tobytes() if state["progress"]["trace"] != k.UNTRACED else b""
                saved[int(state["number"])] = state.tobytes() + kept
        return saved

    def restore(self, states: dict[int, bytes]) -> None:
        self._suspended |= states

    def _allocate(self, processor: Processor, tables: NDArray[np.void]) -> None:
        self._capacity = max(_QUEUE_PER_SLOT * self._slots, _SHORTEST_QUEUE)
        results = self._capacity + self._slots
        self._buffers = tuple(
            processor.buffer(array)
            for array in (
                tables,
                lead_slots(self._job, tables[0]),
                np.zeros(1, self._layout.Control),
                np.zeros(self._slots, self._layout.State),
                np.zeros(self._capacity, np.uint64),
                np.zeros(results, self._layout.Result),
                np.zeros(results * len(self._job.problem.turns), np.uint16),
                np.zeros(len(self._traced) * self._trace_steps + 1, np.uint8),
            )
        )
        self._control, self._states, self._queue, self._results, self._games, self._traces = (
            self._buffers[2:]
        )

    def _launch(self, allowance: int, queued: int) -> np.void:
        control = np.zeros(1, self._layout.Control)
        control["allowance"], control["queued"] = allowance, queued
        self._control.write(control)
        self._kernel.launch(self._slots, *self._buffers)
        after: np.void = self._control.read()[0]
        return after

    def _adapt(self, seconds: float, finished: int) -> None:
        """Steer the next launch toward its length, and the queue toward lasting that long."""
        growth = min(_LAUNCH_SECONDS / max(seconds, 1e-6), 8)
        self._pace = round(finished * max(growth, 1))
        # A launch that ran out of restarts says nothing about how long its allowance would last.
        if self._paced and (self._in_flight or len(self._waiting) or growth < 1):
            self._allowance = min(max(round(self._allowance * growth), 1), 2**24)

    def _wake(self) -> None:
        """Move restored restarts into the slots that are free."""
        if not self._suspended or self._in_flight == self._slots:
            return
        size = self._layout.State.itemsize
        idle = np.flatnonzero(self._states.read()["progress"]["active"] == 0).tolist()
        for slot, number in zip(idle, sorted(self._suspended), strict=False):
            saved = self._suspended.pop(number)
            state = np.frombuffer(saved[:size], self._layout.State).copy()
            trace = np.frombuffer(saved[size:], np.uint8)[: self._trace_steps]
            whole = len(trace) == min(state["progress"]["steps"][0], self._trace_steps)
            state["progress"]["trace"] = k.UNTRACED
            if number in self._traced and whole:
                state["progress"]["trace"] = self._traced.index(number)
                self._traces.write(trace, self._traced.index(number) * self._trace_steps)
            elif number in self._traced:
                self._untraced.add(number)
            self._states.write(state, slot)
            self._in_flight += 1

    def _trace(self, number: int, steps: int) -> NDArray[np.uint8]:
        if number not in self._traced:
            return np.empty(0, np.uint8)
        first = self._traced.index(number) * self._trace_steps
        return self._traces.read(min(steps, self._trace_steps), first)

    def _batch(self, control: np.void) -> Batch:
        results = self._results.read(int(control["results"]))
        rows = np.zeros(len(results), ROW)
        for field in ROW.names or ():
            rows[field] = results[field]
        moves = len(self._job.problem.turns)
        games = self._games.read(int(control["games"]) * moves).reshape(-1, moves)
        numbers = results["number"]
        traced = results[(numbers >= self._traced.start) & (numbers < self._traced.stop)]
        traces = {
            number: self._trace(number, steps)
            for number, steps in traced[["number", "steps"]].tolist()
            if number not in self._untraced
        }
        games = games[results["game"][results["outcome"] == k.SOLVED]]
        best = self._best(int(control["record"]))
        return Batch(rows, games, traces, best=best, work=int(control["spent"]))

    def _best(self, record: int) -> Best | None:
        merit, slot = divmod(record, 2**k.SLOT_BITS)
        if merit <= self._record:
            return None
        self._record = merit
        problem = self._job.problem
        geometry, table = Geometry(problem.rules), problem.rules.placements
        moves = self._states.read(1, slot)[0]["record_moves"]
        placed = [
            (image.colours[colour], int(table.images(image.symmetry)[geometry.placement(move)]))
            for free, colour in enumerate(problem.free_colours)
            for move in moves[free, : len(problem.rules.hand)]
            if move < k.BOXED
            for image in problem.images
        ]
        return Best(merit, tuple(c for c, _ in placed), tuple(n for _, n in placed))

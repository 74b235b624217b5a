"""A cohort: several settings of one search that share launches, so that together they fill a GPU.

Each member has its own slots, tables, queue and results, and runs the ordinary kernel on those. So
its restarts are exactly those of its job alone.
"""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.common.launch import CONTROL, RESULT
from gpusearch.engines.common.outbox import as_batch
from gpusearch.engines.local.tables import job_tables, lead_entries
from gpusearch.engines.processor import Processor
from gpusearch.jobs.batch import Batch
from gpusearch.jobs.job import Job

_QUEUE_PER_SLOT, _SHORTEST_QUEUE = 16, 256
_EMPTY_MERIT, _PIECE_MERIT = 2048, 4  # as `near_miss` counts


class Nearest(NamedTuple):
    """For each slot, the position of one launch that came nearest to a game."""

    member: NDArray[np.int64]
    restart: NDArray[np.uint64]  # the last that the slot began
    moves: NDArray[np.int32]  # by slot and piece
    distance: NDArray[np.int64]  # pieces in hand and flaws, less images; -1 if nothing moved


def cohort(kernel: Callable[..., None], shares: Any, ticks: Any, *buffers: Any) -> None:
    """The CPU's launch: the members take turns, and ticks are this thread's nanoseconds."""
    all_tables, leads, controls, states, queue, results, games, values, traces = buffers
    rows, moves = int(shares[1]), int(all_tables[0]["game_moves"])
    states["progress"]["record"] = 0
    for member in range(len(all_tables)):
        row = member * rows
        own = all_tables[member:], leads, controls[member:], states[member:], queue[row:]
        outbox = results[row:], games[row * moves :], values, traces
        began = time.thread_time_ns()
        kernel(*own, *outbox)
        ticks[member] = time.thread_time_ns() - began


class Cohort:
    """Runs each job's restarts from number `first` on. The jobs differ in seed and in weights."""

    def __init__(self, jobs: Sequence[Job], processor: Processor, first: int = 0) -> None:
        self._problem, self._is_cpu = jobs[0].problem, processor.backend == "cpu"
        rules, count = self._problem.rules, len(jobs)
        self._encoding = Encoding(rules)
        tables = np.zeros(count, k.layout_for(rules).Tables)
        for member, job in enumerate(jobs):
            tables[member : member + 1].view(np.uint8)[:] = _tables(job).view(np.uint8)
        self._kernel = processor.cohort_kernel(jobs[0].engine.kernel, rules, _fullest(tables))
        self.slots = max(self._kernel.slots // count, 1)  # of each member
        self._queued = max(_QUEUE_PER_SLOT * self.slots, _SHORTEST_QUEUE)
        self._rows = self._queued + self.slots
        self._next = np.full(count, first, np.uint64)
        arrays: dict[str, NDArray[Any]] = {
            "shares": np.array([self.slots, self._rows], np.uint32),
            "ticks": np.zeros(count * self.slots, np.uint64),
            "tables": tables,
            "leads": lead_entries(jobs[0], tables[0]),
            "controls": np.zeros(count, CONTROL),
            "states": np.zeros(count * self.slots, k.layout_for(rules).State),
            "queue": np.zeros(count * self._rows, np.uint64),
            "results": np.zeros(count * self._rows, RESULT),
            "games": np.zeros(
                count * self._rows * len(self._problem.turns), self._encoding.sizes.code
            ),
            "values": np.zeros(1, np.int32),
            "traces": np.zeros(1, np.uint8),
        }
        self._buffers = {name: processor.buffer(array) for name, array in arrays.items()}
        self.advance(0)  # compiles, and leaves the slots as they are

    def advance(self, allowances: Any) -> tuple[list[Batch], NDArray[np.float64]]:
        """Gives each member's slots so many steps. Returns its batch, and the seconds that it cost.

        A GPU's seconds are shared out by its clock, and a thread's leave out other programs.
        """
        buffers, controls = self._buffers, np.zeros(len(self._next), CONTROL)
        controls["allowance"], controls["queued"] = allowances, self._queued
        buffers["controls"].write(controls)
        buffers["queue"].write(
            (self._next[:, None] + np.arange(self._rows, dtype=np.uint64)).ravel()
        )
        began = time.perf_counter()
        self._kernel.launch(len(controls) * self.slots, *buffers.values())
        seconds = time.perf_counter() - began
        controls = buffers["controls"].read()
        self._next += np.minimum(controls["claimed"], self._queued)
        ticks = buffers["ticks"].read().reshape(len(controls), -1).sum(axis=1)
        tick = 1e-9 if self._is_cpu else seconds / max(ticks.sum(), 1)
        return [self._batch(*each) for each in enumerate(controls)], ticks * tick

    def nearest(self) -> Nearest:
        """Those of the last launch."""
        states, images = self._buffers["states"], len(self._problem.images)
        merit = states.read_field("progress", "record").astype(np.int64)
        moves = states.read_field("record_moves").reshape(len(merit), -1)
        in_hand = np.count_nonzero(moves == k.HELD, axis=1)
        pieces = len(self._problem.turns) - in_hand * images
        flaws = _EMPTY_MERIT + _PIECE_MERIT * pieces - merit
        distance = np.where(merit > 0, in_hand + -(-flaws // images), -1)
        members = np.arange(len(merit)) // self.slots
        return Nearest(members, states.read_field("number"), moves, distance)

    def _batch(self, member: int, control: np.void) -> Batch:
        row, moves = member * self._rows, len(self._problem.turns)
        results = self._buffers["results"].read(int(control["results"]), row)
        codes = self._buffers["games"].read(int(control["games"]) * moves, row * moves)
        games = self._encoding.decoded(codes.reshape(-1, moves))
        return as_batch(results, games, {}, int(control["spent"]))


def _fullest(tables: NDArray[np.void]) -> Any:
    """A GPU's kernel has only those parts that the tables which it is built for ask for."""
    (fullest,) = tables[:1].copy()
    for weights, term in ("weights", "pinhole"), ("first_weights", "contested"):
        fullest[weights][term] = tables[weights][term].max()
    for name in "borrowing", "small_lifts", "last_level":
        fullest[name] = tables[name].max()
    return fullest


@lru_cache(maxsize=16)
def _tables(job: Job) -> NDArray[np.void]:
    """Every processor of a trial asks for the same."""
    return job_tables(job, range(0))

"""The `Worker` for Blokus 3D: one CPU thread, one restart at a time."""

import time
from collections import deque

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.cubes.stack import SOLVED, UNFINISHED, stack
from gpusearch.engines.cubes.tables import STATE, cube_tables
from gpusearch.engines.pacing import LAUNCH_SECONDS
from gpusearch.jobs.batch import MAX_TRACE_STEPS, ROW, Batch, Best
from gpusearch.jobs.job import Job

_NO_TRACE = np.zeros(0, np.uint8)


class CubeWorker:
    """Restarts numbered in `traced` come with their depth traces, unless they were restored.

    `allowance` bounds the steps of a compiled call. It changes no result.
    """

    def __init__(
        self, job: Job, cpu: object = None, traced: range = range(0), allowance: int | None = None
    ) -> None:
        self._tables, self._allowance = cube_tables(job), allowance or 1000
        self._traced = traced
        self._traces: dict[int, NDArray[np.uint8]] = {}
        self._turns = tuple(job.problem.turns.tolist())
        self._waiting: deque[int] = deque()
        self._begun: deque[NDArray[np.void]] = deque()
        self._record = self._pace = 0
        stack(self._tables, np.zeros(1, STATE), _NO_TRACE, 0)  # compiles

    @property
    def capacity(self) -> int:
        return max(2 + 2 * self._pace - len(self._waiting) - len(self._begun), 0)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._begun)

    def give(self, numbers: NDArray[np.uint64]) -> None:
        self._waiting.extend(numbers.tolist())

    def advance(self, seconds: float = LAUNCH_SECONDS) -> Batch:
        rows, games, traces, best, work = [], [], {}, None, 0
        deadline = time.perf_counter() + seconds
        while self.busy:
            if not self._begun:
                self._begin(self._waiting.popleft())
            state = self._begun[0][0]
            number = int(state["number"])
            trace = self._traces.get(number, _NO_TRACE)
            work -= int(state["steps"])
            outcome = stack(self._tables, self._begun[0], trace, self._allowance)
            work += int(state["steps"])
            if (deepest := int(state["deepest"])) > self._record:
                self._record, placements = deepest, state["deepest_game"][:deepest]
                best = Best(deepest, self._turns[:deepest], tuple(placements.tolist()))
            if outcome != UNFINISHED:
                self._begun.popleft()
                rows.append((number, state["steps"], deepest, outcome))
                if number in self._traces:
                    traces[number] = self._traces.pop(number)[: state["steps"]].copy()
            if outcome == SOLVED:
                games.append(state["game"][: len(self._turns)])
            if time.perf_counter() >= deadline:
                break
        self._pace = len(rows)
        played = np.array(games, np.uint16).reshape(-1, len(self._turns))
        return Batch(np.array(rows, ROW), played, traces, best=best, work=work)

    def checkpoint(self) -> dict[int, bytes]:
        return {int(state["number"][0]): state.tobytes() for state in self._begun}

    def restore(self, states: dict[int, bytes]) -> None:
        self._begun.extend(np.frombuffer(states[n], STATE).copy() for n in sorted(states))

    def _begin(self, number: int) -> None:
        self._begun.append(np.zeros(1, STATE))
        self._begun[0]["number"] = number
        if number in self._traced:
            self._traces[number] = np.zeros(min(self._tables.budget, MAX_TRACE_STEPS), np.uint8)

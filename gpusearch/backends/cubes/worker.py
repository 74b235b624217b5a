"""The `Worker` for Blokus 3D: one CPU thread, one restart at a time."""

import time
from collections import deque

import numpy as np
from numpy.typing import NDArray

from gpusearch.backends.cubes.stack import SOLVED, UNFINISHED, stack
from gpusearch.backends.cubes.tables import STATE, cube_tables
from gpusearch.jobs.batch import ROW, Batch, Best
from gpusearch.jobs.job import Job

_ADVANCE_SECONDS = 0.05


class CubeWorker:
    """`allowance` bounds the steps of a compiled call. It changes no result."""

    def __init__(self, job: Job, allowance: int = 1000) -> None:
        self._tables, self._allowance = cube_tables(job), allowance
        self._turns = tuple(job.problem.turns.tolist())
        self._waiting: deque[int] = deque()
        self._begun: deque[NDArray[np.void]] = deque()
        self._record = self._pace = 0
        stack(self._tables, np.zeros(1, STATE), 0)  # compiles

    @property
    def appetite(self) -> int:
        return max(2 + 2 * self._pace - len(self._waiting) - len(self._begun), 0)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._begun)

    def give(self, numbers: NDArray[np.uint64]) -> None:
        self._waiting.extend(numbers.tolist())

    def advance(self, seconds: float = _ADVANCE_SECONDS) -> Batch:
        rows, games, best, work = [], [], None, 0
        deadline = time.perf_counter() + seconds
        while self.busy:
            if not self._begun:
                self._begun.append(np.zeros(1, STATE))
                self._begun[0]["number"] = self._waiting.popleft()
            state = self._begun[0][0]
            work -= int(state["steps"])
            outcome = stack(self._tables, self._begun[0], self._allowance)
            work += int(state["steps"])
            if (deepest := int(state["deepest"])) > self._record:
                self._record, placements = deepest, state["deepest_game"][:deepest]
                best = Best(deepest, self._turns[:deepest], tuple(placements.tolist()))
            if outcome != UNFINISHED:
                self._begun.popleft()
                rows.append((state["number"], state["steps"], deepest, outcome))
            if outcome == SOLVED:
                games.append(state["game"][: len(self._turns)])
            if time.perf_counter() >= deadline:
                break
        self._pace = len(rows)
        played = np.array(games, np.uint16).reshape(-1, len(self._turns))
        return Batch(np.array(rows, ROW), played, best=best, work=work)

    def checkpoint(self) -> dict[int, bytes]:
        return {int(state["number"][0]): state.tobytes() for state in self._begun}

    def restore(self, states: dict[int, bytes]) -> None:
        self._begun.extend(np.frombuffer(states[n], STATE).copy() for n in sorted(states))

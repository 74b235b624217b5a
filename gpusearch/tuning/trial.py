"""A trial: several jobs of one problem run side by side on all processors, and are tallied."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from time import monotonic, perf_counter, thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.local.cohort import Cohort
from gpusearch.engines.local.engine import Local
from gpusearch.engines.processor import Processor
from gpusearch.jobs.batch import Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.tuning.scores import Tally
from gpusearch.tuning.visits import DISTANCES, FURTHEST, Visits

_STEPS_A_LAUNCH = 1024  # for each slot, and so between two looks at it
_LEAST_MEMBERS = 4  # on a thread: they meet the same load, and share the host's work
_RESTARTS_APART = 2**48  # the processors' first numbers
_MOST_COMPARED = 2**20  # games of a member; the rest are taken to repeat as often
_TICK_SECONDS = 0.1


class _Member:
    """What one job has done on one processor."""

    def __init__(self, job: Job) -> None:
        self._turns = job.problem.turns.astype(np.uint64)
        self.visits, self.hashes = np.zeros(DISTANCES), [np.empty(0, np.uint64)]
        self.seconds = 1e-9
        self.games = self.spent = self.steps = 0

    def add(self, batch: Batch, seconds: float) -> None:
        self.seconds += seconds
        self.steps += batch.work
        self.spent += int(np.count_nonzero(batch.rows["outcome"] == Outcome.SPENT))
        if len(batch.games) and self.games < _MOST_COMPARED:
            self.hashes.append(self._hashed(batch))
        self.games += len(batch.games)

    def _hashed(self, batch: Batch) -> NDArray[np.uint64]:
        """The same for any order of a game's moves."""
        moves: NDArray[Any] = batch.games.astype(np.uint64) << 2 | self._turns
        for _ in range(2):
            moves = (moves + 1) * np.uint64(0x9E3779B97F4A7C15)
            moves ^= moves >> 32
        return np.asarray(moves.sum(axis=1))


class _Together:
    """Jobs that share launches. Each gets the steps that take as long as those of the others."""

    def __init__(self, jobs: Sequence[Job], processor: Processor, first: int) -> None:
        self.members, self._cohort = list(map(_Member, jobs)), Cohort(jobs, processor, first)
        self._visits = Visits(*self._cohort.nearest().moves.shape)

    def advance(self) -> None:
        paces = np.array([(each.steps + 1) / each.seconds for each in self.members])
        batches, seconds = self._cohort.advance(
            _STEPS_A_LAUNCH * np.clip(paces / paces.mean(), 1 / 4, 4)
        )
        visits = np.zeros((len(batches), DISTANCES))
        np.add.at(visits, self._visits.fresh(self._cohort.nearest()), 1)
        for index, member in enumerate(self.members):
            member.add(batches[index], seconds[index])
            member.visits += visits[index]


class _InTurn:
    """For the engines without cohorts. Their restarts are short, and each is one visit."""

    def __init__(self, jobs: Sequence[Job], processor: Processor, first: int) -> None:
        self.members, self._pieces = list(map(_Member, jobs)), len(jobs[0].problem.turns)
        self._workers = [job.engine.worker(job, processor) for job in jobs]
        self._next, self._clock = first, thread_time if processor.backend == "cpu" else perf_counter

    def advance(self) -> None:
        for member, worker in zip(self.members, self._workers, strict=True):
            numbers = np.arange(self._next, self._next + worker.capacity, dtype=np.uint64)
            self._next += len(numbers)
            worker.give(numbers)
            began = self._clock()
            batch = worker.advance()
            member.add(batch, self._clock() - began)
            deepest = batch.rows["deepest"][batch.rows["outcome"] != Outcome.SOLVED].astype(int)
            np.add.at(member.visits, np.clip(self._pieces - deepest, 1, FURTHEST), 1)


class Trial:
    def __init__(self, jobs: Sequence[Job], processors: Sequence[Processor]) -> None:
        runner = _Together if isinstance(jobs[0].engine, Local) else _InTurn
        # Threads divide the jobs, so that chains grow long. GPUs may differ, so each takes all.
        each = len(jobs)
        if processors[0].backend == "cpu":
            each = min(max(-(-each // len(processors)), _LEAST_MEMBERS), each)
        self._runners: list[_Together | _InTurn] = []
        self._members: list[list[_Member]] = [[] for _ in jobs]
        for number, processor in enumerate(processors):
            chosen = [(number * each + index) % len(jobs) for index in range(each)]
            made = runner([jobs[index] for index in chosen], processor, number * _RESTARTS_APART)
            self._runners.append(made)
            for index, member in zip(chosen, made.members, strict=True):
                self._members[index].append(member)

    def run(self, until: float, tick: Callable[[], None]) -> Tally:
        """Goes on until that `monotonic` time, for a launch at least. It tallies all calls."""
        stopped = threading.Event()

        def work(runner: _Together | _InTurn) -> None:
            runner.advance()
            while monotonic() < until and not stopped.is_set():
                runner.advance()

        with ThreadPoolExecutor(len(self._runners)) as pool:
            try:
                pending = {pool.submit(work, runner) for runner in self._runners}
                while pending:
                    done, pending = wait(pending, _TICK_SECONDS)
                    for future in done:
                        future.result()
                    tick()
            finally:
                stopped.set()
        return Tally(*map(np.array, zip(*map(_summed, self._members), strict=True)))


def _summed(parts: list[_Member]) -> tuple[NDArray[np.float64], float, int]:
    """A game counts once, however often it was found."""
    counts = np.sum([each.visits for each in parts], axis=0)
    hashes = np.concatenate([array for each in parts for array in each.hashes])
    counts[0] = sum(each.games for each in parts) * len(np.unique(hashes)) / max(len(hashes), 1)
    return counts.cumsum(), sum(each.seconds for each in parts), sum(each.spent for each in parts)

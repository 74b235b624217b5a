"""Workers whose restarts are scripted, for testing the scheduler apart from any kernel."""

import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from gpusearch.devices.hardware import Hardware
from gpusearch.errors import GpusearchError
from gpusearch.jobs.batch import ROW, Batch, Best, Outcome
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from gpusearch.runtime.request import Request
from gpusearch.runtime.session import Session
from gpusearch.runtime.status import Watcher
from gpusearch.tasks.find import Find

PROBLEM = pose(ruleset(board="4x4", colours=1, max_size=2), "C1")
FOREVER = 10**12


@cache
def game():
    """The single square in the corner, and the domino at its tip."""
    find = PROBLEM.rules.placements.find
    return np.array([find([0]), find([5, 6])], np.uint16)


def is_solved(number):
    return number * 2654435761 % 2**32 % 7 == 0


def solved_below(stop, first=0):
    return [number for number in range(first, stop) if is_solved(number)]


@dataclass
class FakeWorker:
    """Each call gives each slot `pace` ticks, and restart `n` takes `length(n)` of them."""

    slots: int = 1
    pace: int = 50
    pause: float = 0.001
    length: object = lambda number: 1 + number % 5
    fails_after: int | None = None
    error: Exception = field(default_factory=lambda: GpusearchError("The device fell over."))
    cheats_at: int | None = None
    calls: int = 0
    restored: dict = field(default_factory=dict)
    queue: deque = field(default_factory=deque)
    flying: dict = field(default_factory=dict)

    @property
    def capacity(self):
        return max(0, self.slots * self.pace - len(self.queue))

    @property
    def busy(self):
        return bool(self.queue or self.flying)

    def give(self, numbers):
        self.queue.extend((number, 0) for number in numbers.tolist())

    def checkpoint(self):
        return {number: str(ticks).encode() for number, ticks in self.flying.items()}

    def restore(self, states):
        self.restored.update({number: int(state) for number, state in states.items()})
        self.queue.extendleft((number, int(state)) for number, state in states.items())

    def advance(self):
        self.calls += 1
        if self.fails_after is not None and self.calls > self.fails_after:
            raise self.error
        time.sleep(self.pause)
        ended = []
        for _ in range(self.pace):
            while self.queue and len(self.flying) < self.slots:
                self.flying.update([self.queue.popleft()])
            self.flying = {number: ticks + 1 for number, ticks in self.flying.items()}
            for number in [n for n, ticks in self.flying.items() if ticks >= self.length(n)]:
                ended.append((number, self.flying.pop(number), 1, int(is_solved(number))))
        rows = np.array(ended, ROW)
        games = np.tile(game(), (np.count_nonzero(rows["outcome"] == Outcome.SOLVED), 1))
        games[rows["number"][rows["outcome"] == Outcome.SOLVED] == self.cheats_at, 1] = game()[0]
        return Batch(rows, games, best=Best(1, (0,), (int(game()[0]),)), work=self.pace)


class FakeWorkers:
    backend, label, expecting, empty = "cpu", "scripted workers", False, False

    def __init__(self, workers):
        self.workers = list(workers)

    def is_compiled(self, job):
        return True

    def arrivals(self, job, traced):
        workers, self.workers = self.workers, []
        return [(f"Fake {n}", partial(lambda w: w, worker)) for n, worker in enumerate(workers)]

    def close(self):
        pass


@dataclass(frozen=True)
class FakeHardware(Hardware):
    scripted: tuple = ()

    def workers(self, job, say):
        return FakeWorkers(self.scripted)


def fake_run(path, *workers, watcher=None, restarts=None, games=None, seconds=None, **options):
    """Returns the session and its summary."""
    request = Request(
        task=Find(),
        problem=PROBLEM,
        settings=Settings(),
        stop=Stop(restarts, games, seconds),
        hardware=FakeHardware(scripted=workers or (FakeWorker(),)),
        output=path,
        **{"seed": 1, **options},
    )
    with Session(request, watcher or Watcher()) as session:
        for _ in session.search.batches():
            pass
        return session, session.finish()


def after_calls(worker, calls):
    """A watcher that cancels once the worker has been called so often."""
    return Watcher(cancelled=lambda: worker.calls >= calls)

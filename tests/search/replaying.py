"""A model of a processor, for the host's side alone: it sleeps, and replays recorded restarts.

Restart `n` takes the steps and has the outcome and game of one recorded restart, so it is a pure
function of its number, and its state is the steps that it has taken.
"""

import time
from dataclasses import dataclass, field

import numpy as np

from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.devices.hardware import Hardware, LocalWorkers
from gpusearch.engines.common.layout import UNTRACED
from gpusearch.jobs.batch import Outcome
from gpusearch.jobs.job import Job
from gpusearch.runtime.request import Request
from gpusearch.runtime.session import Session
from gpusearch.runtime.status import Watcher
from gpusearch.store.reader import open_run
from gpusearch.tasks.find import Find

GPU_SLOTS = 4224  # an H100's


@dataclass
class Recording:
    job: Job
    rows: np.ndarray
    games: np.ndarray  # by row; any game where a row has none

    @classmethod
    def of(cls, path):
        with open_run(path) as run:
            (stored,) = run.jobs
            rows = np.concatenate(list(stored.row_blocks()))
            games = np.concatenate([block.placements for block in stored.game_blocks()])
        assert len(stored.job.leads) == 1, "any game must suit any restart number"
        return cls(stored.job, rows, games[np.cumsum(rows["outcome"] == Outcome.SOLVED) - 1])


class Replayer(CpuProcessor):
    """It is its own kernel. `speed` is the steps a second of one slot."""

    def __init__(self, recording, slots, speed, shift=0):
        self.slots, self.speed, self._recording, self._shift = slots, speed, recording, shift
        self.backend, self.label = "cuda" if slots > 1 else "cpu", "a model"
        self.ended = []  # how many restarts each launch has ended
        self._steps = recording.rows["steps"].astype(np.int64)

    def kernel(self, name, rules, tables):
        return self

    def launch(self, slots, *buffers):
        began = time.perf_counter()
        (control,), states, queue, results, games = (buffer.items for buffer in buffers[2:7])
        progress, allowance = states["progress"], int(control["allowance"])
        numbers, active = states["number"].copy(), progress["active"] != 0
        queue, claimed, ended = queue[: control["queued"]], 0, []
        # When each slot's restart ends, in steps since the launch began.
        ends = (self._steps[self._picks(numbers)] - progress["steps"].astype(np.int64)) * active
        while True:
            ending = active & (ends <= allowance)
            ended.append(numbers[ending])
            active &= ~ending
            free = np.flatnonzero(~active & (ends < allowance))[: len(queue) - claimed]
            if not len(free):
                break
            numbers[free], active[free] = queue[claimed : claimed + len(free)], True
            ends[free] += self._steps[self._picks(numbers[free])]
            claimed += len(free)
        states["number"], progress["active"], progress["trace"] = numbers, active, UNTRACED
        progress["steps"] = (self._steps[self._picks(numbers)] - (ends - allowance)) * active
        control["claimed"], control["spent"] = claimed, np.minimum(ends, allowance).sum()
        self._report(np.concatenate(ended), control, results, games)
        time.sleep(max(began + min(ends.max(), allowance) / self.speed - time.perf_counter(), 0))

    def _picks(self, numbers):
        return (numbers.view(np.int64) + self._shift) % len(self._steps)

    def _report(self, numbers, control, results, games):
        picks = self._picks(numbers)
        results, rows = results[: len(numbers)], self._recording.rows.take(picks)
        solved = rows["outcome"] == Outcome.SOLVED
        for name in "steps", "deepest", "outcome":
            results[name] = rows[name]
        results["number"], results["game"] = numbers, np.cumsum(solved) - solved
        found = games.reshape(-1, self._recording.games.shape[1])[: solved.sum()]
        self._recording.games.take(picks[solved], axis=0, out=found, mode="clip")
        control["results"], control["games"] = len(numbers), len(found)
        self.ended.append(len(numbers))


@dataclass(frozen=True)
class _Models(Hardware):
    processors: list = field(default_factory=list)

    def workers(self, job, say):
        return LocalWorkers(self.processors)


def replayed_run(path, recording, processors, stop, watcher=None, **options):
    """A whole call, from opening the file to its fold. Returns the session and its summary."""
    job = recording.job
    request = Request(
        task=Find(),
        problem=job.problem,
        settings=job.settings,
        seed=job.seed,
        stop=stop,
        hardware=_Models(processors=processors),
        output=path,
        **{"traces": 0, "overwrite": not options.get("resume"), **options},
    )
    with Session(request, watcher or Watcher()) as session:
        session.search.prover = None  # it would take a core from what is being watched
        for _ in session.search.batches():
            pass
        return session, session.finish()

"""The worker for counts and samples, on either backend.

A restart takes a population of boards through the stages of a `Schedule`, and resamples it by
weight after each. The product of the mean weights is an unbiased estimate of the number of games,
and one survivor with that weight is a fair draw among them.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.common.tables import problem_tables
from gpusearch.engines.pacing import FIRST_ALLOWANCE, LAUNCH_SECONDS, next_allowance
from gpusearch.engines.population.arithmetic import NATS_PER_UNIT, POINT, log2, resample
from gpusearch.engines.population.engine import Population
from gpusearch.engines.population.guide import STEPS_PER_TRY, guide_table, plan_schedule
from gpusearch.engines.processor import Processor
from gpusearch.jobs.batch import ROW, Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.rules.ordering import in_playing_order

_CHEAP_STEPS = 500_000  # restarts that together take no more than this share their launches
_CHAINS_PER_SLOT = 2
_NO_GAME = -(2**62)  # the logarithm that stands for a weight of zero


class PopulationWorker:
    """A `Worker` on any `Processor`. A round takes each restart in flight one stage further.

    It keeps no traces and paces its own launches, so it has no use for further arguments.
    """

    def __init__(self, job: Job, processor: Processor, *unused: object) -> None:
        assert job.settings.budget and isinstance(job.engine, Population)
        problem = job.problem
        self._job, self._floor, self._layout = job, job.engine.floor, k.layout_for(problem.rules)
        self._schedule = schedule = plan_schedule(problem, job.settings.budget)
        tables = problem_tables(problem)
        if job.engine.looks_ahead:
            tables["stray_kinds"] = k.OUTLOOK
        self._kernel = processor.kernel(job.engine.kernel, problem.rules, tables[0])
        tables["seed"] = job.seed
        self._opening = tables[0]["opening"]["moves"]

        wanted = _CHAINS_PER_SLOT * self._kernel.slots / schedule.population
        self._most_active = math.ceil(max(wanted, min(_CHEAP_STEPS / schedule.steps[-1], 256)))
        self._control = processor.buffer(np.zeros(1, self._layout.Control))
        chains = np.zeros(self._most_active * schedule.population, self._layout.Chain)
        self._queue = processor.buffer(chains)
        self._buffers = (
            processor.buffer(tables),
            processor.buffer(guide_table(problem, tables[0]["opening"])),
            processor.buffer(schedule.stages),
            self._control,
            processor.buffer(np.zeros(1, self._layout.Scratch)),
            self._queue,
        )
        boards = "i4", (schedule.population, len(problem.free_colours), self._opening.shape[1])
        fields = [("number", "u8"), ("log_weight", "i8"), ("stage", "i8"), ("boards", *boards)]
        self._active = np.zeros(0, fields)  # as they were when the round began
        self._waiting: list[tuple[int, bytes]] = []  # a number, and a checkpoint if there is one
        self._chains, self._chains_run = np.zeros(0, self._layout.Chain), 0
        self._allowance = FIRST_ALLOWANCE
        self._launch(self._chains)  # compiles

    @property
    def capacity(self) -> int:
        return max(self._most_active - len(self._active) - len(self._waiting), 0)

    @property
    def busy(self) -> bool:
        return bool(len(self._active) or self._waiting)

    def give(self, numbers: NDArray[np.uint64]) -> None:
        self._waiting += [(number, b"") for number in numbers.tolist()]

    def checkpoint(self) -> dict[int, bytes]:
        restored = {number: state for number, state in self._waiting if state}
        return restored | {int(each["number"]): each.tobytes() for each in self._active}

    def restore(self, states: dict[int, bytes]) -> None:
        self._waiting[:0] = sorted(states.items())

    def advance(self) -> Batch:
        deadline, work = time.perf_counter() + LAUNCH_SECONDS, 0
        ended = self._active[:0]
        while self.busy and not len(ended) and time.perf_counter() < deadline:
            if not len(self._chains):
                self._begin_round()
            work += self._run_chains()
            if self._chains_run == len(self._chains):
                ended = self._end_round()
        return self._batch(ended, work)

    def _begin_round(self) -> None:
        room = self._most_active - len(self._active)
        joining, self._waiting = self._waiting[:room], self._waiting[room:]
        if joining:
            new = np.zeros(len(joining), self._active.dtype)
            new["boards"] = self._opening[: new["boards"].shape[2]]
            new["number"] = [number for number, _ in joining]
            for index, (_, state) in enumerate(joining):
                if state:
                    new[index] = np.frombuffer(state, new.dtype)[0]
            self._active = np.concatenate([self._active, new])
        restarts, population, colours, _ = self._active["boards"].shape
        chains = np.zeros((restarts, population), self._layout.Chain)
        chains["moves"][:, :, :colours] = self._active["boards"]
        chains["number"] = self._active["number"][:, None]
        chains["stage"] = self._active["stage"][:, None]
        chains["index"] = np.arange(population)
        self._chains, self._chains_run = chains.ravel(), 0

    def _run_chains(self) -> int:
        """Runs as many of the round's chains as make a launch, and returns their steps."""
        left = self._chains[self._chains_run :]
        steps = self._schedule.stages["tries"][left["stage"]].astype(np.int64) * STEPS_PER_TRY
        longest, began = int(steps.max()), time.perf_counter()
        allowance = max(self._allowance, longest)  # a chain cannot be suspended
        count = allowance // longest * self._kernel.slots
        left[:count] = self._launch(left[:count])
        self._allowance = next_allowance(allowance, time.perf_counter() - began, count <= len(left))
        self._chains_run += len(left[:count])
        return int(steps[:count].sum())

    def _launch(self, chains: NDArray[np.void]) -> NDArray[np.void]:
        control = np.zeros(1, self._layout.Control)
        control["queued"] = len(chains)
        self._control.write(control)
        self._queue.write(chains)
        self._kernel.launch(min(max(len(chains), 1), self._kernel.slots), *self._buffers)
        return self._queue.read(len(chains))

    def _end_round(self) -> NDArray[np.void]:
        """Resamples, and returns the restarts that have ended, with their games as first boards."""
        active, stages = self._active, self._schedule.stages[self._active["stage"]]
        restarts, population, colours, _ = active["boards"].shape
        chains, self._chains = self._chains.reshape(restarts, population), self._chains[:0]
        draws = np.where(stages["last"], 1, population)[:, None]
        log_totals, drawn = resample(chains, draws)
        boards = chains["moves"].reshape(-1, *self._opening.shape)[:, :colours]
        copies = (drawn * (population // draws)).ravel()
        active["boards"] = np.repeat(boards, copies, axis=0).reshape(active["boards"].shape)

        died, logs = ~chains["weight"].any(axis=1), active["log_weight"]
        logs += log_totals - self._schedule.log_divisors[active["stage"]]
        logs[died] = _NO_GAME
        ended = died | (stages["last"] > 0)
        if self._floor is not None and ended.any():
            # A light game is kept with the chance that brings its weight up to the floor.
            floor = round(self._floor / NATS_PER_UNIT)
            log_uniform = log2(2 * chains["random"][:, 1].astype(np.int64) + 1) - (33 << POINT)
            light = ended & (logs < floor)
            logs[light] = np.where(log_uniform < logs - floor, floor, _NO_GAME)[light]
        active["stage"] += ~ended
        self._active = active[~ended]
        return np.asarray(active[ended])

    def _batch(self, ended: NDArray[np.void], work: int) -> Batch:
        problem = self._job.problem
        solved, encoding = ended["log_weight"] != _NO_GAME, Encoding(problem.rules)
        rows = np.zeros(len(ended), ROW)
        rows["number"], rows["steps"] = ended["number"], self._schedule.steps[ended["stage"]]
        rows["outcome"] = np.where(solved, Outcome.SOLVED, Outcome.DRY)
        rows["deepest"] = (ended["boards"][:, 0] < k.BOXED).sum(axis=(1, 2)) * len(problem.images)
        games = np.zeros((solved.sum(), len(problem.turns)), problem.rules.placement_type)
        for game, board in zip(games, ended["boards"][solved, 0].tolist(), strict=True):
            hands = [[encoding.placement(m) for m in hand if m < k.BOXED] for hand in board]
            game[:] = in_playing_order(problem, hands)
        return Batch(
            rows, games, log_weights=ended["log_weight"][solved] * NATS_PER_UNIT, work=work
        )

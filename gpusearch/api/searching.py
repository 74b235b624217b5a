"""Running a search from Python. Each keyword is the command line's option of that name."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from gpusearch.api.game import Game
from gpusearch.api.problem import Problem
from gpusearch.api.run_file import Run
from gpusearch.api.values import gpu_numbers, seconds, text, whole
from gpusearch.devices.choice import MAX_THREADS
from gpusearch.devices.hardware import Hardware
from gpusearch.jobs.job import MAX_SEED
from gpusearch.jobs.limits import MAX_TRACES
from gpusearch.jobs.settings import Settings
from gpusearch.notices import LOGGER
from gpusearch.runtime.plan import Prefix, Race, Stop
from gpusearch.runtime.proof import Prover
from gpusearch.runtime.request import Request
from gpusearch.runtime.search import Search
from gpusearch.runtime.session import Session
from gpusearch.runtime.status import Watcher
from gpusearch.store.stored import GameBlock


def run(
    problem: Problem | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    traces: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Run:
    """Search until a stop condition is met, and return the run.

    `options` are those of `find_games`; with no stop condition it runs a million restarts. With no
    `output` the file is temporary, and goes when the run is closed. `progress` shows a bar on
    standard error. Ctrl-C saves the work, and then raises KeyboardInterrupt.
    """
    order = replace(
        _order(problem, **options),
        traces=whole("traces", traces, 0, MAX_TRACES),
        output=None if output is None else Path(output),
        resume=resume,
        overwrite=overwrite,
    )
    with ExitStack() as temporary:
        if output is None:
            folder = temporary.enter_context(tempfile.TemporaryDirectory(prefix="gpusearch-"))
            order = replace(order, output=Path(folder) / "run.h5")
        with ExitStack() as stack:
            watcher = Watcher(say=LOGGER.info)
            if progress:
                from gpusearch.views.terminal.progress import showing_progress

                show, say = stack.enter_context(showing_progress())
                watcher = Watcher(show, say=say)
            session = stack.enter_context(Session(order, watcher))
            for _ in session.search.batches():
                pass
            result = Run(session.finish().file)
        result._cleanup.enter_context(temporary.pop_all())
        return result


def find_games(problem: Problem | None = None, **options: Any) -> Iterator[Game]:
    """Yield games as they are found, and store nothing. Leaving the loop ends the search.

    Stop conditions: `restarts`, `games` and `time` (in seconds). With none it goes on for ever.
    With `games`, it yields the games that `run` would store, in the same order; with
    `race=True` as well, the first that turn up.
    Also: `seed`, `first_restart`, `backend`, `threads`, `devices`, `scheduler`, and the knobs of
    the search, such as `strategy` and `budget`.
    """
    order = _order(problem, **options)
    job, stop = order.new_job(), order.stop
    plan = (Race if order.race else Prefix)(order.first_restart or 0, stop.restarts, stop.games)
    watcher, ordered = Watcher(say=LOGGER.info), 0 if order.race else stop.games

    def games() -> Iterator[Game]:
        with closing(order.hardware.workers(job, watcher.say)) as workers:
            prover = Prover(job.problem, job.spared)
            search = Search(job, plan, workers, watcher, stop.seconds, prover=prover)
            with closing(search.batches()) as batches:
                blocks = (GameBlock(job, batch.game_numbers, batch.games) for batch in batches)
                for block in _in_order(blocks, plan, ordered) if ordered else blocks:
                    yield from (Game(block, index) for index in range(len(block)))

    return games()


def _in_order(blocks: Iterator[GameBlock], plan: Prefix, wanted: int) -> Iterator[GameBlock]:
    """Holds a game back until all earlier restarts have ended, since they may crowd it out."""
    held: GameBlock | None = None
    for block in blocks:
        if held is not None:
            numbers = np.concatenate([held.numbers, block.numbers])
            block = GameBlock(
                block.job, numbers, np.concatenate([held.placements, block.placements])
            )
        block = block[np.argsort(block.numbers)[:wanted]]
        certain = block.numbers < plan.frontier
        held, wanted = block[~certain], wanted - int(certain.sum())
        yield block[certain]
    if held is not None:
        yield held


def _order(
    problem: Problem | None,
    *,
    restarts: int | None = None,
    games: int | None = None,
    time: float | None = None,
    race: bool = False,
    seed: int | None = None,
    first_restart: int | None = None,
    backend: str = "auto",
    threads: int | None = None,
    devices: Sequence[int] | None = None,
    scheduler: str | None = None,
    **knobs: Any,
) -> Request:
    for name in knobs.keys() - {knob.name for knob in fields(Settings)}:
        raise TypeError(f"{name!r} is no option of a search. Those of a problem go to Problem().")
    if not isinstance(problem, Problem | None):
        raise TypeError(f"Describe the problem with gpusearch.Problem(), not with {problem!r}.")
    return Request(
        problem=lambda: (problem or Problem())._problem,
        clashes=lambda stored: ["The problem"] if problem and problem._problem != stored else [],
        inputs=problem._files if problem else (),
        settings=Settings(**knobs),
        seed=whole("seed", seed, 0, MAX_SEED),
        stop=Stop(whole("restarts", restarts), whole("games", games), seconds(time)),
        race=bool(race),
        first_restart=whole("first_restart", first_restart, 0),
        hardware=Hardware(
            backend,
            whole("threads", threads, 1, MAX_THREADS),
            gpu_numbers(devices),
            text(scheduler),
        ),
    )

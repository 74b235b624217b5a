"""What all functions that search share: reading their keywords, and carrying out a request."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from gpusearch.api.problem import PROBLEM_KEYWORDS, Problem, problem_options
from gpusearch.api.run_file import Run
from gpusearch.api.values import (
    ArgumentError,
    file_path,
    gpu_numbers,
    read_count,
    seconds,
    shown,
    text,
    truth,
    whole,
)
from gpusearch.devices.choice import MAX_THREADS
from gpusearch.devices.hardware import Hardware
from gpusearch.errors import InputError
from gpusearch.jobs.job import MAX_SEED
from gpusearch.jobs.limits import MAX_TRACES
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.jobs.task import Task
from gpusearch.notices import LOGGER
from gpusearch.runtime.request import Request
from gpusearch.runtime.session import FOLD_UNITS, Session
from gpusearch.runtime.status import Watcher
from gpusearch.views.terminal.progress import meter, showing_progress
from gpusearch.words import flag

Output = str | os.PathLike[str] | bool | None


def request(
    task: Task,
    problem: Any,
    /,
    *,
    restarts: int | None = None,
    games: int | None = None,
    time: float | str | None = None,
    race: bool = False,
    seed: int | None = None,
    first_restart: int | None = None,
    backend: str = "auto",
    threads: int | None = None,
    devices: Any = None,
    scheduler: str | None = None,
    **others: Any,
) -> Request:
    """`others` are knobs and, if there is no `problem`, the keywords of one."""
    knobs = {knob.name: others.pop(knob.name, None) for knob in fields(Settings)}
    for name in others.keys() - PROBLEM_KEYWORDS:
        raise ArgumentError(f"{name!r} is no option of {task.command} or of a Problem.")
    if problem is None:
        problem = problem_options(**others)
        inputs = problem.files
    elif not isinstance(problem, Problem):
        raise ArgumentError(f"Describe the problem with gpusearch.Problem(), not {shown(problem)}.")
    elif others:
        raise ArgumentError(f"Give {next(iter(others))} to the Problem(), not beside it.")
    else:
        problem, inputs = problem._for(task), problem._files
    for name, value in knobs.items():
        if isinstance(value, str) and (number := read_count(value)) is not None:
            knobs[name] = number
    return Request(
        task=task,
        problem=problem,
        inputs=inputs,
        settings=Settings(**knobs),
        seed=whole("seed", seed, 0, MAX_SEED),
        stop=Stop(whole("restarts", restarts), whole("games", games), seconds(time)),
        race=truth("race", race),
        first_restart=whole("first_restart", first_restart, 0),
        hardware=Hardware(
            str(backend or "auto"),
            whole("--threads", threads, 1, MAX_THREADS),
            gpu_numbers(devices),
            text(getattr(getattr(scheduler, "scheduler", scheduler), "address", scheduler)),
        ),
    )


def carry_out(
    task: Task,
    problem: Any,
    /,
    *,
    output: Output = None,
    resume: bool = False,
    overwrite: bool = False,
    traces: int | None = None,
    progress: bool | Watcher = False,
    _inputs: tuple[Any, ...] = (),
    **options: Any,
) -> Run:
    """The command line passes a `Watcher`, through which it handles signals and prints."""
    race = truth("race", options.pop("race", False))  # which a resume allows without a stop
    asked = request(task, problem, **options)
    asked = replace(
        asked,
        race=race,
        inputs=(*asked.inputs, *_inputs),
        traces=whole("traces", traces, 0, MAX_TRACES),
        output=None if output is None or output is True else file_path("output", output),
        resume=truth("resume", resume),
        overwrite=truth("overwrite", overwrite),
    )
    watcher = watcher_for(progress)
    with temporary_file(wanted=output is None) as (temporary, opened):
        asked = replace(asked, output=temporary or asked.output)
        with Session(asked, watcher) as session:
            watcher.began(session)
            quiet = nullcontext((watcher.progress, watcher.say))
            with showing_progress() if progress else quiet as (show, say):
                session.search.watcher = replace(watcher, progress=show, say=say)
                for _ in session.search.batches():
                    pass
            with meter("Folding the parts into one file", FOLD_UNITS * bool(progress)) as advance:
                summary = session.finish(advance)
            watcher.ended(session, summary)
        run = opened(summary.file)
        run.summary = summary.figures
        return run


@contextmanager
def temporary_file(wanted: bool) -> Iterator[tuple[Path | None, Callable[[Path], Run]]]:
    """Gives a path, if one is wanted, and a way to open a run that deletes it on closing."""
    with ExitStack() as cleanup:

        def opened(path: Path) -> Run:
            run = Run(path)
            run._cleanup.enter_context(cleanup.pop_all())
            return run

        folder = wanted and cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gpusearch-"))
        yield Path(folder) / "run.h5" if folder else None, opened


def watcher_for(progress: bool | Watcher) -> Watcher:
    if isinstance(progress, Watcher):
        return progress
    truth("progress", progress)
    return Watcher(say=LOGGER.info)


def refuse(options: dict[str, Any], names: str, why: str) -> None:
    """Raises InputError if one of these keywords was given."""
    for name in names.split():
        if options.pop(name, None) not in (None, False):
            raise InputError(f"{flag(name)} {why}")

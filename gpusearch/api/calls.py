"""What all functions that search share: reading their keywords, and carrying out a request."""

import os
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from gpusearch.api.knobs import KNOBS, Knobs, knob_files, knob_value, laid_over
from gpusearch.api.problem import Problem, problem_options
from gpusearch.api.run_file import Run, temporary_file
from gpusearch.api.values import (
    ArgumentError,
    Whole,
    file_path,
    gpu_numbers,
    seconds,
    shown,
    text,
    truth,
    whole,
)
from gpusearch.devices.choice import MAX_THREADS, backend_name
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
    knobs: Knobs = None,
    **others: Any,
) -> Request:
    """`others` are knobs and, if there is no `problem`, the keywords of one."""
    flags = {name: knob_value(name, others.pop(name, None)) for name in KNOBS}
    described = problem_options(**others)
    if problem is None:
        problem, inputs = described, described.files
    elif not isinstance(problem, Problem):
        raise ArgumentError(f"Describe the problem with gpusearch.Problem(), not {shown(problem)}.")
    elif described.given:
        raise ArgumentError(f"Give {next(iter(described.given))} to the Problem(), not beside it.")
    else:
        problem, inputs = problem._for(task), problem._files
    # Dask's client and its cluster each know the scheduler's address.
    address = getattr(getattr(scheduler, "scheduler", scheduler), "address", scheduler)
    if not isinstance(address, str | None):
        raise ArgumentError(f"scheduler is an address or a Dask client, not {shown(scheduler)}.")
    asked = Request(
        task=task,
        problem=problem,
        inputs=(*inputs, *knob_files(knobs)),
        settings=Settings(**flags),
        seed=whole("seed", seed, 0, MAX_SEED),
        stop=Stop(whole("restarts", restarts), whole("games", games), seconds(time)),
        race=truth("race", race),
        first_restart=whole("first_restart", first_restart, 0),
        hardware=replace(own_hardware(backend, threads, devices), scheduler=address),
    )
    return asked.with_knobs(laid_over(knobs, asked.settings))


def own_hardware(backend: Any, threads: Any, devices: Any) -> Hardware:
    return Hardware(
        backend_name(text("backend", backend) or "auto"),
        whole("--threads", threads, 1, MAX_THREADS),
        gpu_numbers(devices),
    )


def carry_out(
    task: Task,
    problem: Any,
    /,
    *,
    output: Output = None,
    resume: bool = False,
    overwrite: bool = False,
    traces: Whole | None = None,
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
        output=None if isinstance(output, bool | None) else file_path("output", output),
        resume=truth("resume", resume),
        overwrite=truth("overwrite", overwrite),
    )
    watcher = watcher_for(progress)
    with temporary_file(wanted=output is None or output is False) as (temporary, opened):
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
        run = opened(summary.file, f"the {task.command} of seed {session.job.seed}")
        run.summary = summary.figures
        return run


def watcher_for(progress: bool | Watcher) -> Watcher:
    if isinstance(progress, Watcher):
        return progress
    truth("progress", progress)
    return Watcher(say=LOGGER.info)


def refuse(options: dict[str, Any], names: str, why: str) -> None:
    """Raises InputError if one of these keywords was given."""
    for name in names.split():
        if (value := options.pop(name, None)) is not None and value is not False:
            raise InputError(f"{flag(name)} {why}")

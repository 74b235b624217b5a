"""Searching for the knobs that suit a problem."""

import os
from contextlib import nullcontext
from time import monotonic
from typing import Any

from gpusearch.api.calls import refuse, request
from gpusearch.api.knobs import KNOBS, Knobs, knob_files, knobs_text, laid_over
from gpusearch.api.problem import Problem
from gpusearch.api.values import file_path, truth
from gpusearch.devices.choice import choose_processors
from gpusearch.devices.hardware import LocalWorkers
from gpusearch.errors import InputError
from gpusearch.formats.destination import check_destination, promised_format, replacing
from gpusearch.jobs.limits import TUNE_SECONDS
from gpusearch.notices import LOGGER
from gpusearch.rules.contact import CONTACTS
from gpusearch.rules.refutation import refutation
from gpusearch.runtime.status import COMPILING
from gpusearch.tasks.find import Find
from gpusearch.tuning.tuner import Tuner
from gpusearch.views.terminal.progress import showing_progress
from gpusearch.views.terminal.tuning import verdict
from gpusearch.words import duration


def tune(
    problem: Problem | None = None,
    *,
    knobs: Knobs = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Search for the knobs that find games soonest, for `time` (a minute by default).

    Returns what `gpusearch tune --json` prints. Its `knobs` are for `run(knobs=...)`, and so is the
    file `output`. They are the defaults unless the `gain` over those is sure. `knobs` takes the
    place of the defaults, and a knob that is given as a keyword is held. `options` are also `time`,
    `seed`, `backend`, `threads`, `devices`, and the keywords of `Problem`. Ctrl-C writes the best
    so far, and then raises KeyboardInterrupt.
    """
    result = tune_until_stopped(problem, knobs, output, overwrite, progress, **options)
    if not result["complete"]:
        raise KeyboardInterrupt
    return result


def tune_until_stopped(
    problem: Problem | None,
    knobs: Knobs,
    output: Any,
    overwrite: Any,
    progress: Any,
    **options: Any,
) -> dict[str, Any]:
    """After Ctrl-C it returns, unless there is nothing yet to keep."""
    refuse(options, "restarts games race first_restart", "cannot limit tuning. Use --time.")
    refuse(options, "scheduler", "cannot tune, which times one machine. Run it on a worker's.")
    asked = request(Find(), problem, **options)
    path = None if output is None else file_path("output", output)
    if path:
        if promised_format(path) not in (None, "toml"):
            raise InputError(f"Knobs are written as TOML, so {path} would mislead. Use .toml.")
        check_destination(path, [*asked.inputs, *knob_files(knobs)], truth("overwrite", overwrite))
    start = laid_over(knobs, asked.settings)
    job = asked.with_knobs(start).new_job()
    if job.problem.rules.contact in CONTACTS.values() and (proof := refutation(job.problem)):
        raise InputError(f"There is no perfect game, and so nothing to tune: {proof}.")
    tuner, seconds = Tuner(job, asked.settings.chosen()), asked.stop.seconds or TUNE_SECONDS

    began, hardware = monotonic(), asked.hardware
    quiet = nullcontext((lambda status: None, LOGGER.info))
    with showing_progress() if truth("progress", progress) else quiet as (show, say):
        processors = choose_processors(
            hardware.backend, hardware.threads, hardware.devices, say, job
        )
        workers = LocalWorkers(processors)
        say(f"Problem: {job.problem}.")
        say(f"Tuning for {duration(seconds)}, seed {job.seed}, on {workers.label}.")
        if not workers.is_compiled(job):
            say(COMPILING)
        try:
            tuner.run(processors, seconds, show)
        except KeyboardInterrupt:
            if tuner.best == job.settings:
                raise

    # Other choices, such as the spare corners, stay free to suit the problem of a later run.
    kept = {
        "strategy",
        *start.chosen(),
        *(n for n in KNOBS if isinstance(KNOBS[n]["among"], range)),
    }
    gain, (before, after) = tuner.gain, tuner.rates or (None, None)
    result: dict[str, Any] = {
        "gain": gain and gain.ratio,
        "gain_low": gain and gain.low,
        "gain_high": gain and gain.high,
        "distance": gain and gain.distance,
        "improved": gain and tuner.best != job.settings,
        "knobs": {name: value for name, value in tuner.best.chosen().items() if name in kept},
        "games_per_second_before": before,
        "games_per_second_after": after,
        "generations": tuner.generations,
        "problem": str(job.problem),
        "seed": job.seed,
        "backend": workers.backend,
        "seconds": round(monotonic() - began, 3),
        "complete": gain is not None,
        "file": path and str(path),
    }
    if path:
        made = f"From `gpusearch tune`, for {job.problem}, on {workers.label}."
        with replacing(path) as out:
            out.write(knobs_text(result["knobs"], [made, verdict(result, knobs is None)]).encode())
    return result

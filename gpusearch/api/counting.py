"""Counting games, exactly or by estimate."""

from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from gpusearch.api.calls import carry_out, refuse, request, watcher_for
from gpusearch.api.problem import Problem
from gpusearch.api.values import truth
from gpusearch.devices.choice import thread_count
from gpusearch.runtime.status import Status
from gpusearch.tasks.estimate import Estimate
from gpusearch.tasks.exhaust import exhaust
from gpusearch.views.terminal.counts import count_text, exact_text
from gpusearch.views.terminal.progress import showing_progress


@dataclass(frozen=True, kw_only=True, repr=False)
class Count:
    """The JSON keys of `gpusearch count`, with None for those that do not apply.

    `str` gives the answer in words.
    """

    family: str
    complete: bool  # whether it ended by itself, and an exact count has seen every game
    count: int | None = None  # if it is known exactly
    lower_bound: int | None = None  # from an exact count that ran out of time
    log10: float | None = None  # of an estimate
    log10_low: float | None = None  # its 95% interval
    log10_high: float | None = None
    trusted: bool | None = None  # whether there were restarts enough for an interval
    effective_restarts: float | None = None
    file: str | None = None  # the run file of an estimate, if `output` asked for one
    backend: str | None = None
    seed: int | None = None
    restarts: int | None = None
    games: int | None = None
    steps: int | None = None
    seconds: float | None = None
    signature: str | None = None
    _text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Count: {self._text.splitlines()[0]}>"


def count(problem: Problem | None = None, exact: bool = False, **options: Any) -> Count:
    """Estimate how many perfect games a problem has or, with `exact`, count them one by one.

    The family is C1 unless the problem names one. With no limit it stops after a minute or 10,000
    restarts. `options` are those of `run`, and the only knob is `budget`. An exact count runs on
    the CPU, and takes `time`, `threads` and `progress`.
    """
    refuse(options, "games race", "cannot limit a count. Use --restarts or --time.")
    if truth("exact", exact):
        return _exactly(problem, **options)
    with carry_out(Estimate(), problem, **options) as run:
        assert run.summary
        figures = dict(run.summary)
        if run._is_temporary:
            figures["file"] = None
        stored = {each.job.key: each for each in run._open.jobs}[run._open.sessions[-1]["job"]]
        return Count(**figures, _text=count_text(stored, figures))


def _exactly(problem: Problem | None, progress: Any = False, **options: Any) -> Count:
    if options.get("output") is True:  # a fresh name, which an exact count does not need
        del options["output"]
    only = "restarts budget scheduler output resume first_restart traces"
    refuse(options, only, "belongs to an estimate. Leave it or --exact out.")
    truth("overwrite", options.pop("overwrite", None))
    asked, watcher = request(Estimate(), problem, **options), watcher_for(progress)
    if asked.hardware.backend == "cuda" or asked.hardware.devices:
        watcher.say("An exact count runs on the CPU.")
    posed, threads = asked.posed(), thread_count(asked.hardware.threads)
    asked.task.settled(asked.settings, posed)
    watcher.say(f"Problem: {posed}.")
    with showing_progress() if progress else nullcontext((watcher.progress, None)) as (show, _):

        def advanced(status: Status) -> None:
            watcher.began(None)  # from here on there is a lower bound to tell
            show(status)

        figures = exhaust(posed, asked.stop.seconds, threads, replace(watcher, progress=advanced))
    found = figures["count" if figures["complete"] else "lower_bound"]
    return Count(**figures, _text=exact_text(posed, found, figures["complete"]))

"""Exact counts. They keep no run file, so they are no `Task`."""

from typing import Any

from gpusearch.jobs.limits import COUNT_SECONDS
from gpusearch.rules.problem import Problem
from gpusearch.runtime.status import COMPILING, Status, Watcher


def exhaust(
    problem: Problem, seconds: float | None, threads: int, watcher: Watcher
) -> dict[str, Any]:
    """The JSON keys of `count --exact`."""
    from gpusearch.engines.exhaustive.exact import count_exact, is_compiled

    limit = seconds or COUNT_SECONDS

    def progress(count: int, spent: float) -> None:
        watcher.progress(Status(games=count, started=True, seconds=spent, fraction=spent / limit))

    if not is_compiled():
        watcher.say(COMPILING)
    found = count_exact(problem, limit, threads, cancelled=watcher.cancelled, progress=progress)
    key = "count" if found.finished else "lower_bound"
    return {key: found.count, "family": problem.family, "complete": found.finished}

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli import search_options as options
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.values import Count
from gpusearch.errors import InputError
from gpusearch.jobs.limits import COUNT_RESTARTS, COUNT_SECONDS
from gpusearch.jobs.settings import Settings
from gpusearch.runtime.options import ProblemOptions

if TYPE_CHECKING:
    from gpusearch.rules.problem import Problem

_EPILOG = f"With no limit given, it stops after {COUNT_SECONDS} s or {COUNT_RESTARTS:,} restarts."


@click.command("count", epilog=_EPILOG)
@click.option("--exact", is_flag=True, help="Count one by one, on the CPU. For small problems.")
@options.time_option
@click.option("--restarts", type=Count(), help="Stop an estimate after N restarts.")
@options.weighing_budget_option
@problem_options
@options.untraced_order_options
@json_option
def command(
    exact: bool,
    seconds: float | None,
    restarts: int | None,
    budget: int | None,
    problem_options: ProblemOptions,
    as_json: bool,
    **order: Any,
) -> None:
    """Estimate how many perfect games a problem has, or count them exactly.

    Games count as different if their finished boards differ, and a family counts every board with
    at least its symmetry. An estimate has a 95% interval, and keeps its work in a run file.
    """
    pose = partial(problem_options.problem, "C1")
    if exact:
        given = {"restarts": restarts, "budget": budget, "scheduler": order["hardware"].scheduler}
        for name, value in (given | {name: order[name] for name in ("output", "resume")}).items():
            if value:
                raise InputError(f"--{name} belongs to an estimate. Leave it or --exact out.")
        if order["hardware"].backend == "cuda" or order["hardware"].devices:
            say("An exact count runs on the CPU.")
        _count_exactly(pose(), seconds or COUNT_SECONDS, order["hardware"].threads, as_json)
        return

    from gpusearch.cli.searching import carried_out, figures, tell_file, tell_stalls
    from gpusearch.runtime.plan import Stop
    from gpusearch.runtime.request import Request
    from gpusearch.tasks.estimate import Weights
    from gpusearch.views.terminal.counts import estimate_figures, estimate_text, exact_text

    asked = Request(
        kind="count",
        problem=pose,
        clashes=problem_options.clashes,
        inputs=problem_options.files,
        settings=Settings(budget=budget),
        stop=Stop(restarts, None, seconds),
        **order,
    )
    with carried_out(asked) as (session, summary):
        job, weights = session.job, Weights.of(session.writer.stored(session.job))
        impossible = session.search.impossible
        if as_json:
            found = {"count": 0} if impossible else estimate_figures(weights)
            print_json({**figures(session, summary), **found})
        else:
            estimate = estimate_text(job, weights, summary.file)
            click.echo(exact_text(job.problem, 0) if impossible else estimate)
            tell_file(summary)
        tell_stalls(session, summary)


def _count_exactly(problem: Problem, seconds: float, threads: int | None, as_json: bool) -> None:
    from gpusearch.cli.signals import Signals
    from gpusearch.devices.choice import thread_count
    from gpusearch.engines.exhaustive.exact import count_exact
    from gpusearch.engines.exhaustive.exhaust import exhaust
    from gpusearch.jit import is_cached
    from gpusearch.runtime.status import COMPILING, Status
    from gpusearch.views.terminal.counts import exact_text
    from gpusearch.views.terminal.progress import showing_progress

    problem.rules.check_flat("`gpusearch count`")
    threads = thread_count(threads)
    say(f"Problem: {problem}.")
    if not is_cached(exhaust):
        say(COMPILING)
    with Signals() as signals:
        with showing_progress() as (show, _):

            def progress(count: int, spent: float) -> None:
                signals.defer()  # from here on there is a lower bound to tell
                show(Status(games=count, started=True, seconds=spent, fraction=spent / seconds))

            found = count_exact(
                problem, seconds, threads, cancelled=lambda: bool(signals.caught), progress=progress
            )
        if as_json:
            key = "count" if found.finished else "lower_bound"
            print_json({key: found.count, "family": problem.family, "complete": found.finished})
        else:
            click.echo(exact_text(problem, found.count, found.finished))

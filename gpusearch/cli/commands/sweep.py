from functools import partial
from typing import Any

import click

from gpusearch.cli import search_options as options
from gpusearch.cli.output import json_option, print_json
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.values import Count
from gpusearch.errors import InputError
from gpusearch.jobs.limits import DEFAULT_ATTEMPTS, MAX_ATTEMPTS
from gpusearch.runtime.options import ProblemOptions

_CELLS_NAMED = 12


@click.command("sweep", cls=options.SearchCommand)
@click.option(
    "--openers",
    type=Count(1, 4),
    metavar="K",
    help="How many of blue's first pieces a cell pins, 1 to 4.  [required, unless resumed]",
)
@click.option(
    "--attempts",
    type=Count(1, MAX_ATTEMPTS),
    default=DEFAULT_ATTEMPTS,
    show_default=True,
    help="Leave a cell open after about N restarts.",
)
@options.time_option
@problem_options
@options.knob_options
@options.order_options
@json_option
def command(
    openers: int | None,
    attempts: int,
    seconds: float | None,
    problem_options: ProblemOptions,
    as_json: bool,
    **order: Any,
) -> None:
    """Look for a perfect game after each way to choose blue's first K pieces.

    Each such list is a cell. It ends solved, proved impossible, or open. `gpusearch plot sweep`
    draws the cells.
    """
    from gpusearch.cli.searching import carried_out, figures, tell_file, tell_stalls
    from gpusearch.jobs.leads import cells
    from gpusearch.rules.problem import Problem
    from gpusearch.runtime.plan import Stop
    from gpusearch.runtime.request import Request
    from gpusearch.tasks.sweep import CellState, Sweep, cell_states, check_sweep
    from gpusearch.views.terminal.progress import counted, duration

    def problem() -> Problem:
        if openers is None:
            raise InputError("Say how many first pieces to pin, as in --openers 2.")
        return check_sweep(problem_options.problem(), openers)

    asked = Request(
        kind="sweep",
        problem=problem,
        clashes=problem_options.clashes,
        inputs=problem_options.files,
        extra={} if openers is None else {"openers": openers},
        stop=Stop(seconds=seconds),
        **order,
    )
    with carried_out(asked, partial(Sweep, limit=attempts)) as (session, summary):
        job = session.job
        states = cell_states(session.writer.stored(job))
        counts = {state.name.lower(): int((states == state).sum()) for state in CellState}
        if as_json:
            print_json({**figures(session, summary), "cells": len(states), **counts})
        else:
            click.echo(
                f"{counted(len(states), 'cell')}, family {job.problem.family}: "
                f"{counts['solved']:,} solved, {counts['impossible']:,} impossible, "
                f"{counts['open']:,} open. {counted(summary.restarts, 'restart')}; this call took "
                f"{duration(summary.seconds)}."
            )
            names, table = (
                list(job.problem.rules.sizes),
                cells(job.problem.rules, job.extra["openers"]),
            )
            for state in (CellState.IMPOSSIBLE, CellState.OPEN):
                if len(listed := table[states == state]):
                    leads = [",".join(names[n] for n in cell) for cell in listed[:_CELLS_NAMED]]
                    more = " ..." * (len(listed) > _CELLS_NAMED)
                    click.echo(f"{state.name.title()}: {' '.join(leads)}{more}")
            if counts["open"] and summary.complete:
                click.echo("For the open cells, add --resume with more --time or --attempts.")
                if job.settings.spare_corners == "empty":
                    click.echo("Or they may need a spare corner: sweep with --spare-corners free.")
            tell_file(summary)
        tell_stalls(session, summary)

"""`gpusearch trace`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpusearch.cli.destination import overwrite_option, picture_format, write
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.values import Count
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.analysis.traces import Trace
    from gpusearch.jobs.job import Job

MAX_RESTARTS = 200


@click.command("trace")
@click.argument("file")
@click.option("--restart", type=Count(0), metavar="K", help="This restart, counted from 0.")
@click.option("--game", type=Count(0), metavar="K", help="The restart that found this game.")
@click.option(
    "--restarts",
    "count",
    type=Count(1, MAX_RESTARTS),
    help="How many in a row.  [default: 1 with --restart or --game, else up to 12]",
)
@click.option("--job", type=Count(0), metavar="J", help="Which of the file's jobs, counted from 0.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="PICTURE",
    help="A .png or .svg file.  [default: the terminal]",
)
@overwrite_option
@json_option
def command(
    file: str,
    restart: int | None,
    game: int | None,
    count: int | None,
    job: int | None,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Plot depth against steps, with a cliff at each restart.

    A restart whose trace is not stored is run again, on one CPU thread.
    """
    from gpusearch.analysis.study import printable
    from gpusearch.analysis.traces import choose, traces
    from gpusearch.formats.destination import check_destination
    from gpusearch.store.reader import open_run

    if game is not None and (restart, job) != (None, None):
        raise InputError("--game names a restart and its job, so leave out --restart and --job.")
    if output:
        picture_format(output)
        check_destination(output, [file], overwrite)
    with open_run(file) as run:
        stored, numbers = choose(run, job, restart, game, count)
        job = run.jobs.index(stored)
        if len(run.jobs) > 1:
            say(f"This is job {job} of 0 to {len(run.jobs) - 1}. --job chooses another.")
        found = traces(stored, numbers, say)
    for trace in found:
        if len(trace.depths) < trace.steps:
            say(f"Restart {trace.restart:,} is traced for its first {len(trace.depths):,} steps.")
    if output:
        from gpusearch.views.plots.panels import picture
        from gpusearch.views.plots.searches import trace_panel

        panel = trace_panel(printable(Path(file).name), stored.job, found)
        write(output, picture([panel], picture_format(output), "traces"))
        say(f"Wrote {output}")
    if as_json:
        listed = [trace.to_json() for trace in found]
        print_json({"file": output and str(output), "job": job, "traces": listed})
    elif not output:
        _print(stored.job, found)


def _print(job: Job, found: list[Trace]) -> None:
    from rich.console import Console

    from gpusearch.analysis.survey import sampler
    from gpusearch.views.terminal.traces import trace_table, trace_text

    console, goal = Console(highlight=False, markup=False), len(job.problem.turns)
    console.print(f"{job.problem}; {sampler(job)}")
    each = max(console.width // 4, 1)  # restarts to a chart
    for first in range(0, len(found), each):
        some = found[first : first + each]
        console.print(trace_text(some, goal, console.width, console.options.ascii_only))
    console.print(trace_table(found, goal))

from typing import Any

import click

from gpusearch.cli import search_options as options
from gpusearch.cli.output import json_option
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.values import Count
from gpusearch.runtime.options import ProblemOptions


@click.command("run", cls=options.SearchCommand)
@click.option("--restarts", type=Count(), help="Stop after N restarts.  [default: 1e6]")
@click.option("--games", type=Count(), help="Stop at N games.")
@click.option(
    "--race",
    is_flag=True,
    help="Take the first --games to turn up. It is sooner, but a seed no longer decides which.",
)
@options.time_option
@problem_options
@options.knob_options
@options.first_restart_option
@options.order_options
@json_option
def command(
    restarts: int | None,
    games: int | None,
    seconds: float | None,
    problem_options: ProblemOptions,
    as_json: bool,
    **order: Any,
) -> None:
    """Search for perfect games, and keep them in a run file.

    The first of --restarts, --games and --time that is met ends the run. With --start it completes
    a position, and with --pieces as well it solves a puzzle or proves it impossible.
    """
    from gpusearch.cli.searching import carried_out, tell_games
    from gpusearch.runtime.plan import Stop
    from gpusearch.runtime.request import Request

    asked = Request(
        problem=problem_options.problem,
        clashes=problem_options.clashes,
        inputs=problem_options.files,
        stop=Stop(restarts, games, seconds),
        **order,
    )
    with carried_out(asked) as (session, summary):
        tell_games(session, summary, as_json)

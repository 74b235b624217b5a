from functools import partial
from typing import Any

import click

from gpusearch.cli import search_options as options
from gpusearch.cli.output import json_option
from gpusearch.cli.problem_options import problem_options
from gpusearch.jobs.settings import Settings
from gpusearch.runtime.options import ProblemOptions


@click.command("sample")
@options.games_option
@options.time_option
@click.option(
    "--keep-all",
    is_flag=True,
    help="Keep each restart's game. That is quicker, but fair only if the weights are used.",
)
@options.weighing_budget_option
@problem_options
@options.untraced_order_options
@json_option
def command(
    games: int | None,
    seconds: float | None,
    keep_all: bool,
    budget: int | None,
    problem_options: ProblemOptions,
    as_json: bool,
    **order: Any,
) -> None:
    """Draw perfect games so that each is about as likely as any other.

    A search has habits, and this has next to none. What is left of them is in each game's weight,
    which stats, plot and report use.
    """
    from gpusearch.cli.searching import carried_out, tell_games
    from gpusearch.runtime.plan import Stop
    from gpusearch.runtime.request import Request
    from gpusearch.tasks.estimate import Weights
    from gpusearch.tasks.sample import excess, with_floor
    from gpusearch.views.terminal.counts import sample_text

    asked = Request(
        kind="sample",
        problem=partial(problem_options.problem, "C1"),
        clashes=problem_options.clashes,
        inputs=problem_options.files,
        settings=Settings(budget=budget),
        extra={"keep_all": True} if keep_all else {},
        calibrate=None if keep_all else with_floor,
        stop=Stop(None, games, seconds),
        **order,
    )
    with carried_out(asked) as (session, summary):
        weights = Weights.of(session.writer.stored(session.job), whole=True)
        above = excess(session.job, weights)
        quality = {"effective_games": round(weights.effective, 1), "excess": above}
        tell_games(session, summary, as_json, quality, sample_text(weights, above))

from typing import Any

import click

from gpusearch.cli import search_options as options
from gpusearch.cli.inputs import game_option
from gpusearch.cli.output import json_option
from gpusearch.cli.problem_options import problem_options
from gpusearch.errors import InputError
from gpusearch.runtime.options import ProblemOptions, option_name


@click.command("walk", cls=options.SearchCommand)
@click.argument("file")
@game_option
@options.games_option
@options.time_option
@click.option(
    "--minimise-symmetry",
    "--minimize-symmetry",
    is_flag=True,
    help="Drive down the share of squares that match the board's quarter turn.",
)
@problem_options
@options.knob_options
@options.first_restart_option
@options.order_options
@json_option
def command(
    file: str,
    game: int | None,
    games: int | None,
    seconds: float | None,
    minimise_symmetry: bool,
    problem_options: ProblemOptions,
    as_json: bool,
    **order: Any,
) -> None:
    """Wander from a perfect game to others, through perfect games only.

    FILE is a run, a text board or a record. Each new game ends a walk of its own, whose length is
    the --budget. The games are marked as walked, and never count as found from an empty board.
    With --family or --hole, every game keeps that symmetry or that hole.
    """
    from gpusearch.cli.searching import carried_out, tell_games
    from gpusearch.runtime.plan import Stop
    from gpusearch.runtime.request import Request
    from gpusearch.store.game_file import pick_entry
    from gpusearch.tasks.walk import walk_from

    for name in problem_options.given:
        if name not in (*problem_options.rules_options, "family", "hole"):
            raise InputError(
                f"A walk can keep a --family and a --hole, but not {option_name(name)}."
            )
    origin = pick_entry(file, game, **problem_options.rules_options).position
    problem = problem_options.problem("C1", origin.rules)
    extra = walk_from(origin, problem, minimise_symmetry)
    asked = Request(
        kind="walk",
        problem=lambda: problem,
        clashes=lambda stored: [] if stored == problem else [file],
        inputs=[file, *problem_options.files],
        extra=extra,
        stop=Stop(None, games, seconds),
        **order,
    )
    with carried_out(asked) as (session, summary):
        tell_games(session, summary, as_json)

"""`gpusearch moves`"""

import click

from gpusearch.cli.inputs import game_option, legal_entry
from gpusearch.cli.output import json_option, print_json
from gpusearch.cli.problem_options import problem_options
from gpusearch.runtime.options import ProblemOptions


@click.command("moves")
@click.argument("file", metavar="POSITION")
@click.option(
    "--colour",
    "--color",
    "who",
    metavar="C",
    help="1 to 4, or a name. By default, whoever is to play; a blocked colour passes.",
)
@game_option
@problem_options
@json_option
def command(
    file: str, who: str | None, game: int | None, problem_options: ProblemOptions, as_json: bool
) -> None:
    """List the legal moves in a position."""
    from gpusearch.rules.legality import legal_moves, to_play
    from gpusearch.rules.ruleset import COLOUR_NAMES

    position = legal_entry(file, game, **problem_options.rules_alone()).position
    rules = position.rules
    colour = to_play(position) if who is None else rules.colour(who)
    name = None if colour is None else COLOUR_NAMES[colour]
    moves = [] if colour is None else legal_moves(position, colour)
    squares = [rules.board.names(move.squares) for move in moves]
    pieces = [position.piece(move) for move in moves]
    if as_json:
        print_json({"colour": name, "count": len(moves), "moves": squares, "pieces": pieces})
    elif name is None:
        click.echo(f"The game is over: no colour can move ({rules}).")
    elif not moves:
        click.echo(f"{name.title()} has no legal move, and passes ({rules}).")
    else:
        click.echo("\n".join(f"{p:<3} {s}" for p, s in zip(pieces, squares, strict=True)))
        click.echo(
            f"{name.title()} has {len(moves):,} legal move{'s' * (len(moves) > 1)} ({rules})."
        )

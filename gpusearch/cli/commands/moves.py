from typing import Any

import click

from gpusearch.cli.inputs import game_option
from gpusearch.cli.output import print_json
from gpusearch.cli.problem_options import problem_keywords
from gpusearch.cli.sections import subcommand
from gpusearch.words import counted


@subcommand()
@click.argument("file", metavar="POSITION")
@click.option(
    "--colour",
    "--color",
    "who",
    metavar="C",
    help="1 to 4, or a name. By default, whoever is to play; a blocked colour passes.",
)
@game_option
@problem_keywords
def command(file: str, who: str | None, game: int | None, as_json: bool, **options: Any) -> None:
    """List the legal moves in a position."""
    from gpusearch.api.reading import legal_game
    from gpusearch.rules.ruleset import COLOUR_NAMES

    found = legal_game(file, game, options)
    position, rules, (colour, moves) = found._position, found._position.rules, found._choices(who)
    name = None if colour is None else COLOUR_NAMES[colour]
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
        click.echo(f"{name.title()} has {counted(len(moves), 'legal move')} ({rules}).")

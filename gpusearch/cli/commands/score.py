from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli.inputs import game_option
from gpusearch.cli.output import print_json
from gpusearch.cli.problem_options import problem_keywords
from gpusearch.cli.sections import subcommand
from gpusearch.cli.values import Count

if TYPE_CHECKING:
    from gpusearch.rules.position import Position


@subcommand()
@click.argument("file", metavar="POSITION")
@game_option
@click.option(
    "--players",
    type=Count(1, 4),
    help="2: blue and red against yellow and green. 3: green is shared and counts for nobody.",
)
@problem_keywords
def command(
    file: str, game: int | None, players: int | None, as_json: bool, **options: Any
) -> None:
    """Score a position.

    Each square in hand costs a point. A colour that placed every piece gains 15, or 20 if its
    single square came last. In 3d, each face seen from above gains a point, and each piece in hand
    costs one.
    """
    from gpusearch.api.reading import legal_game

    found = legal_game(file, game, options)
    result = found.score(players)
    if as_json:
        print_json(result)
    else:
        _print(found._position, found._teams(players), result)


def _print(position: Position, teams: list[tuple[int, ...]], result: dict[str, Any]) -> None:
    from gpusearch.rules.contact import GOING_OUT, SINGLE_SQUARE_LAST
    from gpusearch.rules.ruleset import COLOUR_NAMES

    names = COLOUR_NAMES[: position.rules.colours]
    placed = "Squares" if position.rules.board.is_flat else "Cubes"
    click.echo(f"{position.rules}\n{'':8}Score  {placed:>7}  In hand")
    for colour, name in enumerate(names):
        points = f"{result['scores'][colour]:+}{' ' if result['certain'][colour] else '*'}"
        in_hand = " ".join(position.unplaced(colour)) or "-"
        click.echo(f"{name:8}{points:>6} {result['squares'][colour]:7}  {in_hand}")
    if len(teams) < len(names):
        for number, (team, points) in enumerate(zip(teams, result["players"], strict=True), 1):
            click.echo(f"Player {number} ({' and '.join(names[c] for c in team)}): {points:+}")
    if not all(result["certain"]):
        click.echo(
            f"* The order of the moves is unknown, and so is the last-piece bonus: this is "
            f"+{SINGLE_SQUARE_LAST}, not +{GOING_OUT}, if the single square came last."
        )
    if not result["finished"]:
        click.echo("The game is not over: there are legal moves left.")

"""`gpusearch show`"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from gpusearch.cli.inputs import check_one_way_to_choose, game_option, progress
from gpusearch.cli.output import json_option, print_json
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.selection_options import selection_options
from gpusearch.cli.values import Count
from gpusearch.errors import GpusearchError
from gpusearch.runtime.options import ProblemOptions

if TYPE_CHECKING:
    from gpusearch.analysis.selection import Selection
    from gpusearch.store.game_file import GameFile
    from gpusearch.views.terminal.card import Card

_MOST_SHOWN = 1_000


@click.command("show")
@click.argument("file")
@game_option
@click.option("--limit", type=Count(1, _MOST_SHOWN), help="How many games to show; by default one.")
@selection_options
@problem_options
@json_option
def command(
    file: str,
    game: int | None,
    limit: int | None,
    selection: Selection,
    problem_options: ProblemOptions,
    as_json: bool,
) -> None:
    """Draw a game of a run, or any position, in the terminal.

    Of a run that has found no game, this shows the best position that it reached.
    """
    from rich.console import Console

    from gpusearch.store.game_file import GameFile

    check_one_way_to_choose(game, selection)
    with GameFile(file, **problem_options.rules_alone()) as source:
        cards = list(_cards(source, game, limit or selection.unlike or 1, selection))
    if not cards:
        raise GpusearchError(f"{file} holds no game that passes --where. Loosen the condition.")
    if as_json:
        print_json({"games": [card.to_json() for card in cards]})
        return
    console = Console()
    for index, card in enumerate(cards):
        console.line(bool(index))
        console.print(card)


def _cards(source: GameFile, game: int | None, limit: int, selection: Selection) -> Iterator[Card]:
    from itertools import islice

    from gpusearch.store.game_file import checked
    from gpusearch.views.terminal.card import Card

    run, first = source.run, game or 0
    if run and not run.games and game is None:
        yield Card(source.best_position())
    elif selection:
        with progress("Choosing", source.length) as advance:
            picked = list(selection.pick(source.games(advance), limit))
        total = run.games if run else None
        yield from (Card(p.position, p.game, p.job, p.restart, total) for p in picked)
    elif run:
        for number in range(first, max(min(first + limit, run.games), first + 1)):
            block = checked(run.game(number))
            yield Card(block.position(), number, block.job, int(block.numbers[0]), run.games)
    else:
        for number, entry in enumerate(islice(source.entries_from(first), limit), first):
            yield Card(entry.position, number)

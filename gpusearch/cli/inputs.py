"""What commands share in reading any FILE, be it a run, text boards or a record."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli.output import say
from gpusearch.cli.values import Count
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.formats.reading import Entry, FileName
    from gpusearch.rules.position import Position
    from gpusearch.search.sources import GameFile
    from gpusearch.store.stored import Advance

game_option = click.option(
    "--game", type=Count(0), metavar="K", help="Which game of the file, counted from 0."
)


def pick_entry(path: FileName, game: int | None, **hints: Any) -> Entry:
    """Game number `game`. With None, the first, or the best position of a run that has no game."""
    from gpusearch.formats.reading import Entry
    from gpusearch.search.sources import GameFile, checked

    with GameFile(path, **hints) as file:
        if file.run and (file.run.games or game is not None):
            return Entry(checked(file.run.game(game or 0)).position())
        if file.run:
            return Entry(best_position(file))
        entries = file.entries_from(game or 0)
        first = next(entries)
        with suppress(InputError):  # what follows need not be readable
            if game is None and next(entries, None):
                say(f"{path} holds several positions, and this is the first.")
        return first


def best_position(file: GameFile) -> Position:
    """What there is to show of a run that has no game."""
    if (best := file.best()) is None:
        raise InputError(f"{file.path} holds no game. Go on with `gpusearch run --resume`.")
    say(f"{file.path} holds no game, so this is the best position that its search reached.")
    return best


def check_one_way_to_choose(game: int | None, selection: object) -> None:
    if game is not None and selection:
        raise InputError("--game names one game. Leave it out to use --where, --sort or --unlike.")


def progress(doing: str, total: int) -> AbstractContextManager[Advance]:
    """A meter, unless the amount of work is unknown."""
    from gpusearch.store.stored import unwatched
    from gpusearch.views.meter import meter

    return meter(doing, total) if total else nullcontext(unwatched)


def legal_entry(path: FileName, game: int | None, **hints: Any) -> Entry:
    """As `pick_entry`, for a command whose answer means nothing in an illegal position."""
    from gpusearch.rules.legality import faults

    entry = pick_entry(path, game, **hints)
    for fault in faults(entry.position, turns=False):
        rules = entry.position.rules
        raise InputError(f"{path} is not a legal position ({rules}): {fault.message}.")
    return entry

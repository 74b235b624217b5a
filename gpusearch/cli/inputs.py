"""What commands share in reading any FILE, be it a run, text boards or a record."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli.values import Count
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.formats.entry import Entry
    from gpusearch.formats.reading import FileName
    from gpusearch.store.stored import Advance

game_option = click.option(
    "--game", type=Count(0), metavar="K", help="Which game of the file, counted from 0."
)


def check_one_way_to_choose(game: int | None, selection: object) -> None:
    if game is not None and selection:
        raise InputError("--game names one game. Leave it out to use --where, --sort or --unlike.")


def progress(doing: str, total: int) -> AbstractContextManager[Advance]:
    from gpusearch.views.terminal.progress import meter

    return meter(doing, total)


def legal_entry(path: FileName, game: int | None, **hints: Any) -> Entry:
    """As `pick_entry`, for a command whose answer means nothing in an illegal position."""
    from gpusearch.rules.legality import faults
    from gpusearch.store.game_file import pick_entry

    entry = pick_entry(path, game, **hints)
    for fault in faults(entry.position, turns=False):
        rules = entry.position.rules
        raise InputError(f"{path} is not a legal position ({rules}): {fault.message}.")
    return entry

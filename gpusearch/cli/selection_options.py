"""--where, --sort and --unlike, the same for every command that chooses among games."""

import functools
from collections.abc import Callable
from typing import Any

import click

from gpusearch.analysis.catalogue import MEASURES
from gpusearch.analysis.conditions import MAX_UNLIKE, parse_condition, parse_order
from gpusearch.cli.values import Count

Command = Callable[..., Any]

where_option = click.option(
    "--where",
    metavar="CONDITION",
    multiple=True,
    callback=lambda _context, _option, texts: tuple(map(parse_condition, texts)),
    help=f"Keep games such as 'holes<=4' or symmetry=C2; may be repeated. The measures are "
    f"{', '.join(MEASURES)}.",
)


def selection_options(command: Command) -> Command:
    """Adds the options, and passes one `Selection` as `selection`."""

    @where_option
    @click.option("--sort", metavar="MEASURE", help="Least first; -MEASURE puts the most first.")
    @click.option("--unlike", type=Count(1, MAX_UNLIKE), help="Pick the N games that differ most.")
    @functools.wraps(command)
    def with_selection(where: Any, sort: str | None, unlike: int | None, **others: Any) -> Any:
        from gpusearch.analysis.selection import Selection

        order = None if sort is None else parse_order(sort)
        return command(selection=Selection(where, order, unlike), **others)

    return with_selection

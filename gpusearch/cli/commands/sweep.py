from typing import Any

import click

import gpusearch
from gpusearch.cli import search_options as shared
from gpusearch.cli.problem_options import problem_keywords
from gpusearch.cli.sections import subcommand
from gpusearch.cli.values import Count
from gpusearch.jobs.limits import DEFAULT_ATTEMPTS, MAX_ATTEMPTS


@subcommand()
@click.option(
    "--openers",
    type=Count(1, 4),
    metavar="K",
    help="How many of blue's first pieces a cell pins, 1 to 4.  [required, unless resumed]",
)
@click.option(
    "--attempts",
    type=Count(1, MAX_ATTEMPTS),
    default=DEFAULT_ATTEMPTS,
    show_default=True,
    help="Leave a cell open after about N restarts.",
)
@shared.time_option
@problem_keywords
@shared.run_file_options
@shared.local_search_options
def command(**options: Any) -> None:
    """Look for a perfect game after each way to choose blue's first K pieces.

    Each such list is a cell. It ends solved, proved impossible, or open. `gpusearch plot sweep`
    draws the cells.
    """
    from gpusearch.cli.searching import print_cells, search

    search(gpusearch.sweep, print_cells, **options)

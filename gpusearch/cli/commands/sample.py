from typing import Any

import click

import gpusearch
from gpusearch.cli import search_options as shared
from gpusearch.cli.problem_options import problem_keywords
from gpusearch.cli.sections import subcommand


@subcommand()
@shared.games_option
@shared.time_option
@click.option(
    "--keep-all",
    is_flag=True,
    help="Keep each restart's game. That is quicker, but fair only if the weights are used.",
)
@shared.weighing_budget_option
@problem_keywords
@shared.run_file_options
def command(**options: Any) -> None:
    """Draw perfect games so that each is about as likely as any other.

    A search has habits, and this has next to none. What is left of them is in each game's weight,
    which stats, plot and report use.
    """
    from gpusearch.cli.searching import print_sample, search

    search(gpusearch.sample, print_sample, **options)

from typing import Any

import click

import gpusearch
from gpusearch.cli import search_options as shared
from gpusearch.cli.problem_options import problem_keywords
from gpusearch.cli.sections import subcommand
from gpusearch.cli.values import Count
from gpusearch.jobs.limits import COUNT_RESTARTS, COUNT_SECONDS

_EPILOG = f"With no limit given, it stops after {COUNT_SECONDS} s or {COUNT_RESTARTS:,} restarts."


@subcommand(_EPILOG)
@click.option("--exact", is_flag=True, help="Count one by one, on the CPU. For small problems.")
@shared.time_option
@click.option("--restarts", type=Count(), help="Stop an estimate after N restarts.")
@shared.weighing_budget_option
@problem_keywords
@shared.run_file_options
def command(**options: Any) -> None:
    """Estimate how many perfect games a problem has, or count them exactly.

    Games count as different if their finished boards differ, and a family counts every board with
    at least its symmetry. An estimate has a 95% interval, and keeps its work in a run file.
    """
    from gpusearch.cli.searching import count_exactly, print_count, search

    if options["exact"]:
        count_exactly(**options)
    else:
        search(gpusearch.count, print_count, **options)

from typing import Any

import click

import gpusearch
from gpusearch.cli.inputs import study_options
from gpusearch.cli.output import print_json, say
from gpusearch.cli.sections import subcommand
from gpusearch.errors import InputError


@subcommand()
@study_options
@click.option("--maps", is_flag=True, help="With --json, add the heatmaps and the contact tables.")
def command(files: tuple[str, ...], as_json: bool, maps: bool, **options: Any) -> None:
    """Sum up the games in runs, text boards or records.

    Games of different problems or samplers are kept apart. Ranges are 95% intervals.
    """
    from rich.console import Console

    from gpusearch.api.studies import open_study
    from gpusearch.views.summary import sifting_tables, summary_table

    if maps and not as_json:
        raise InputError("--maps needs --json. To see the maps, use `gpusearch plot`.")
    if as_json:
        print_json(gpusearch.stats(*files, maps=maps, progress=True, **options))
        return
    console = Console(highlight=False, markup=False, emoji=False)
    with open_study(files, progress=True, **options) as study:
        for group in study.groups:
            console.print(summary_table(group), "")
        for part in (part for sifting in study.siftings for part in sifting_tables(sifting)):
            console.print(part, "")
    if not study.groups:
        say(study.why_no_games)
        return
    has_ranges = any(group.tally.is_sample for group in study.groups)
    console.print(*["Ranges are 95% intervals."] * has_ranges, *study.notes)
    if study.warning:
        console.print(f"\nWarning: {study.warning}", style="bold")

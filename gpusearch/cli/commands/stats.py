"""`gpusearch stats`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.study_options import study_options
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.analysis.study import Study


@click.command("stats")
@study_options
@json_option
@click.option("--maps", is_flag=True, help="With --json, add the heatmaps and the contact tables.")
def command(files: tuple[str, ...], study: Study, as_json: bool, maps: bool) -> None:
    """Sum up the games in runs, text boards or records.

    Games of different problems or samplers are kept apart. Ranges are 95% intervals.
    """
    from rich.console import Console

    from gpusearch.analysis.summary import summary
    from gpusearch.views.summary import summary_table

    if maps and not as_json:
        raise InputError("--maps needs --json. To see the maps, use `gpusearch plot`.")
    if not study.groups:
        say(study.why_no_games)
    if as_json:
        print_json(summary(study.groups, maps))
        return
    console = Console(highlight=False, markup=False, emoji=False)
    for group in study.groups:
        console.print(summary_table(group), "")
    if study.groups:
        console.print("Ranges are 95% intervals.", *study.notes)

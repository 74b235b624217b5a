"""`gpusearch report`"""

from pathlib import Path
from typing import Any

import click

from gpusearch.cli.inputs import overwrite_option, study_options
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.sections import Command


@click.command("report", cls=Command)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="PAGE",
    default="report.html",
    show_default=True,
    help="The page to write.",
)
@overwrite_option
@study_options
@json_option
def command(
    output: Path, overwrite: bool, files: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Write one self-contained page with a gallery and every plot."""
    from gpusearch.api.studies import open_study, write_report

    with open_study(files, progress=True, **options) as study:
        write_report(study, output, overwrite)
    if as_json:
        games = sum(group.tally.games for group in study.groups)
        print_json({"file": str(output), "games": games, "warning": study.warning})
    say(f"Wrote {output}")

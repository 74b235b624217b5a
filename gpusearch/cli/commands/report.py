"""`gpusearch report`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpusearch.cli.destination import overwrite_option, write
from gpusearch.cli.inputs import progress
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.study_options import study_options
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.analysis.study import Study


@click.command("report")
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
    output: Path, overwrite: bool, files: tuple[str, ...], study: Study, as_json: bool
) -> None:
    """Write one self-contained page with a gallery and every plot."""
    from gpusearch.formats.destination import check_destination, promised_format
    from gpusearch.views.pages.report import report_html
    from gpusearch.views.plots import KINDS

    check_destination(output, files, overwrite)
    if promised_format(output) not in (None, "html"):
        raise InputError(f"{output} is no name for a web page. End it in .html.")
    games = sum(group.tally.games for group in study.groups)
    if not games:
        say(study.why_no_games)
    with progress("Drawing", len(KINDS)) as advance:
        write(output, report_html(study, advance).encode())
    if as_json:
        print_json({"file": str(output), "games": games})
    say(f"Wrote {output}")

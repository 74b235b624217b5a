"""`gpusearch plot`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpusearch.cli.destination import overwrite_option, picture_format, write
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.study_options import study_options
from gpusearch.errors import InputError
from gpusearch.views.plots import KINDS

if TYPE_CHECKING:
    from gpusearch.analysis.study import Study

_LISTED = "\n".join(f"  {name:11} {kind.summary}" for name, kind in KINDS.items())


@click.command("plot", epilog=f"\b\nKIND is one of:\n{_LISTED}")
@click.argument("kind", metavar="KIND", type=click.Choice(tuple(KINDS), case_sensitive=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="PICTURE",
    help="A .png or .svg file.  [default: KIND.png]",
)
@overwrite_option
@study_options
@json_option
def command(
    kind: str,
    output: Path | None,
    overwrite: bool,
    files: tuple[str, ...],
    study: Study,
    as_json: bool,
) -> None:
    """Draw heatmaps, charts or sweep matrices as PNG or SVG.

    Games of different problems or samplers are shown side by side.
    """
    from gpusearch.formats.destination import check_destination
    from gpusearch.views.plots.panels import MAX_PANELS, panels_of, picture

    output = output or Path(f"{kind}.png")
    form, of_games = picture_format(output), KINDS[kind].of_games
    check_destination(output, files, overwrite)
    if study.notes and not of_games:
        raise InputError(f"`plot {kind}` shows restarts, so leave out --where and --equal-openers.")
    panels = panels_of(kind, study)
    if of_games and not study.groups:
        raise InputError(study.why_no_games)
    if not panels:
        raise InputError(f"`plot {kind}` does not apply here: it needs {KINDS[kind].needs}.")
    if len(panels) > MAX_PANELS:
        raise InputError(f"That is {len(panels):,} panels, and {MAX_PANELS} fit. Give fewer files.")
    groups = study.groups if of_games else []
    notes = [f"{group.label}: {group.size}; {group.description}." for group in groups]
    write(output, picture(panels, form, kind, [*study.notes, *notes]))
    if as_json:
        print_json({"file": str(output), "panels": [panel.title for panel in panels]})
    say(f"Wrote {output}")

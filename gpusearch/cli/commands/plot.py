"""`gpusearch plot`"""

from pathlib import Path
from typing import Any

import click

import gpusearch
from gpusearch.cli.inputs import overwrite_option, study_options
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.sections import Command
from gpusearch.views.plots import KINDS

_LISTED = "\n".join(f"  {name:11} {kind.summary}" for name, kind in KINDS.items())


@click.command("plot", cls=Command, epilog=f"\b\nKIND is one of:\n{_LISTED}")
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
    kind: str, output: Path | None, files: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Draw heatmaps, charts or sweep matrices as PNG or SVG.

    Games of different problems or samplers are shown side by side.
    """
    output = output or Path(f"{kind}.png")
    figure = gpusearch.plot(kind, *files, output=output, progress=True, **options)
    if as_json:
        panels = [axes.get_label() for axes in figure.axes if axes.get_title()]
        print_json({"file": str(output), "panels": panels})
    say(f"Wrote {output}")

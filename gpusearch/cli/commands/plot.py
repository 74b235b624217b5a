from pathlib import Path
from typing import Any

import click

import gpusearch
from gpusearch.cli.inputs import output_options, study_options
from gpusearch.cli.output import print_json, say
from gpusearch.cli.sections import subcommand
from gpusearch.views.plots import KINDS

_LISTED = "\n".join(f"  {name:11} {kind.summary}" for name, kind in KINDS.items())


@subcommand(f"\b\nKIND is one of:\n{_LISTED}")
@click.argument("kind", metavar="KIND", type=click.Choice(tuple(KINDS), case_sensitive=False))
@output_options("PICTURE", "A .png or .svg file.  [default: KIND.png]")
@study_options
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

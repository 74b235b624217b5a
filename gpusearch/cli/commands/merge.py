import signal
import sys
from pathlib import Path
from typing import Any

import click

import gpusearch
from gpusearch.cli.commands import inspect
from gpusearch.cli.inputs import output_options
from gpusearch.cli.output import say
from gpusearch.cli.sections import subcommand


@subcommand()
@click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path)
)
@output_options("FILE", "The run file to write.", required=True)
@click.pass_context
def command(
    context: click.Context, files: tuple[Path, ...], output: Path, overwrite: bool, as_json: bool
) -> None:
    """Join run files of one problem into one.

    A restart that several files have is kept once. Each game keeps its seed and its restart's
    number.
    """
    from gpusearch.runtime.status import Watcher

    watcher: Any = Watcher(say=say)
    # Leaving by an exception removes the half-written file.
    usual = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        gpusearch.merge(files, output=output, overwrite=overwrite, progress=watcher).close()
    finally:
        signal.signal(signal.SIGTERM, usual)
    context.invoke(inspect.command, file=output, as_json=as_json)

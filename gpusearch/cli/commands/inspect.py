from pathlib import Path

import click

import gpusearch
from gpusearch.cli.output import print_json
from gpusearch.cli.sections import subcommand


@subcommand()
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path, as_json: bool) -> None:
    """Tell what a run file holds, and check it for damage.

    The run may still be going on.
    """
    from gpusearch.views.terminal.contents import contents_text

    with gpusearch.open_run(file) as run:
        if as_json:
            print_json(run.inspect())
        else:
            click.echo(contents_text(run._open))

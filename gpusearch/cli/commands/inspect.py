from pathlib import Path

import click

from gpusearch.cli.output import json_option, print_json


@click.command("inspect")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def command(file: Path, as_json: bool) -> None:
    """Tell what a run file holds, and check it for damage.

    The run may still be going on.
    """
    from gpusearch.store.reader import open_run
    from gpusearch.views.terminal.contents import contents, contents_text

    with open_run(file) as run:
        if as_json:
            print_json(contents(run))
        else:
            click.echo(contents_text(run))

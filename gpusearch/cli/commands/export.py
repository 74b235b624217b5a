"""`gpusearch export`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gpusearch.cli.inputs import check_one_way_to_choose, game_option, progress
from gpusearch.cli.output import json_option, print_json, say
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.selection_options import selection_options
from gpusearch.cli.streams import ending_with_its_reader
from gpusearch.cli.values import Count
from gpusearch.errors import GpusearchError, InputError
from gpusearch.runtime.options import ProblemOptions

if TYPE_CHECKING:
    from gpusearch.analysis.selection import Selection


@click.command("export")
@click.argument("file")
@click.option(
    "--format",
    "kind",
    metavar="text|csv|blksgf|svg|png",
    help="By default, what the name after -o ends in, or else text.",
)
@click.option("-o", "--output", metavar="PATH", help="A file, a folder, or - for standard output.")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@click.option("--limit", type=Count(), help="At most this many games.")
@game_option
@selection_options
@problem_options
@json_option
def command(
    file: str,
    kind: str | None,
    output: str | None,
    overwrite: bool,
    limit: int | None,
    game: int | None,
    selection: Selection,
    problem_options: ProblemOptions,
    as_json: bool,
) -> None:
    """Write games as text boards, CSV, Pentobi records or pictures.

    Text and CSV hold every game, and go to standard output by default. The other formats take a
    file for each game: the first game, as many as --limit says, or all if -o names a folder.
    """
    from gpusearch.store.game_file import GameFile
    from gpusearch.views.export import STREAMS, Export, format_of

    check_one_way_to_choose(game, selection)
    kind = format_of(output, kind)
    if as_json and (output == "-" or (not output and kind in STREAMS)):
        raise InputError(
            "With --json, standard output is taken. Name a file for the games with -o."
        )
    with GameFile(file, **problem_options.rules_alone()) as source:
        export = Export(
            source,
            kind,
            output or None,
            game,
            selection,
            limit,
            overwrite,
            say,
            progress,
            problem_options.files,
        )
        with ending_with_its_reader():
            games, files = export.write()
    if as_json:
        print_json({"games": games, "files": list(map(str, files))})
    if not games:
        why = f"{file} holds no game{' that passes --where' if selection.where else ''}."
        if kind not in STREAMS:
            raise GpusearchError(f"{why} Nothing was written.")
        say(why)
    elif files:
        names = f"{files[0]}{f' ... {files[-1]}' if files[1:] else ''}"
        say(f"Wrote {games:,} game{'s' * (games > 1)} to {names}")

from pathlib import Path
from typing import Any

from gpusearch.cli.inputs import output_options, study_options
from gpusearch.cli.output import print_json, say
from gpusearch.cli.sections import subcommand


@subcommand()
@output_options("PAGE", "The page to write.", default="report.html", show_default=True)
@study_options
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

"""`gpusearch verify`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli.inputs import progress
from gpusearch.cli.output import json_option, print_json
from gpusearch.cli.problem_options import problem_options
from gpusearch.runtime.options import ProblemOptions

if TYPE_CHECKING:
    from gpusearch.check.files import Refusal, Verification
    from gpusearch.rules.problem import Problem
    from gpusearch.rules.ruleset import Ruleset


@click.command("verify")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@problem_options
@json_option
@click.pass_context
def command(
    context: click.Context, files: tuple[str, ...], problem_options: ProblemOptions, as_json: bool
) -> None:
    """Check that every game in runs, text boards or records is perfect.

    A run's games must solve its problem too. Options such as --family and --hole add constraints.
    Exits with 1 if any game is refused. - reads standard input.
    """
    from gpusearch.check.files import verify, workload
    from gpusearch.store.game_file import GameFile

    def ask(rules: Ruleset) -> Problem | None:
        return problem_options.problem("C1", rules) if problem_options.has_constraints else None

    perfect, refused, refusals = 0, 0, []
    for path in files:
        with (
            GameFile(path, **problem_options.rules_options) as file,
            progress(f"Verifying {path}", workload(file)) as advance,
        ):
            found = verify(file, ask, advance)
        perfect, refused = perfect + found.perfect, refused + found.refused
        refusals += [_record(path, refusal) for refusal in found.refusals]
        if not as_json:
            _print(path, found)
    if as_json:
        print_json({"perfect": perfect, "refused": refused, "refusals": refusals})
    elif len(files) > 1:
        click.echo(f"In all: {perfect:,} perfect, {refused:,} refused")
    context.exit(1 if refused else 0)


def _print(path: str, found: Verification) -> None:
    for game, verdict, _, line, restart in found.refusals:
        place = f" (line {line})" if line else "" if restart is None else f" (restart {restart})"
        click.echo(f"{path}{f', game {game}{place}' if found.games > 1 else ''}: {verdict}")
    if unlisted := found.refused - len(found.refusals):
        click.echo(f"{path}: {unlisted:,} more are refused")
    subjects = list(found.subjects)
    about = "; ".join(subjects[:3]) + "; ..." * (len(subjects) > 3)
    click.echo(f"{path}: {found.perfect:,} perfect, {found.refused:,} refused ({about})")


def _record(path: str, refusal: Refusal) -> dict[str, Any]:
    from gpusearch.rules.ruleset import COLOUR_NAMES

    fault, rules = refusal.verdict.fault, refusal.rules
    return {
        "file": path,
        "game": refusal.game,
        "verdict": refusal.verdict.standing,
        "reason": refusal.verdict.reason,
        "rule": fault and fault.rule,
        "colour": fault and COLOUR_NAMES[fault.move.colour],
        "piece": fault and rules.piece_on(fault.move.squares),
        "squares": fault and rules.board.names(fault.squares).split(","),
    }

"""The files and options that `stats`, `plot` and `report` have in common."""

import functools
from typing import Any

import click

from gpusearch.cli.inputs import progress
from gpusearch.cli.problem_options import problem_options
from gpusearch.cli.selection_options import Command, where_option
from gpusearch.errors import InputError
from gpusearch.runtime.options import ProblemOptions


def study_options(command: Command) -> Command:
    """Passes the name of every file that is read as `files`, and the games as `study`."""

    @click.argument("files", metavar="FILE...", nargs=-1, required=True)
    @where_option
    @click.option(
        "--equal-openers", is_flag=True, help="Weigh games so that blue's openers count the same."
    )
    @problem_options
    @functools.wraps(command)
    def with_study(
        files: tuple[str, ...],
        where: Any,
        equal_openers: bool,
        problem_options: ProblemOptions,
        **others: Any,
    ) -> Any:
        from gpusearch.analysis.study import Study

        if problem_options.has_constraints:
            raise InputError(
                "Only the options that say how to read a text board apply here. To choose among "
                "games, use --where, as in --where symmetry=C2 or --where openers=L5."
            )
        with Study(files, progress, where, equal_openers, **problem_options.rules_options) as study:
            return command(files=(*files, *problem_options.files), study=study, **others)

    return with_study

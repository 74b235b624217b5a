"""Commands whose help has sections: their own options first, then those that they share."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

from gpusearch.cli.output import json_option

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PROBLEM, SEARCH, FILES = "The problem", "The search", "The run file"
KNOBS = "Knobs (the defaults suit the problem)"  # only --help-all shows these


class _Shared(click.Option):
    def __init__(self, *args: Any, section: str, **details: Any) -> None:
        super().__init__(*args, **details)
        self.section = section


def shared_option(section: str) -> Callable[..., Decorator]:
    """As `click.option`, for an option that is listed under this title."""
    return partial(click.option, cls=_Shared, section=section)


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda f, option: option(f), options[::-1], command)


def subcommand(epilog: str | None = None) -> Callable[[Callable[..., Any]], click.Command]:
    """As `click.command`, for one that is named after its file and has --json."""

    def made(function: Callable[..., Any]) -> click.Command:
        name = function.__module__.rpartition(".")[2]
        command = json_option(click.command(name, cls=_Command, epilog=epilog)(function))
        return click.help_option(
            "--help-all",
            help="Show this message with the knobs of the search, and exit.",
            hidden=KNOBS not in map(_section, command.params),
            callback=_help_all,
        )(command)

    return made


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for title in "Options", PROBLEM, SEARCH, FILES, *[KNOBS] * (KNOBS in ctx.meta):
            records = (
                option.get_help_record(ctx) for option in options if _section(option) == title
            )
            if listed := list(filter(None, records)):
                with formatter.section(title):
                    formatter.write_dl(listed)


def _section(param: click.Parameter) -> str:
    return param.section if isinstance(param, _Shared) else "Options"


def _help_all(ctx: click.Context, param: click.Parameter, asked: bool) -> None:
    if asked:
        ctx.meta[KNOBS] = True
        click.echo(ctx.get_help())
        ctx.exit()

"""Help in sections: a command's own options first, then those that it shares with others."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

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


class Command(click.Command):
    def __init__(self, *args: Any, **details: Any) -> None:
        super().__init__(*args, **details)
        has_knobs = any(_section(param) == KNOBS for param in self.params)
        text = "Show this message with the knobs of the search, and exit."
        eager: dict[str, Any] = {"is_flag": True, "is_eager": True, "expose_value": False}
        self.params.append(
            click.Option(
                ["--help-all"], help=text, hidden=not has_knobs, callback=_help_all, **eager
            )
        )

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

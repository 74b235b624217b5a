"""The options that commands which search have in common. Each is a decorator."""

import functools
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from gpusearch.cli.values import Count, Duration
from gpusearch.jobs.limits import DEFAULT_GAMES, DEFAULT_TRACES, MAX_TRACES, MAX_WEIGHING_BUDGET
from gpusearch.jobs.settings import Settings

Command = Callable[..., Any]


class _Devices(click.ParamType[tuple[int, ...]]):
    name = "0,1,..."

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, ...]:
        from gpusearch.devices.choice import read_gpu_numbers

        if (numbers := read_gpu_numbers(str(value))) is None:
            self.fail(f"{str(value)[:40]!r} is not a list of GPU numbers such as 0,2.", param, ctx)
        return numbers


class _Knob(click.Option):
    """An option that `SearchCommand` lists apart."""


class SearchCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for title, knobs in (("Options", False), ("Knobs (the defaults suit the problem)", True)):
            helps = (o.get_help_record(ctx) for o in options if isinstance(o, _Knob) == knobs)
            with formatter.section(title):
                formatter.write_dl(list(filter(None, helps)))


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda f, option: option(f), options[::-1], command)


seed_option = click.option(
    "--seed", type=Count(0, 2**64 - 1), metavar="S", help="The same seed finds the same games."
)
time_option = click.option(
    "--time", "seconds", type=Duration(), help="Stop after this long, as in 90s, 5m or 2h."
)
games_option = click.option(
    "--games", type=Count(), help=f"Stop at N games.  [default: {DEFAULT_GAMES}]"
)
weighing_budget_option = click.option(
    "--budget",
    type=Count(1, MAX_WEIGHING_BUDGET),
    help="Steps for each restart; more make the weights more even.  [default: suits the problem]",
)
first_restart_option = click.option(
    "--first-restart",
    type=Count(0),
    metavar="K",
    help="Number the restarts from K, so that array jobs with one seed do different work.",
)
# Passes `backend`, `threads` and `devices`.
hardware_options = _together(
    click.option(
        "--backend",
        type=click.Choice(("auto", "cpu", "cuda"), case_sensitive=False),
        default="auto",
        help="Where to search. auto takes the GPUs that work, with the CPU beside them.",
    ),
    click.option("--threads", type=Count(), help="CPU threads.  [default: one for each CPU]"),
    click.option("--devices", type=_Devices(), help="Which GPUs to use.  [default: all]"),
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Search on the workers of this Dask scheduler."
)
# Passes `output`, `resume` and `overwrite`.
file_options = _together(
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="The run file to write.  [default: a fresh name]",
    ),
    click.option("--resume", is_flag=True, help="Go on with FILE, or start it if there is none."),
    click.option("--overwrite", is_flag=True, help="Replace FILE if it exists."),
)
_traces_option = click.option(
    "--traces",
    type=Count(0, MAX_TRACES),
    help=f"Store the depth traces of the first N restarts.  [default: {DEFAULT_TRACES}]",
)


def order_options(command: Command) -> Command:
    """All that a search into a run file takes. Passes keywords for `search.order.Order`."""
    return _traces_option(untraced_order_options(command))


def untraced_order_options(command: Command) -> Command:
    """The same for restarts that have no depth traces."""

    @functools.wraps(command)
    def with_hardware(**options: Any) -> Any:
        from gpusearch.devices.hardware import Hardware

        chosen = {option.name: options.pop(option.name) for option in fields(Hardware)}
        return command(hardware=Hardware(**chosen), **options)

    shared = seed_option, hardware_options, scheduler_option, file_options
    return _together(*shared)(with_hardware)


def knob_options(command: Command) -> Command:
    """An option for each field of `Settings`. Passes them as one `settings`."""

    @functools.wraps(command)
    def with_settings(**options: Any) -> Any:
        knobs = {knob.name: options.pop(knob.name) for knob in fields(Settings)}
        return command(settings=Settings(**knobs), **options)

    return _together(*map(_knob_option, fields(Settings)))(with_settings)


def _knob_option(knob: Field[Any]) -> Callable[[Command], Command]:
    name, among, only = knob.name.replace("_", "-"), knob.metadata["among"], knob.metadata["only"]
    text = knob.metadata["help"] + (f" For {only} only." if only else "")
    option = functools.partial(click.option, cls=_Knob, help=text)
    if isinstance(among, tuple):
        return option(f"--{name}", type=click.Choice(among, case_sensitive=False))
    if isinstance(among, range):
        return option(f"--{name}", type=Count(among[0], among[-1]))
    return option(f"--{name}/--no-{name}", default=None)

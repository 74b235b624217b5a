"""The `gpusearch` command: finds subcommands in `commands/`, and turns errors into exit codes."""

import atexit
import gc
import importlib
import pkgutil
import sys
from typing import Any

import click

from gpusearch.cli import commands
from gpusearch.cli.output import saying_notices
from gpusearch.cli.signals import leave
from gpusearch.cli.streams import harden_streams
from gpusearch.errors import GpusearchError, InputError
from gpusearch.runtime.background import is_any_working
from gpusearch.version import __version__

_OTHER_SPELLINGS = {"optimize": "optimise"}


def _collect_less() -> None:
    """numba makes millions of lasting objects, which the collector would go through in vain."""
    gc.set_threshold(50_000, 20)
    atexit.register(gc.freeze)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = _OTHER_SPELLINGS.get(cmd_name, cmd_name)
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        if sys.stdout is not sys.__stdout__:  # a caller has set streams of its own
            return super().main(*args, **options)
        harden_streams()
        _collect_less()
        try:
            return super().main(*args, **options)
        except SystemExit as stop:
            if is_any_working():  # a proof that nobody needs now may be compiling for a minute
                leave(int(stop.code or 0))
            raise
        except OSError as error:  # in printing --help, before any command is invoked
            sys.exit(f"Error: {error}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with saying_notices():
                    return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(130)
        except (GpusearchError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gpusearch")
def main() -> None:
    """Find, count and study perfect games of Blokus, in which everyone places every piece."""

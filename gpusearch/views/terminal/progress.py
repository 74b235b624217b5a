"""A search's progress on standard error: a live bar on a terminal, plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from gpusearch.runtime.status import Status

_FIRST_LINE_SECONDS = 2.0
_LONGEST_GAP_SECONDS = 60.0


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{1 if seconds >= 1 else 2}f} s"
    minutes, hours, days = seconds / 60, seconds / 3600, seconds / 86400
    if minutes < 100:
        return f"{minutes:.0f} min"
    return f"{hours:.1f} h" if days < 2 else f"{days:,.0f} days"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe(status: Status) -> str:
    """The figures that tell how a search is going, the most telling first."""
    if not status.started:
        return "compiling" if status.compiling else "starting"
    parts = [status.note or counted(status.games, "game")]
    if status.steps or status.restarts:
        parts.append(counted(status.restarts, "restart"))
    if status.steps and not status.games:
        if status.best:
            parts[0] += f" (best: {len(status.best.placements)} pieces)"
        parts.append(counted(status.steps, "step"))
    left = status.seconds_left
    parts.append(duration(status.seconds) if left is None else f"{duration(left)} left")
    return ", ".join(parts)


@contextmanager
def showing_progress() -> Iterator[tuple[Callable[[Status], None], Callable[[str], None]]]:
    """Gives a function that shows a status, and one that prints a message above it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
    from rich.table import Column

    console = Console(stderr=True)
    say = partial(console.print, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield _plain_lines(), say
        return
    text = TextColumn("{task.description}", markup=False, table_column=Column(overflow="ellipsis"))
    columns = BarColumn(min(20, console.width // 6)), TaskProgressColumn(), text
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)

        def show(status: Status) -> None:
            total = None if status.fraction is None else 1
            bar.update(task, description=describe(status), total=total, completed=status.fraction)

        yield show, say


def _plain_lines() -> Callable[[Status], None]:
    """Lines come ever more rarely, so that a week's log stays readable."""
    gap = due = _FIRST_LINE_SECONDS

    def show(status: Status) -> None:
        nonlocal gap, due
        if status.seconds >= due:
            share = "" if status.fraction is None else f"{status.fraction:.0%}: "
            print(share + describe(status), file=sys.stderr, flush=True)
            gap = min(gap * 1.5, _LONGEST_GAP_SECONDS)
            due = status.seconds + gap

    return show

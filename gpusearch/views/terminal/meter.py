"""Progress through a file on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0  # most files are done by then, and need no meter
_LINE_SECONDS = 5.0


@contextmanager
def meter(doing: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each further amount that is done. Any thread may call it."""
    done, due = 0, time.monotonic() + _QUIET_SECONDS
    show: Callable[[float], None] | None = None

    def advance(count: int) -> None:
        nonlocal done, due, show
        done += count
        if time.monotonic() < due:
            return
        share = min(done / max(total, 1), 1)
        if sys.stderr.isatty():
            show = show or shown.enter_context(_bar(doing))
            show(share)
        else:
            print(f"{doing}: {share:.0%}", file=sys.stderr, flush=True)
            due = time.monotonic() + _LINE_SECONDS

    with ExitStack() as shown:
        yield advance


@contextmanager
def _bar(doing: str) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(doing), total=1)
        yield lambda share: bar.update(task, completed=share)

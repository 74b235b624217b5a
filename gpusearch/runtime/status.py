"""How far a search has come, and who is told."""

from collections.abc import Callable
from dataclasses import dataclass

from gpusearch.jobs.batch import Best

COMPILING = "Compiling the search. This is needed once, and may take a minute."


@dataclass
class Status:
    """Counts include what a resumed file held. `seconds` is for this call."""

    restarts: int = 0
    games: int = 0
    steps: int = 0  # those of unfinished restarts included
    best: Best | None = None
    compiling: bool = False
    started: bool = False
    seconds: float = 0.0
    fraction: float | None = None  # of the way to the nearest stop condition
    seconds_left: float | None = None
    note: str = ""  # what to tell instead of the number of games


@dataclass(frozen=True)
class Watcher:
    """Whoever follows a search. The callbacks should be quick."""

    progress: Callable[[Status], None] = lambda status: None  # ten times a second
    cancelled: Callable[[], bool] = lambda: False
    say: Callable[[str], None] = lambda message: None

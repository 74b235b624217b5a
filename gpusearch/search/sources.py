"""The games in any file: a run, text boards or a record."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from gpusearch.errors import InputError
from gpusearch.formats.reading import Entry, FileName, read_entries
from gpusearch.formats.recognition import Hints
from gpusearch.rules.position import Position
from gpusearch.store.reader import Run, is_run_file, open_run
from gpusearch.store.stored import Advance, GameBlock, unwatched


class GameFile:
    """A context manager. The keywords are those of `Hints`, which a run must agree with."""

    def __init__(self, path: FileName, **hints: Any) -> None:
        self.path, self.hints = path, hints
        self.run: Run | None = None
        with ExitStack() as stack:
            if Path(path).name and is_run_file(path):
                self.run = stack.enter_context(open_run(path))
                for stored in self.run.jobs:
                    Hints(**hints).check(stored.job.problem.rules)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def length(self) -> int:
        """A run's games or a text's lines, by which to measure progress. 0 for a pipe."""
        if self.run:
            return self.run.games
        if not (Path(self.path).is_file() and os.access(self.path, os.R_OK)):
            return 0
        with Path(self.path).open("rb") as text:
            return sum(chunk.count(b"\n") for chunk in iter(lambda: text.read(2**20), b""))

    def games(self, advance: Advance = unwatched) -> Iterator[GameBlock | Position]:
        """A run's games come in blocks, and all others one by one."""
        if self.run is None:
            yield from (entry.position for entry in self.entries(advance))
            return
        for block in self.run.game_blocks():
            yield checked(block)
            advance(len(block))

    def entries(self, advance: Advance = unwatched) -> Iterator[Entry]:
        """The positions of a file that is no run."""
        reached = 0
        for entry in read_entries(self.path, **self.hints):
            if entry.line:
                advance(entry.line - reached)
                reached = entry.line
            yield entry

    def entries_from(self, number: int) -> Iterator[Entry]:
        """Those from game `number` on. Raises InputError if there is no such game."""
        last = 0
        for last, entry in enumerate(self.entries()):
            if last >= number:
                yield entry
        if last < number:
            raise InputError(f"{self.path} has no game {number}. Choose from 0 to {last}.")

    def game(self, number: int) -> GameBlock | Position:
        if self.run:
            return checked(self.run.game(number))
        return next(self.entries_from(number)).position

    def best(self) -> Position | None:
        """The fullest position that a run has kept."""
        jobs = self.run.jobs if self.run else []
        kept = [best.position(stored.job.problem) for stored in jobs if (best := stored.best)]
        return max(kept, key=lambda position: len(position.moves), default=None)


def checked(block: GameBlock) -> GameBlock:
    """Raises InputError if a game cannot even be laid on its board."""
    if block.placements.max(initial=0) >= len(block.job.problem.rules.placements):
        raise InputError("A game holds a move that its board lacks. Run `gpusearch verify`.")
    return block

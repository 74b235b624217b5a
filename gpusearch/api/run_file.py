"""A run file, for a user of the library."""

import operator
import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from gpusearch.api.game import Game
from gpusearch.api.values import whole
from gpusearch.check.files import verify
from gpusearch.errors import GpusearchError, InputError
from gpusearch.runtime.replay import replay
from gpusearch.store import reader
from gpusearch.store.game_file import GameFile, checked


class Run(Sequence[Game]):
    """A run file as it was when opened: a sequence of its games, read as they are needed.

    Runs come from `run` and `open_run`. Close one, or use it in a `with` block.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        # What the command would print with --json, if a search has just returned this run.
        self.summary: dict[str, Any] | None = None
        self._cleanup = ExitStack()
        self._finalizer = weakref.finalize(self, self._cleanup.close)
        self._file = self._cleanup.enter_context(GameFile(path))
        if self._file.run is None:
            self._file.run = self._cleanup.enter_context(reader.open_run(path))  # says why not
        self._stored = self._file.run

    @property
    def path(self) -> Path:
        return self._stored.path

    @property
    def restarts(self) -> int:
        return self._stored.restarts

    @property
    def games(self) -> int:
        """How many games there are, repeats included. The same as `len`."""
        return self._stored.games

    @property
    def steps(self) -> int:
        return self._stored.steps

    @property
    def complete(self) -> bool:
        """Whether a stop condition was met."""
        return self._stored.complete

    @property
    def impossible(self) -> bool:
        """Whether an exhaustive search has proved that the problem has no solution."""
        return any(session.get("impossible") for session in self._stored.sessions)

    @cached_property
    def distinct(self) -> int:
        """How many different boards there are, square for square."""
        return self._open.distinct()

    @cached_property
    def signature(self) -> str:
        """A hash of all restarts and games. Equal signatures mean equal results."""
        return self._open.signature()

    def verify(self) -> None:
        """Read the whole file, and check each game. Raises GpusearchError at any fault."""
        found = verify(self._open_file)
        for refusal in found.refusals[:1]:
            raise GpusearchError(
                f"{found.refused:,} of the {found.games:,} games in {self.path} are refused. The "
                f"first is game {refusal.game}: {refusal.verdict.reason}."
            )

    def trace(self, restart: int) -> NDArray[np.uint8]:
        """The pieces on the board after each step of a restart, replayed if it is not stored.

        In a file of several jobs, it is the first job that has a restart of this number.
        """
        number = whole("restart", restart, 0, 2**63) or 0
        for stored in self._open.jobs:
            if number in stored.ranges:
                if number in stored.traced:
                    return stored.trace(number)
                return replay(stored.job, number).traces[number]
        raise InputError(f"{self.path} has no restart {number}.")

    def export(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        limit: int | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """Write games as `gpusearch export -o path` does, and return the files written.

        `format` is text, csv, blksgf, svg or png. By default the path's suffix tells it.
        """
        from gpusearch.views.export import Export, format_of

        kind, limit = format_of(os.fspath(path), format), whole("limit", limit)
        export = Export(self._open_file, kind, os.fspath(path), limit=limit, overwrite=overwrite)
        return export.write().files

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.games

    def __iter__(self) -> Iterator[Game]:
        for block in map(checked, self._open.game_blocks()):
            yield from (Game(block, index) for index in range(len(block)))

    @overload
    def __getitem__(self, index: int) -> Game: ...
    @overload
    def __getitem__(self, index: slice) -> list[Game]: ...
    def __getitem__(self, index: int | slice) -> Game | list[Game]:
        if isinstance(index, slice):
            return [self[each] for each in range(self.games)[index]]
        if not -self.games <= operator.index(index) < self.games:
            raise IndexError(f"The run has {self.games} games, so there is no game {index}.")
        return Game(checked(self._open.game(index % self.games)))

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.games:,} games from {self.restarts:,} restarts>"

    @property
    def _open_file(self) -> GameFile:
        if not self._finalizer.alive:
            raise InputError(f"{self.path} has been closed. Open it again with open_run.")
        return self._file

    @property
    def _open(self) -> reader.Run:
        return self._open_file.run or self._stored


def open_run(path: str | os.PathLike[str]) -> Run:
    """Open a run file, even one that a search is still writing. Raises InputError if it is none."""
    return Run(path)

"""Restarts cannot tell an impossible problem from a hard one. An exhaustive search may."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from gpusearch.rules.lattices.square import Square
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem
from gpusearch.runtime.background import Background

PATIENCE_SECONDS = 0.5  # most problems have a game by then, and need no second search
# With nothing given, only toy boards can be exhausted, and those take no longer than this.
_EMPTY_BOARD_SECONDS = 5.0
_KNOWN_CONTACTS = ("blokus",)  # to the exhaustive search


class Prover:
    """Searches a problem exhaustively on one thread, for as long as the restarts find no game.

    `spared` are squares that the restarts leave empty, though the problem does not ask for it.
    """

    def __init__(self, problem: Problem, spared: frozenset[Square] = frozenset()) -> None:
        self.impossible = False
        self.needs_spared = False  # there are games, but the restarts can find none of them
        self._spared = spared - problem.given.covered()
        self.example: Position | None = None
        self._problem = problem
        self._background: Background[None] | None = None
        self._compiled_at = -math.inf

    @property
    def working(self) -> bool:
        return self._background is not None and not self._background.future.done()

    @property
    def seconds_since_compiling(self) -> float:
        """Zero while a user's question waits for the compiler, and endless if it never had to."""
        return max(0.0, time.monotonic() - self._compiled_at)

    def begin(self, say: Callable[[str], None]) -> None:
        if self._problem.rules.contact.name not in _KNOWN_CONTACTS:
            return
        if self._background is None:
            from gpusearch.engines.exhaustive.exact import is_compiled

            if self._problem.is_completion and not is_compiled():
                self._compiled_at = math.inf
                say("Compiling the exhaustive search, once. The time limit waits for that.")
            self._background = Background(self._exhaust)
        if self._background.future.done():
            self._background.future.result()  # an error must surface

    def cancel(self) -> None:
        if self._background:
            self._background.cancel()

    def _exhaust(self, cancelled: Callable[[], bool]) -> None:
        from gpusearch.engines.exhaustive.exact import count_exact

        seconds = None if self._problem.is_completion else _EMPTY_BOARD_SECONDS

        def first_game(problem: Problem) -> tuple[Position | None, bool]:
            result = count_exact(
                problem, seconds, 1, stop_after=1, cancelled=cancelled, progress=self._running
            )
            return result.example, result.finished and not result.count

        self.example, self.impossible = first_game(self._problem)
        self._running()
        if self.example and self._spared & self.example.covered():
            narrowed = replace(self._problem, blocked=self._problem.blocked | self._spared)
            self.needs_spared = narrowed.spare < 0 or first_game(narrowed)[1]

    def _running(self, *progress: float) -> None:
        self._compiled_at = min(self._compiled_at, time.monotonic())

"""One game, for a user of the library."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.formats.text import to_text
from gpusearch.rules.lattices.cube import Structure
from gpusearch.rules.position import Position
from gpusearch.rules.score import score
from gpusearch.store.stored import GameBlock


class Move(NamedTuple):
    colour: int  # 0 to 3 for blue, yellow, red and green
    piece: str
    squares: tuple[tuple[int, ...], ...]  # as `Game.board` is indexed: row and column


class Game:
    """A game that a search found. It draws itself in a notebook, and `str` gives a text board.

    Games come from `find_games` and from a `Run`. Two are equal if they have the same moves in
    the same order.
    """

    def __init__(self, block: GameBlock, index: int = 0) -> None:
        # Copies, so that a game that is kept does not keep its whole block in memory.
        self._job, self._restart = block.job, int(block.numbers[index])
        self._placements = block.placements[index].copy()

    @property
    def board(self) -> NDArray[np.int8]:
        """The colour on each square, top row first, with -1 for none. In 3D, layer by layer."""
        return self._position.grid()

    @property
    def moves(self) -> tuple[Move, ...]:
        """In the order of play."""
        game, board = self._position, self._position.rules.board
        point = board.cube if isinstance(board, Structure) else board.point
        return tuple(
            Move(move.colour, str(game.piece(move)), tuple(map(point, move.squares)))
            for move in game.moves
        )

    @property
    def scores(self) -> tuple[int, ...]:
        """Each colour's points."""
        game = self._position
        return tuple(score(game, colour).points for colour in range(game.rules.colours))

    @property
    def measures(self) -> dict[str, Any]:
        """Symmetry, openers, holes and so on, named as the columns of a CSV export."""
        from gpusearch.analysis.games import origin
        from gpusearch.analysis.measures import measure_position

        return {**measure_position(self._position), "origin": origin(self._job)}

    @property
    def seed(self) -> int:
        return self._job.seed

    @property
    def restart(self) -> int:
        """The number of the restart that found it."""
        return self._restart

    @property
    def walked(self) -> bool:
        """Whether it was reached from another perfect game, and not from an empty board."""
        return self._job.task.games_are == "walked"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._position == other._position

    def __hash__(self) -> int:
        return hash(self._placements.tobytes())

    def __str__(self) -> str:
        return to_text(self._position).rstrip("\n")

    def __repr__(self) -> str:
        return f"<Game: {self._job.problem}; seed {self.seed}, restart {self.restart}>"

    def _repr_svg_(self) -> str:
        from gpusearch.views.boards.svg import board_svg

        return board_svg(self._position)

    @cached_property
    def _position(self) -> Position:
        problem = self._job.problem
        return Position.from_placements(problem.rules, problem.turns, self._placements)

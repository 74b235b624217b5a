"""Every way to lay a piece on a board, numbered. Fast code and run files know a move by number.

The order is part of the run file format: by piece, then orientation, then row and column.
"""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.rules.lattices.square import Board, Point, Square
from gpusearch.rules.pieces import Piece
from gpusearch.rules.symmetry import Symmetry, lattice_symmetries, square_map


class Shape(NamedTuple):
    """One orientation of a piece."""

    piece: int
    cells: tuple[Point, ...]  # from its origin, the top left of its bounding box
    kind: int  # of the square at its origin


def orientations(board: Board, piece: Piece) -> list[tuple[tuple[Point, ...], int]]:
    """The cells and kind of each different way to turn and flip a piece."""
    row, column, mark = piece.marks[0]
    shift = int(board.kind_at(row, column) != (mark == "A"))
    forms = set()
    for symmetry in lattice_symmetries(board):
        points = [symmetry.moved(board, (y, x + shift)) for y, x, _ in piece.marks]
        top, left = min(y for y, _ in points), min(x for _, x in points)
        forms.add((tuple(sorted((y - top, x - left) for y, x in points)), board.kind_at(top, left)))
    return sorted(forms)


class Placements:
    """Arrays with one entry for each placement. Get one from `placements`, and change none."""

    def __init__(self, board: Board, pieces: tuple[Piece, ...]) -> None:
        self.board = board
        self.pieces = pieces
        self.shapes = [
            Shape(number, cells, kind)
            for number, piece in enumerate(pieces)
            for cells, kind in orientations(board, piece)
        ]
        widest = max(piece.size for piece in pieces)
        cells = np.array([(shape.cells * widest)[:widest] for shape in self.shapes])
        rows, columns = np.divmod(np.arange(board.size), board.width)
        on_board = np.zeros((board.height + widest, board.width + widest), bool)
        on_board[np.divmod(board.squares, board.width)] = True
        fits = on_board[cells[..., :1] + rows, cells[..., 1:] + columns].all(axis=1)
        kinds = np.array([board.kind(square) for square in range(board.size)])
        fits &= np.array([shape.kind for shape in self.shapes])[:, None] == kinds

        self.shape, self.origin = np.nonzero(fits)
        self.piece = np.array([shape.piece for shape in self.shapes])[self.shape]
        self.size = np.array([piece.size for piece in pieces])[self.piece]
        # A short piece repeats its squares, so that `grid.flat[squares[n]] = colour` just works.
        self.squares = (cells @ (board.width, 1))[self.shape] + self.origin[:, None]
        # By shape and origin; -1 where the shape would leave the board.
        self.number = np.where(fits, fits.cumsum().reshape(fits.shape) - 1, -1)

    def __len__(self) -> int:
        return len(self.shape)

    def squares_of(self, placement: int) -> tuple[Square, ...]:
        return tuple(self.squares[placement, : self.size[placement]].tolist())

    def find(self, squares: Iterable[Square]) -> int | None:
        """The placement that covers exactly these squares, or None if they are no piece."""
        return self._find(tuple(squares))

    @lru_cache(2**16)  # noqa: B019 (as below)
    def _find(self, squares: tuple[Square, ...]) -> int | None:
        points = sorted(map(self.board.point, squares))
        if not points or not all(self.board.has(*point) for point in points):
            return None
        top, left = points[0][0], min(x for _, x in points)
        cells = tuple((y - top, x - left) for y, x in points)
        shape = self._shape_numbers.get((cells, self.board.kind_at(top, left)))
        return None if shape is None else int(self.number[shape, top * self.board.width + left])

    @cache  # noqa: B019 (the tables live as long as the program anyway)
    def images(self, symmetry: Symmetry) -> NDArray[np.intp]:
        """The placement that each placement becomes. The board must have this symmetry."""
        moves = square_map(self.board, symmetry)
        assert moves is not None
        moved = np.array([moves.get(square, 0) for square in range(self.board.size)])[self.squares]
        rows, columns = np.divmod(moved, self.board.width)
        origins = rows.min(axis=1) * self.board.width + columns.min(axis=1)
        shapes, examples = np.unique(self.shape, return_index=True)
        turned = np.zeros(len(self.shapes), np.intp)
        turned[shapes] = [self.shape[self.find(set(moved[n].tolist()))] for n in examples]
        return np.asarray(self.number[turned[self.shape], origins])

    @cached_property
    def _shape_numbers(self) -> dict[tuple[tuple[Point, ...], int], int]:
        return {(shape.cells, shape.kind): number for number, shape in enumerate(self.shapes)}


@cache
def placements(board: Board, pieces: tuple[Piece, ...]) -> Placements:
    return Placements(board, pieces)

"""Every way to lay a piece on a board, numbered. Fast code and run files know a move by number.

The order is part of the run file format: by piece, then orientation, then row and column.
"""

from collections.abc import Collection, Iterable
from functools import cache, cached_property, singledispatch
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.rules.lattices.square import Board, Point, Square
from gpusearch.rules.pieces import Piece
from gpusearch.rules.symmetry import Symmetry, lattice_symmetries, square_map

Form = tuple[tuple[Point, ...], int]  # the cells and kind of a shape
Chosen = NDArray[np.bool_]  # a truth value for each placement


class Shape(NamedTuple):
    """One orientation of a piece."""

    piece: int
    cells: tuple[Point, ...]  # from its origin, the top left of its bounding box
    kind: int  # of the square at its origin


def orientations(board: Board, piece: Piece) -> list[Form]:
    """Each different way to turn and flip a piece."""
    row, column, mark = piece.marks[0]
    shift = int(board.kind_at(row, column) != (mark == "A"))
    points = [(y, x + shift) for y, x, _ in piece.marks]
    ways = (each for each in lattice_symmetries(board) if piece.flips or not each.flipped)
    return sorted({moved_form(board, points, symmetry) for symmetry in ways})


def moved_form(board: Board, points: list[Point], symmetry: Symmetry) -> Form:
    moved = sorted(symmetry.moved(board, point) for point in points)
    top, left = moved[0][0], min(x for _, x in moved)
    return tuple((y - top, x - left) for y, x in moved), board.kind_at(top, left)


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
        on_board = np.zeros((board.height + widest, board.width + widest), bool)
        on_board[np.divmod(board.squares, board.width)] = True
        shifted = np.lib.stride_tricks.sliding_window_view(on_board, board.shape)
        fits = np.array([shifted[tuple(each.T)].all(axis=0).ravel() for each in cells])
        kinds = np.array([board.kind(square) for square in range(board.size)])
        fits &= np.array([shape.kind for shape in self.shapes])[:, None] == kinds

        self.shape, self.origin = np.nonzero(fits)
        self.piece = np.array([shape.piece for shape in self.shapes])[self.shape]
        self.size = np.array([piece.size for piece in pieces])[self.piece]
        # A short piece repeats its squares, so that `grid.flat[squares[n]] = colour` just works.
        self.squares = (cells @ (board.width, 1))[self.shape] + self.origin[:, None]
        # By shape and origin; -1 where the shape would leave the board.
        self.number = np.full(fits.shape, -1)
        self.number[fits] = np.arange(len(self.shape))

    def __len__(self) -> int:
        return len(self.piece)

    def squares_of(self, placement: int) -> tuple[Square, ...]:
        return tuple(self.squares[placement, : self.size[placement]].tolist())

    def find(self, squares: Iterable[Square]) -> int | None:
        """The placement that covers exactly these squares, or None if they are no piece."""
        wanted = tuple(sorted(squares))
        return self._numbers_from(wanted[0]).get(wanted) if wanted else None

    def covering(self, squares: Iterable[Square]) -> Chosen:
        """Those that cover any of these squares."""
        marked = np.zeros(self.board.size, bool)
        marked[list(squares)] = True
        return np.asarray(marked.take(self._by_cell).any(axis=0))

    @cached_property
    def _by_cell(self) -> NDArray[np.intp]:
        """`squares`, turned so that NumPy works along the long axis."""
        return np.ascontiguousarray(self.squares.T, np.intp)

    def of(self, names: Collection[str]) -> Chosen:
        """Those of these pieces."""
        return np.asarray(np.array([piece.name in names for piece in self.pieces])[self.piece])

    def names(self, chosen: Chosen | slice = slice(None)) -> list[str]:
        """The pieces that have one of the chosen placements, smallest first."""
        used = np.flatnonzero(np.bincount(self.piece[chosen]))
        return [self.pieces[number].name for number in used.tolist()]

    @cache  # noqa: B019 (the tables live as long as the program anyway)
    def images(self, symmetry: Symmetry) -> NDArray[np.intp]:
        """The placement that each placement becomes. The board must have this symmetry.

        It is -1 for a one-sided piece whose mirror image is not in the set.
        """
        moves = square_map(self.board, symmetry)
        assert moves is not None
        moved = np.array([moves.get(square, 0) for square in range(self.board.size)])[self.squares]
        rows, columns = np.divmod(moved, self.board.width)
        origins = rows.min(axis=1) * self.board.width + columns.min(axis=1)
        shapes, examples = np.unique(self.shape, return_index=True)
        found = (self.find(set(moved[n].tolist())) for n in examples)
        turned = np.zeros(len(self.shapes), np.intp)
        turned[shapes] = [-1 if number is None else self.shape[number] for number in found]
        return np.where(turned[self.shape] < 0, -1, self.number[turned[self.shape], origins])

    @cache  # noqa: B019
    def _numbers_from(self, first: Square) -> dict[tuple[Square, ...], int]:
        """Those that begin on one square. To list all at once would take long for a large set."""
        numbers = np.flatnonzero(self.squares[:, 0] == first)
        columns = (each.tolist() for each in (numbers, self.squares[numbers], self.size[numbers]))
        return {tuple(squares[:size]): n for n, squares, size in zip(*columns, strict=True)}


@singledispatch
@cache
def placements(board: Board, pieces: tuple[Piece, ...]) -> Placements:
    """A lattice that is not flat registers a table of its own."""
    return Placements(board, pieces)

"""Squares, shapes and placements in the kernels' bits, and back."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.rules.lattices.square import MAX_SIDE, Point, Square
from gpusearch.rules.placements import Shape
from gpusearch.rules.ruleset import Ruleset
from gpusearch.rules.symmetry import Symmetry


class Encoding:
    """A spot is a row and a column in one word, and a move is a shape above its origin's spot."""

    def __init__(self, rules: Ruleset) -> None:
        self.rules, self.board, self.placements = rules, rules.board, rules.placements
        self.sizes = k.SIZES[k.layout_name(rules)]
        self.triangles = self.board.lattice == "triangle"
        # The kernels take a triangle to point up where row and column add up to an even number.
        self.shift = int(self.triangles and not self.board.kind_at(0, 0))

    def spot(self, square: Any) -> Any:
        row, column = np.divmod(square, self.board.width)
        return (row << k.ROW_SHIFT) + column + self.shift

    def move(self, placement: Any) -> Any:
        table = self.placements
        return (table.shape[placement] << k.SHAPE_SHIFT) + self.spot(table.origin[placement])

    def placement(self, move: int) -> int:
        shape, spot = divmod(int(move), 1 << k.SHAPE_SHIFT)
        row, column = divmod(spot, 1 << k.ROW_SHIFT)
        return int(self.placements.number[shape, row * self.board.width + column - self.shift])

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """By placement, the number that kernels give it, which rises evenly along a row.

        So the codes skip ahead of the placements' own numbers where a region lacks squares.
        """
        rows, columns = np.divmod(self.move(np.arange(len(self.placements))), 1 << k.ROW_SHIFT)
        steps = np.diff(columns >> self.triangles, prepend=0)
        return np.asarray(np.where(np.diff(rows, prepend=-1), 1, steps).cumsum() - 1)

    def decoded(self, games: NDArray[Any]) -> NDArray[Any]:
        """With placements for codes. A pass stays all ones."""
        if self.codes[-1] >= len(self.codes):
            games = np.where(~games, self._numbers.take(games, mode="clip"), games)
        return games.astype(self.rules.placement_type, copy=False)

    @cached_property
    def _numbers(self) -> NDArray[Any]:
        return np.searchsorted(self.codes, np.arange(self.codes[-1] + 1)).astype(self.sizes.code)

    def rows(self, squares: Iterable[Square]) -> NDArray[Any]:
        rows = [0] * k.LANES
        for square in squares:
            row, column = self.board.point(square)
            rows[row] |= 1 << (column + self.shift + k.MARGIN)
        return np.array(rows, self.sizes.row)

    def fill_shapes(self, tables: Any, symmetries: Sequence[Symmetry]) -> None:
        table = self.placements
        for number, shape in enumerate(table.shapes):
            self._fill_shape(tables, number, shape)
        for entry, name in enumerate(self.rules.hand):
            piece = list(self.rules.sizes).index(name)
            shapes = [number for number, shape in enumerate(table.shapes) if shape.piece == piece]
            tables["first_shape"][entry], tables["end_shape"][entry] = shapes[0], shapes[-1] + 1
            tables["piece_numbers"][entry] = piece

        rows, columns = np.divmod(self.spot(table.origin), 1 << k.ROW_SHIFT)
        tables["row_numbers"][table.shape, rows] = self.codes - (columns >> self.triangles)
        clear = np.ones(len(table), bool)
        for symmetry in symmetries[1:]:
            image = table.squares[table.images(symmetry)]
            clear &= ~(table.squares[:, :, None] == image[:, None, :]).any(axis=(1, 2))
        bits = (clear.astype(np.int64) << columns).astype(self.sizes.row)
        np.bitwise_or.at(tables["origins"], (table.shape, rows), bits)

        squares = np.array(self.board.squares)
        distance = np.sqrt([self.board.remoteness(square) for square in self.board.squares])
        furthest = distance.max() or 1
        tables["inwardness"][self.spot(squares)] = np.rint(128 * (1 - distance / furthest))

    def fill_image(self, tables: Any, number: int, symmetry: Symmetry) -> None:
        """A symmetry is affine: one slope serves all shapes, and each has its own offset."""
        table, slope = self.placements, tables["slopes"][number]

        def turned(row: int, column: int) -> int:
            y, x = symmetry.moved(self.board, (row, column))
            return (y << k.ROW_SHIFT) + x

        # After two steps a triangle points the same way again.
        twice = turned(2, 0) - turned(0, 0), turned(0, 2) - turned(0, 0)
        slope["down"], slope["across"] = (each >> (not self.triangles) for each in twice)
        shapes, examples = np.unique(table.shape, return_index=True)
        rows, columns = np.divmod(self.spot(table.origin[examples]), 1 << k.ROW_SHIFT)
        shifts = (rows * slope["down"] + columns * slope["across"]) >> self.triangles
        images = table.images(symmetry)[examples]
        tables["shapes"]["image_offset"][shapes, number] = self.move(images) - shifts
        image_rows = tables["image_rows"][:, number]
        lines = np.arange(image_rows.shape[1])
        starts = table.shape[images] * k.LANES + MAX_SIDE
        image_rows["squares"][shapes] = tables["bodies"][starts[:, None] + lines]
        spots = self.spot(table.origin[images]) - shifts
        image_rows["offset"][shapes] = spots[:, None] + (lines << k.ROW_SHIFT)

    def touching(self, shape: Shape, steps: Callable[[int], Sequence[Point]]) -> Counter[Point]:
        """For each square outside a shape, from how many of its cells a step leads there."""
        kinds = {(y, x): (shape.kind + y + x) % 2 * self.triangles for y, x in shape.cells}
        reached = ((y + dy, x + dx) for y, x in kinds for dy, dx in steps(kinds[y, x]))
        return Counter(point for point in reached if point not in kinds)

    def _fill_shape(self, tables: Any, number: int, given: Shape) -> None:
        shape, cells = tables["shapes"][number], given.cells
        edges = self.touching(given, self.board.edge_steps)
        shape["edges"] = self.window(edges)
        shape["corners"] = self.window(self.touching(given, self.board.corner_steps).keys() - edges)
        tables["cells"]["words"][number] = self.window(cells)
        padded = np.resize(cells, (len(shape["down"]), 2))
        shape["down"], shape["across"] = padded[:, 0], padded[:, 1] + k.MARGIN
        spots = [(y << k.ROW_SHIFT) + x for y, x in cells]
        shape["middle"] = spots[len(spots) // 2]
        for y, x in cells:
            tables["bodies"][number * k.LANES + MAX_SIDE + y] |= 1 << (x + k.MARGIN)

    def window(self, points: Iterable[Point]) -> NDArray[np.uint32]:
        rows = np.zeros(self.sizes.window_rows, f"u{self.sizes.window_columns // 8}")
        for y, x in points:
            rows[y + 1] |= 1 << (x + k.MARGIN)
        return rows.view(np.uint32)

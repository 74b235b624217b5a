"""A position of Blokus 3D as plain shapes: two isometric views, from opposite corners."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from gpusearch.rules.contact import structure_of
from gpusearch.rules.lattices.cube import Cube, Structure
from gpusearch.rules.position import Position
from gpusearch.views.boards import palette
from gpusearch.views.boards.outline import Layer, Loop, Scene, Vertex

_EDGE = 1.3  # a cube's, on the page
_ACROSS, _DOWN = _EDGE * math.sqrt(3) / 2, _EDGE / 2
_MARGIN = 1.0
_UP, _LEFT, _RIGHT = (1, 0, 0), (0, 1, 0), (0, 0, 1)
# The faces in sight: the way each looks, the two ways along it, and the light on it.
_FACES = (
    (_UP, _LEFT, _RIGHT, (palette.PAPER, 0.22)),
    (_LEFT, _UP, _RIGHT, (palette.INK, 0.0)),
    (_RIGHT, _UP, _LEFT, (palette.INK, 0.24)),
)


def isometric_scene(position: Position, labels: bool) -> Scene:
    board = structure_of(position.rules)
    span = (board.width + board.height) * _ACROSS + _MARGIN
    views = [_View(board, position, False, 0), _View(board, position, True, span)]
    layers = [layer for view in views for layer in view.layers()]
    depths = [y for layer in layers for loop in layer.loops for _, y in loop]
    top, left = min(depths) - _MARGIN / 2, -board.height * _ACROSS - _MARGIN
    box = left, top, 2 * span + _MARGIN, max(depths) + _MARGIN - top
    return Scene(box, layers, [label for view in views for label in view.labels() if labels])


@dataclass(frozen=True)
class _View:
    board: Structure
    position: Position
    from_behind: bool
    shift: float

    def layers(self) -> Iterator[Layer]:
        """The floor, and then the cubes from the farthest to the nearest."""
        floor = map(self._turned, self.board.floor)
        tiles = [self._on_page(*_corners(cube, _LEFT, _RIGHT)) for cube in floor]
        yield Layer("board", tiles, palette.BOARD, palette.GRID, 0.04)
        moves = self.position.moves
        owners = {self._turned(cube): move for move in moves for cube in move.squares}
        for cube in sorted(owners, key=sum):
            move = owners[cube]
            paint = palette.PIECES[move.colour]
            for out, one, other, light in _FACES:
                if _moved(cube, out) in owners:
                    continue
                corners, fill = (
                    _corners(_moved(cube, out), one, other),
                    palette.blend(paint, *light),
                )
                seam = palette.blend(fill, palette.INK, 0.12)
                yield Layer("face", [self._on_page(*corners)], fill, seam, 0.02)
                # A line goes round the face, but for where the same piece goes on in its plane.
                beyond = [
                    _moved(cube, *way) for way in ((other, -1), (one, 1), (other, 1), (one, -1))
                ]
                edges = [
                    self._on_page(corners[side], corners[(side + 1) % 4])
                    for side, near in enumerate(beyond)
                    if owners.get(near) != move or _moved(near, out) in owners
                ]
                if edges:
                    yield Layer("edges", edges, None, palette.INK, 0.06)

    def labels(self) -> Iterator[tuple[Vertex, str]]:
        """Files and ranks, along the two near sides of the floor."""
        board = self.board
        for column in range(board.width):
            x = self._turned(column)[2] + 0.5
            yield self._on_page((0, board.height + 0.45, x))[0], board.name(column)[0]
        for row in range(board.height):
            y = self._turned(row * board.width)[1] + 0.5
            yield self._on_page((0, y, board.width + 0.45))[0], str(board.height - row)

    def _turned(self, square: int) -> Cube:
        board, (z, y, x) = self.board, self.board.cube(square)
        return (z, board.height - 1 - y, board.width - 1 - x) if self.from_behind else (z, y, x)

    def _on_page(self, *points: tuple[float, float, float]) -> Loop:
        return [((x - y) * _ACROSS + self.shift, (x + y) * _DOWN - z * _EDGE) for z, y, x in points]


def _moved(cube: Cube, way: Cube, steps: int = 1) -> Cube:
    z, y, x = (start + steps * step for start, step in zip(cube, way, strict=True))
    return z, y, x


def _corners(first: Cube, one: Cube, other: Cube) -> list[Cube]:
    return [first, _moved(first, one), _moved(_moved(first, one), other), _moved(first, other)]

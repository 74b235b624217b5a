"""Trigon's triangles stand side by side in rows, pointing up and down in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from gpusearch.rules.lattices.square import Board, Point, Square


@dataclass(frozen=True)
class Hexagon(Board):
    """A hexagon of triangles, lying on a side."""

    lattice: ClassVar[str] = "triangle"
    smallest_turn: ClassVar[int] = 60
    kinds: ClassVar[int] = 2

    @classmethod
    def with_side(cls, side: int) -> "Hexagon":
        return cls(4 * side - 1, 2 * side)

    def __str__(self) -> str:
        return f"{len(self.squares)}-triangle"

    def has(self, row: int, column: int) -> bool:
        indent = abs(2 * row - self.height + 1) // 2
        return 0 <= row < self.height and indent <= column < self.width - indent

    def kind_at(self, row: int, column: int) -> int:
        return (row + column + self.height // 2) % 2

    def edge_steps(self, kind: int) -> Sequence[Point]:
        return (0, -1), (0, 1), (1 if kind else -1, 0)

    def corner_steps(self, kind: int) -> Sequence[Point]:
        base = 1 if kind else -1
        past_tip = [(-base, across) for across in (-1, 0, 1)]
        return [*past_tip, (0, -2), (0, 2), *((base, across) for across in (-2, -1, 1, 2))]

    def centred(self, row: int, column: int) -> Point:
        down = 3 * (row - self.height // 2) + 1 + self.kind_at(row, column)
        return down, column - self.width // 2

    def uncentred(self, down: int, across: int) -> Point:
        return down // 3 + self.height // 2, across + self.width // 2

    def turned(self, down: int, across: int) -> Point:
        return (down + 3 * across) // 2, (across - down) // 2

    def remoteness(self, square: Square) -> int:
        down, across = self.centred(*self.point(square))
        return down**2 + 3 * across**2

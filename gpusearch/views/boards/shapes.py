"""A picture as plain shapes, so that SVG and PNG show the same thing."""

from typing import NamedTuple

from gpusearch.views.boards.outline import Loop, Vertex

LABEL_SIZE = 0.42


class Layer(NamedTuple):
    name: str
    loops: list[Loop]
    fill: str | None
    stroke: str | None = None
    width: float = 0


class Scene(NamedTuple):
    box: tuple[float, float, float, float]  # left, top, width, height
    layers: list[Layer]  # from the bottom up
    labels: list[tuple[Vertex, str]]  # by their middles

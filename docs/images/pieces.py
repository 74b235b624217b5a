"""Draws pieces.svg, the classic pieces with their names."""

from pathlib import Path

from gpusearch.rules.ruleset import ruleset
from gpusearch.views.boards import palette

SQUARE, BOX, ACROSS = 16, 100, 7


def drawn(place, name, cells):
    left, top = place % ACROSS * BOX + BOX // 2, place // ACROSS * 90
    height, width = (max(cell[axis] for cell in cells) + 1 for axis in (0, 1))
    for row, column in cells:
        x, y = left + (column - width / 2) * SQUARE, top + 36 + (row - height / 2) * SQUARE
        yield f'<rect x="{x:g}" y="{y:g}" width="{SQUARE}" height="{SQUARE}"/>'
    yield f'<text x="{left}" y="{top + 80}" fill="{palette.INK}" stroke="none">{name}</text>'


rules = ruleset()
lines = [
    '<svg xmlns="http://www.w3.org/2000/svg" width="700" height="275" viewBox="0 0 700 275">',
    '<rect width="700" height="275" fill="white"/>',
    f'<g fill="{palette.PIECES[0]}" stroke="white" font-family="sans-serif" text-anchor="middle">',
]
for place, name in enumerate(rules.hand):
    shapes = (shape.cells for shape in rules.placements.shapes if shape.piece == place)
    lines += drawn(place, name, min(shapes, key=lambda cells: max(row for row, _ in cells)))
Path(__file__).with_suffix(".svg").write_text("\n".join([*lines, "</g></svg>\n"]))

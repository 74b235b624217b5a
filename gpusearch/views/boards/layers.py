"""A position of Blokus 3D in the terminal: its layers side by side, from the floor up."""

from collections.abc import Callable, Iterator

from rich.columns import Columns
from rich.text import Text

from gpusearch.formats.layers import CELL_WIDTH, marks_of
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import COLOUR_LETTERS


def layer_panels(position: Position, style_of: Callable[[int], str]) -> Columns:
    """`style_of` gives a colour's style."""
    layers = enumerate(marks_of(position), 1)
    panels = [Text("\n").join(_lines(position, *layer, style_of)) for layer in layers]
    return Columns(panels, padding=(1, 1))


def _lines(
    position: Position, number: int, rows: list[list[str]], style_of: Callable[[int], str]
) -> Iterator[Text]:
    yield Text(f"   Layer {number}", "bold")
    for index, row in enumerate(rows):
        line = Text.assemble((f"{len(rows) - index:2} ", "dim"))
        for mark in row:
            colour = COLOUR_LETTERS.find(mark[0])
            line.append(mark.ljust(CELL_WIDTH), "dim" if colour < 0 else style_of(colour))
        yield line
    files = (position.rules.board.name(column)[0] for column in range(len(rows[0])))
    yield Text("   " + "".join(file.ljust(CELL_WIDTH) for file in files), "dim")

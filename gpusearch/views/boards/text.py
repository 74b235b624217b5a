"""A position in the terminal. Without colour, a flat one is a text board that reads back in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from gpusearch.formats.marks import EMPTY_MARK
from gpusearch.rules.lattices.square import Board, Square
from gpusearch.rules.position import EMPTY, Position
from gpusearch.rules.ruleset import COLOUR_LETTERS
from gpusearch.views.boards import palette
from gpusearch.views.boards.layers import layer_panels

_TRIANGLES = "\N{BLACK DOWN-POINTING TRIANGLE}\N{BLACK UP-POINTING TRIANGLE}"  # by kind
_BASIC_COLOURS = ("blue", "yellow", "red", "green")  # the nearest of 16 would be grey or cyan


def board_text(position: Position) -> "BoardText":
    """The board, for a rich console to print."""
    return BoardText(position)


@dataclass(frozen=True)
class BoardText:
    position: Position

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        system = None if console.no_color or options.ascii_only else console.color_system
        if self.position.rules.is_3d:
            yield layer_panels(self.position, partial(_style, system=system))
        else:
            yield from self._rows(system)

    def _rows(self, system: str | None) -> Iterator[Text]:
        board, colours = self.position.rules.board, self.position.grid().ravel().tolist()
        pitch = 2 if board.lattice == "square" else 1
        for row in range(board.height):
            line = Text(no_wrap=True, overflow="ignore")
            line.append(f"{board.height - row:2} ", "dim")
            squares = [s for s in board.squares if s // board.width == row]
            line.append(" " * pitch * (squares[0] % board.width))
            for square in squares:
                mark, style = _cell(board, square, colours[square], system)
                line.append(mark.ljust(pitch), style)
            if not system:
                line.rstrip()
            yield line
        step = 2 if pitch == 2 else 4
        names = (board.name(c).rstrip("0123456789") for c in range(0, board.width, step // pitch))
        footer = "   " + "".join(name.ljust(step) for name in names).rstrip()
        yield Text(footer, "dim", no_wrap=True, overflow="ignore")


def _cell(board: Board, square: Square, colour: int, system: str | None) -> tuple[str, str]:
    """What stands for a square, and its style."""
    letter = EMPTY_MARK if colour == EMPTY else COLOUR_LETTERS[colour]
    if not system:
        return letter, ""
    if colour == EMPTY:
        return "\N{MIDDLE DOT}", "dim"
    mark = letter if board.lattice == "square" else _TRIANGLES[board.kind(square)]
    return mark, _style(colour, system, ink=0.25)


def _style(colour: int, system: str | None, ink: float = 0.9) -> str:
    """`ink` is how far the mark stands out from the paint."""
    if system not in ("256", "truecolor"):
        return f"black on {_BASIC_COLOURS[colour]}"
    paint = palette.PIECES[colour]
    return f"{palette.blend(paint, palette.INK, ink)} on {paint}"

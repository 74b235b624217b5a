"""Blokus 3D as text, layer by layer.

Pieces of one colour touch, so a cube bears its move's number as well as its colour's letter.
"""

import re
from collections.abc import Iterable, Iterator

from gpusearch.errors import InputError
from gpusearch.formats.cells import cells_of
from gpusearch.formats.hints import Hints
from gpusearch.formats.marks import EMPTY_MARK
from gpusearch.rules.contact import structure_of
from gpusearch.rules.lattices.cube import MAX_SIDE, Structure
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import COLOUR_LETTERS
from gpusearch.rules.variants import BLOKUS_3D
from gpusearch.words import counted

OUTSIDE_MARK = "-"
CELL_WIDTH = 4
BEGINNING = re.compile(r'(?<![^\r\n])[ \t",;]*(?:blokus[ \t",;]*3d|rumis)\b', re.IGNORECASE)
_TITLE = re.compile(r"(?:BLOKUS ?3D|RUMIS)\W+([1-4]) COLOU?RS?")
_LAYER = re.compile(r"LAYER ([0-9]{1,3}):?")
_CUBE = re.compile(rf"([{COLOUR_LETTERS}])([0-9]{{1,2}})")

Line = tuple[int, str]
Layers = list[list[list[str]]]  # a mark for each layer, row and column


def marks_of(position: Position) -> Layers:
    board = structure_of(position.rules)
    marks = dict.fromkeys(board.squares, EMPTY_MARK)
    for number, move in enumerate(position.moves, 1):
        marks |= dict.fromkeys(move.squares, f"{COLOUR_LETTERS[move.colour]}{number}")
    cubes = [marks.get(cube, OUTSIDE_MARK) for cube in range(board.size)]
    rows = [cubes[first : first + board.width] for first in range(0, board.size, board.width)]
    return [rows[first : first + board.height] for first in range(0, len(rows), board.height)]


def to_layers(position: Position) -> str:
    colours = position.rules.colours
    lines = [f"Blokus 3D, {counted(colours, 'colour')}"]
    for number, rows in enumerate(marks_of(position), 1):
        lines.append(f"Layer {number}")
        lines += ["".join(mark.ljust(CELL_WIDTH) for mark in row).rstrip() for row in rows]
    return "\n".join(lines) + "\n"


def from_layers(lines: Iterable[Line], hints: Hints) -> Iterator[tuple[Position, int]]:
    """Each position, and the line on which it begins."""
    first = colours = 0
    layers: Layers = []
    for number, line in lines:
        cells = cells_of(line.upper())
        text = " ".join(filter(None, cells))
        if title := _TITLE.fullmatch(text):
            if first:
                yield _position(layers, colours, hints, first), first
            first, colours, layers = number, int(title[1]), []
        elif BEGINNING.match(text):
            raise InputError(f"Line {number} should read like 'Blokus 3D, 4 colours'.")
        elif not (text and first):  # any words may stand above the first game
            continue
        elif (heading := _LAYER.fullmatch(text)) or not layers:
            if not heading or int(heading[1]) != len(layers) + 1:
                raise InputError(f"Line {number} should read 'Layer {len(layers) + 1}'.")
            layers.append([])
        else:
            layers[-1].append(_row(number, cells, layers))
        if max(len(layers), len(layers[-1]) if layers else 0) > MAX_SIDE:
            raise InputError(f"Line {number}: a structure has at most {MAX_SIDE} layers and rows.")
    yield _position(layers, colours, hints, first), first


def _row(number: int, cells: list[str], layers: Layers) -> list[str]:
    last = max(index for index, cell in enumerate(cells) if cell)  # past it is a sheet's margin
    row = [cell or EMPTY_MARK for cell in cells[: last + 1]]
    for mark in row:
        if mark not in (EMPTY_MARK, OUTSIDE_MARK) and not _CUBE.fullmatch(mark):
            raise InputError(
                f"Line {number} has {mark[:20]!r}. A cube is a colour and a move's number, as in "
                f"B1, or {EMPTY_MARK} if it is empty, or {OUTSIDE_MARK} if it is outside."
            )
    if layers[0] and len(row) != len(layers[0][0]):
        raise InputError(
            f"Line {number} has {len(row)} cubes, and the first row {len(layers[0][0])}."
        )
    return row


def _position(layers: Layers, colours: int, hints: Hints, line: int) -> Position:
    try:
        board = _structure(layers)
        rules = hints.rules(BLOKUS_3D, board, colours)
        hints.check(rules)
        return Position(rules, _moves(layers, colours))
    except InputError as error:
        raise InputError(f"The game on line {line}: {error}") from None


def _structure(layers: Layers) -> Structure:
    if not layers or not layers[0] or any(len(rows) != len(layers[0]) for rows in layers):
        raise InputError("Every layer needs its rows, as many as the first.")
    inside = [
        [[mark != OUTSIDE_MARK for mark in column] for column in zip(*rows, strict=True)]
        for rows in zip(*layers, strict=True)
    ]
    if any(column != sorted(column, reverse=True) for row in inside for column in row):
        raise InputError(f"A cube stands above a {OUTSIDE_MARK}. Mark an empty cube with a dot.")
    return Structure.from_heights([list(map(sum, row)) for row in inside])


def _moves(layers: Layers, colours: int) -> tuple[Move, ...]:
    cubes: dict[tuple[int, int], list[int]] = {}
    for cube, mark in enumerate(mark for rows in layers for row in rows for mark in row):
        if found := _CUBE.fullmatch(mark):
            if found[1] not in COLOUR_LETTERS[:colours]:
                raise InputError(f"{mark} is not of the colours that play. Mend the first line.")
            cubes.setdefault((int(found[2]), COLOUR_LETTERS.index(found[1])), []).append(cube)
    for due, (number, _) in enumerate(sorted(cubes), 1):
        if number != due:
            why = f"no cube has {due}" if number > due else f"{number} is out of place"
            raise InputError(f"Moves are numbered 1, 2, 3 and so on, one colour each, but {why}.")
    return tuple(Move(colour, tuple(own)) for (_, colour), own in sorted(cubes.items()))

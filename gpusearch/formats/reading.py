"""Reads positions, holes and structures from files, whichever format they are in.

The keywords of these functions are those of `Hints`. Each raises InputError for a file that it
cannot read. A position that breaks the rules is read all the same.
"""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from gpusearch.errors import InputError
from gpusearch.formats import blksgf, layers, sgf
from gpusearch.formats.decoding import decoded, numbered_lines
from gpusearch.formats.grids import find_grids
from gpusearch.formats.heights import heights_of
from gpusearch.formats.recognition import Hints, recognise
from gpusearch.formats.rows import HOLE_MARK
from gpusearch.rules.board import Square
from gpusearch.rules.cubes.structure import NAMES, Structure
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import Ruleset

STANDARD_INPUT = "-"
FileName = str | os.PathLike[str]


class Entry(NamedTuple):
    """A position, with what else its file tells of it."""

    position: Position
    line: int | None = None  # where a text board begins
    players: int | None = None  # in a record


def read_entries(path: FileName, **hints: Any) -> Iterator[Entry]:
    with _opened(path) as stream:
        yield from _entries(stream, Hints(**hints))


def read_positions(path: FileName, **hints: Any) -> Iterator[Position]:
    """Each board of a text file, or the end of each game of a record, as it is read."""
    return (entry.position for entry in read_entries(path, **hints))


def read_position(path: FileName, **hints: Any) -> Position:
    """The first position in a file."""
    return next(read_positions(path, **hints))


def parse_positions(data: bytes, **hints: Any) -> Iterator[Position]:
    """As `read_positions`, from a file's contents."""
    return (entry.position for entry in _entries(io.BytesIO(data), Hints(**hints)))


def read_hole(path: FileName, rules: Ruleset) -> frozenset[Square]:
    """The squares marked # on a text board."""
    rules.check_flat("--hole")
    with _opened(path) as stream:
        grids = find_grids(numbered_lines(decoded(stream)[1]), rules.board)
        grid, second = next(grids, None), next(grids, None)
        if grid and grid.board != rules.board:
            raise InputError(
                f"Line {grid.line} begins a {grid.board} board, but the problem's is {rules.board}."
                " Draw the hole on the whole board, or change --board."
            )
        if second:
            raise InputError(f"Line {second.line} begins a second board. A hole file holds one.")
        if grid is None or HOLE_MARK not in grid.marks:
            raise InputError("No hole is marked. Draw the board in dots, with # for the hole.")
        marked = zip(rules.board.squares, grid.marks, strict=True)
        return frozenset(square for square, mark in marked if mark == HOLE_MARK)


def read_structure(name: FileName) -> str | Structure:
    """A name stays a name, since the tower's height depends on the number of colours."""
    if isinstance(name, str) and name.strip().lower() in NAMES:
        return name
    if name != STANDARD_INPUT and not (str(name) and Path(name).exists()):
        raise InputError(
            f"--structure is {', '.join(NAMES)} or a file of heights, and {str(name)!r} is none."
        )
    with _opened(name) as stream:
        return Structure.from_heights(heights_of(numbered_lines(decoded(stream)[1])))


def _entries(stream: IO[bytes], hints: Hints) -> Iterator[Entry]:
    beginning, text = decoded(stream)
    if sgf.BEGINNING.search(beginning):
        for nodes in sgf.main_lines(text.read(sgf.MAX_CHARACTERS + 1)):
            position, players = blksgf.from_nodes(nodes, hints)
            yield Entry(position, players=players)
        return
    if layers.BEGINNING.search(beginning):
        yield from (Entry(*found) for found in layers.from_layers(numbered_lines(text), hints))
        return
    grid = None
    for grid in find_grids(numbered_lines(text), hints.expected_board()):
        yield Entry(recognise(grid, hints), grid.line)
    if grid is None:
        raise InputError(
            "There is no board here. Give rows of B, Y, R, G and dots, or a .blksgf record."
        )


@contextmanager
def _opened(path: FileName) -> Iterator[IO[bytes]]:
    """The file's bytes. Any complaint about them gets its name."""
    try:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            with Path(path).open("rb") as stream:
                yield stream
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None

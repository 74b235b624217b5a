"""Pictures of boards: SVG, PNG and the terminal."""

import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from matplotlib.path import Path
from rich.color import Color
from rich.console import Console

from gpusearch.rules.lattices.square import Board
from gpusearch.rules.lattices.triangle import Hexagon
from gpusearch.rules.position import EMPTY
from gpusearch.views.boards import palette
from gpusearch.views.boards.outline import centre, inset, outline, polygon
from gpusearch.views.boards.png import board_png
from gpusearch.views.boards.scene import scene
from gpusearch.views.boards.svg import board_svg
from gpusearch.views.boards.text import board_text
from tests.formats.samples import FLAT_VARIANTS, perfect, random_game, read


def area(loop):
    x, y = np.array(loop).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@given(st.sampled_from([Board(5, 5), Hexagon.with_side(2)]), st.data())
def test_an_outline_bounds_exactly_its_squares(board, data):
    squares = data.draw(st.sets(st.sampled_from(board.squares)))
    loops = outline(board, squares)
    assert sum(map(area, loops)) == pytest.approx(sum(area(polygon(board, s)) for s in squares))
    assert sum(area(loop) > 0 for loop in loops) == len(board.regions(squares))
    for square in board.squares:
        around = [loop for loop in loops if Path(loop).contains_point(centre(board, square))]
        assert sum(np.sign(area(loop)) for loop in around) == (square in squares)


def test_an_inset_keeps_its_distance():
    (loop,) = outline(Board(2, 2), [0, 1, 2])
    expected = [(0.1, 0.1), (1.9, 0.1), (1.9, 0.9), (0.9, 0.9), (0.9, 1.9), (0.1, 1.9)]
    assert np.allclose(inset(loop, 0.1), expected)


def test_svg_outlines_each_piece_and_hole():
    root = ElementTree.fromstring(board_svg(perfect(), title="<script>&"))
    assert root.find("{*}title").text == "<script>&"

    def loops(name):
        return [(p.get("fill"), p.get("d").count("M")) for p in root.findall(f"*[@class='{name}']")]

    assert loops("pieces") == [(paint, 21) for paint in palette.PIECES]
    assert loops("holes") == [(palette.HOLE, 35)]


@pytest.mark.parametrize("variant", ["classic", "trigon3"])
def test_png_shows_each_colour_on_its_squares(variant):
    game = random_game(variant)
    pixels = imread(io.BytesIO(board_png(game)))[..., :3]
    left, top, width, _ = scene(game).box
    paints = np.array([to_rgb(paint) for paint in (*palette.PIECES, palette.BOARD)])
    starts = {square for squares in game.rules.starts for square in squares}
    for square in set(game.rules.board.squares) - starts:
        x, y = (np.array(centre(game.rules.board, square)) - (left, top)) * pixels.shape[1] / width
        nearest = np.linalg.norm(paints - pixels[int(y), int(x)], axis=1).argmin()
        assert nearest == game.grid().flat[square] % len(paints)


# Roughly what becomes of linear RGB without one kind of cone, or in print.
SIGHTS = {
    "protanopia": [[0.112, 0.888, 0], [0.112, 0.888, 0], [0.004, -0.004, 1]],
    "deuteranopia": [[0.293, 0.707, 0], [0.293, 0.707, 0], [-0.022, 0.022, 1]],
    "greyscale": [[0.213, 0.715, 0.072]] * 3,
}


@pytest.mark.parametrize(
    ("sight", "least"), [("protanopia", 0.35), ("deuteranopia", 0.35), ("greyscale", 0.12)]
)
def test_colour_blind_readers_tell_the_colours_apart(sight, least):
    linear = np.array([to_rgb(paint) for paint in (*palette.PIECES, palette.HOLE)]) ** 2.2
    seen = (linear @ np.transpose(SIGHTS[sight])).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > least


def printed(position, **options):
    console = Console(file=io.StringIO(), width=80, **options)
    console.print(board_text(position))
    return console.file.getvalue()


@pytest.mark.parametrize("variant", FLAT_VARIANTS)
def test_without_colour_the_terminal_shows_a_board_that_reads_back(variant):
    game = random_game(variant)
    plain = printed(game, color_system=None)
    assert plain.isascii()
    assert set(read(plain).moves) == set(game.moves)


def test_in_colour_each_square_has_its_paint():
    console = Console(file=io.StringIO(), width=80, color_system="truecolor", no_color=False)
    *rows, _ = board_text(perfect()).__rich_console__(console, console.options)
    for row, colours in zip(rows, perfect().grid(), strict=True):
        behind = [row.get_style_at_offset(console, 3 + 2 * x).bgcolor for x in range(20)]
        assert behind == [None if c == EMPTY else Color.parse(palette.PIECES[c]) for c in colours]

"""The boards in docs/boards are what docs/findings.md says they are."""

import pytest

import gpusearch
from gpusearch.rules.posing import pose
from gpusearch.rules.refutation import refutation
from gpusearch.rules.ruleset import ruleset
from tests import referee
from tests.finishing import assert_played_out
from tests.support import ROOT, answer, read_position

DOCS = ROOT / "docs"
FAMILIES = "C4", "D2", "C2", "Cs", "C1"
FINISHED = {
    "finished-squares": ("squares", 118),
    "finished-pinwheel": ("squares", 120),
    "finished-lead": ("lead", 164),
    "finished-pieces": ("pieces", 30),
    "finished-duo": ("pieces", 12),
}


def board(name):
    (only,) = referee.read_boards((DOCS / "boards" / f"{name}.txt").read_text())
    return only


def perfect(name):
    assert referee.fault(board(name)) is None
    return board(name)


@pytest.mark.parametrize("file", sorted((DOCS / "boards").iterdir()), ids=lambda file: file.stem)
def test_every_board_is_perfect_and_on_the_page(file):
    """Or finished, if its name says so."""
    kind, options = ("finished", ["--finished"]) if file.stem in FINISHED else ("perfect", [])
    if file.stem.startswith("rules-"):
        options = ["--rules", file.stem.removeprefix("rules-")]
    if file.stem == "record-21x16":
        options = ["--without", "I5"]
    assert answer("verify", file, *options)[kind] == 1
    assert f"(boards/{file.name})" in (DOCS / "findings.md").read_text()


@pytest.mark.parametrize("family", FAMILIES)
def test_one_central_hole_in_each_family(family):
    found = perfect(f"hole-{family}")
    (hole,) = referee.regions(referee.squares(found, "."), referee.EDGES)
    assert referee.family(found) == family
    assert hole & {(9, 9), (9, 10), (10, 9), (10, 10)}
    assert not {side for square in hole for side in square} & {0, 19}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_disc(family):
    found = perfect(f"disc-{family}")
    assert referee.family(found) == family
    assert all((y - 9.5) ** 2 + (x - 9.5) ** 2 < 13 for y, x in referee.squares(found, "."))


@pytest.mark.parametrize("name", ["heart", "word"])
def test_a_picture_is_empty_and_all_around_it_is_covered(name):
    hole, cover = (
        set(referee.squares((DOCS / "drawings" / f"{name}-{part}.txt").read_text().split(), "#"))
        for part in ("hole", "cover")
    )
    around = {(y + down, x + right) for y, x in hole for down in (-1, 0, 1) for right in (-1, 0, 1)}
    assert cover == around - hole
    assert around.intersection(referee.squares(perfect(f"picture-{name}"), ".")) == hole


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("cold-C1", "C1"),
        ("record-19x19", "C1"),
        ("record-18x20", "C1"),
        ("record-21x17", "C1"),
        ("record-13x14", "C2"),
        ("record-15x18", "C1"),
    ],
)
def test_the_referee_accepts(name, family):
    found = perfect(name)
    assert referee.family(found) == family
    assert name in ("cold-C1", f"record-{len(found[0])}x{len(found)}")


@pytest.mark.parametrize("size", ["12x15", "10x18"])
def test_two_colours_that_reach_a_second_corner(size):
    """The referee cannot tell which corner was the start, and that is its last check."""
    found = board(f"record-{size}")
    assert f"{len(found[0])}x{len(found)}" == size
    assert (found[0][0], found[-1][-1]) == ("B", "Y")
    for other in "BY":
        alone = [row.replace(other, ".") for row in found]
        assert referee.fault(alone).endswith("covers 2 start squares")


def test_two_colours_fit_12x15_with_no_symmetry():
    assert referee.family(board("record-12x15")) == "C1"


def test_all_pieces_but_the_longest_fill_21x16():
    found, longest = board("record-21x16"), referee.shape({(0, x) for x in range(5)})
    assert (len(found[0]), len(found), referee.family(found)) == (21, 16, "C1")
    assert not referee.squares(found, ".")
    assert found[0][0] + found[0][-1] + found[-1][-1] + found[-1][0] == "BYRG"
    for colour in "BYRG":
        own = referee.squares(found, colour)
        pieces = referee.regions(own, referee.EDGES)
        assert len(pieces) == len({referee.shape(piece) for piece in pieces} - {longest}) == 20
        assert max(map(len, pieces)) == 5
        assert len(referee.regions(own, referee.EDGES + referee.CORNERS)) == 1


def test_one_colour_on_its_smallest_known_board():
    found = board("record-8x19")
    assert (len(found[0]), len(found)) == (8, 19)
    assert referee.fault(found) == "B: covers 4 start squares"


def test_every_smaller_board_for_one_colour_is_refuted_or_open():
    proved = (6, 24), (7, 20), (8, 18), (9, 16), (10, 14), (11, 13), (12, 12)
    for width, height in proved:
        assert refutation(pose(ruleset(board=f"{width}x{height}", colours=1), "C1"))
    smaller = [(w, h) for h in range(1, 25) for w in range(1, h + 1) if w * h < 8 * 19]
    left = {(w, h) for w, h in smaller if not any(w <= a and h <= b for a, b in proved)}
    assert left == {(7, 21), (10, 15)}
    assert refutation(pose(ruleset(board="8x19", colours=1), "C1")) is None


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_game_replays_turn_by_turn(name):
    file, (measure, value) = DOCS / "boards" / f"{name}.blksgf", FINISHED[name]
    assert_played_out(read_position(file))
    assert gpusearch.read(file)[0].measures[measure] == value


@pytest.mark.parametrize(("name", "holes"), [("fewest-holes", 2), ("most-holes", 44)])
def test_holes_with_no_symmetry(name, holes):
    found = perfect(name)
    assert referee.family(found) == "C1"
    assert len(referee.regions(referee.squares(found, "."), referee.EDGES)) == holes


@pytest.mark.parametrize(("name", "squares"), [("home-most", 232), ("home-least", 40)])
def test_squares_at_home(name, squares):
    found = perfect(name)
    quarters = ("BG"[y // 10] if x < 10 else "YR"[y // 10] for y in range(20) for x in range(20))
    assert sum(a == b for a, b in zip("".join(found), quarters, strict=True)) == squares

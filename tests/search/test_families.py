"""Real games in every family and under each constraint, judged by the independent referee."""

import pytest

from tests import referee
from tests.support import answer, invoke


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.h5"


def boards(file, *options, games=2):
    invoke("run", *options, "--games", games, "--seed", 1, "-o", file)
    assert answer("verify", file)["perfect"] == games
    found = referee.read_boards(invoke("export", file, "--format", "text").stdout)
    assert [referee.fault(board) for board in found] == [None] * games
    return found


def opener(board, letter):
    ends = {(y, x) for y in (0, len(board) - 1) for x in (0, len(board[0]) - 1)}
    pieces = referee.regions(referee.squares(board, letter), referee.EDGES)
    return next(referee.shape(piece) for piece in pieces if piece & ends)


@pytest.mark.parametrize("family", ["C1", "Cs", "C2", "D2", "C4"])
def test_a_thousand_different_games(file, family):
    found = boards(file, "--family", family, games=1000)
    assert len(set(map(tuple, found))) == 1000
    assert set(map(referee.family, found)) == {family}


@pytest.mark.parametrize("family", ["C4", "D2"])
def test_the_default_search_seldom_repeats_itself(file, family):
    invoke("run", "--family", family, "--games", 10_000, "--seed", 2, "-o", file)
    assert answer("inspect", file)["distinct"] >= 9_998


def test_an_easy_problem_gives_all_its_games(file):
    invoke("run", "--max-size", 2, "--family", "C1", "--games", 10_000, "--seed", 1, "-o", file)
    every = answer("count", "--exact", "--max-size", 2)["count"]
    assert answer("inspect", file)["distinct"] == every


@pytest.mark.parametrize(
    ("board", "family"), [("19x19", "C4"), ("19x19", "C2"), ("18x20", "D2"), ("18x20", "C2")]
)
def test_tight_boards(file, board, family):
    for found in boards(file, "--board", board, "--family", family):
        assert (f"{len(found[0])}x{len(found)}", referee.family(found)) == (board, family)


def test_four_different_openers(file):
    for board in boards(file, "--opener", "L5,P,W,1"):
        openers = [opener(board, letter) for letter in "BYRG"]
        assert len(set(openers)) == 4 and list(map(len, openers)) == [5, 5, 5, 1]


@pytest.mark.parametrize(("hole", "family"), [("disc", "C4"), ("disc", "D2"), ("central", "C4")])
def test_one_hole_in_the_middle(file, hole, family):
    for board in boards(file, "--hole", hole, "--family", family):
        (empty,) = referee.regions(referee.squares(board, "."), referee.EDGES)
        assert len(empty) == 44 and (9, 9) in empty


@pytest.mark.parametrize("family", ["C4", "C1"])
def test_everyone_scores_twenty(file, family):
    boards(file, "--monomino-last", "--family", family)
    assert answer("score", file)["scores"] == [20] * 4

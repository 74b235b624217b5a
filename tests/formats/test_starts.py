"""Start positions: their seats, their # marks, and pieces that are not joined up yet."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from gpusearch import InputError, Problem
from gpusearch.formats.reading import parse_entries
from gpusearch.formats.text import to_text
from gpusearch.rules.ruleset import ruleset
from tests.formats.samples import ROWS, played, text
from tests.support import DATA, answer, invoke, is_perfect, read_position

SEAT, SOLUTION = DATA / "faults" / "seat.txt", DATA / "faults" / "seat-solution.txt"
SMALL = "--colours", 2, "--max-size", 3
SEARCH = "--spare-corners", "free", "--games", 1, "--backend", "cpu", "--seed", 1


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content):
    Path("start.txt").write_text(content)
    return "start.txt"


def test_seats_in_doubt_are_asked_for():
    for command in (("run", *SEARCH), ("count", "--exact")):
        said = invoke(*command, "--start", SEAT, *SMALL, expect=2).stderr
        assert "--seats a5,e1 or --seats e5,a1" in said
    with pytest.raises(InputError, match="--seats"):
        Problem(start=SEAT, colours=2, max_size=3)
    puzzle = "--start", SEAT, "--max-size", 3, "--seats"
    assert answer("run", *SEARCH, *puzzle, "A5,e1")["verdict"] == "solved"
    checked = invoke("verify", SOLUTION, "--start", SEAT, *SMALL)
    assert "the seats of the game at hand instead: a5,e1" in checked.stderr
    assert answer("count", "--exact", *puzzle, "a5,e1")["count"] > 0
    assert answer("count", "--exact", *puzzle, "e5,a1")["count"] == 0


@pytest.mark.parametrize("turned", [False, True])
def test_seats_that_shut_out_the_solution_are_never_taken_in_silence(turned):
    rows = SOLUTION.read_text().split()
    game = read_position(saved(text(row[::-1] if turned else row for row in rows)), max_size=3)
    assert is_perfect(game)
    dice, asked = random.Random(0), 0
    for _ in range(100):
        start = replace(game, moves=tuple(dice.sample(game.moves, dice.randint(1, 7))))
        (entry,) = parse_entries(to_text(start).encode(), colours=2, max_size=3, unfinished=True)
        asked += bool(entry.doubt)
        if not entry.doubt and not is_perfect(replace(game, rules=entry.position.rules)):
            # Only the documented seats are ever taken on trust, and that is said.
            assert turned and entry.position.rules == ruleset(None, "5x5", 2, 3)
            assert "Taking the start squares" in " ".join(entry.notes)
    assert 0 < asked < 100


def test_a_game_seen_from_another_side_needs_no_question():
    for moves in ([(0, "t20")], [(0, "t20"), (1, "a1")]):
        (entry,) = parse_entries(to_text(played(*moves)).encode(), unfinished=True)
        assert not entry.doubt and "blue on t20" in " ".join(entry.notes)


@pytest.mark.parametrize(("square", "asks"), [("e10", False), ("j5", False), ("e5", True)])
def test_an_opening_on_a_printed_square_needs_no_question(square, asks):
    opening = to_text(played((0, square), variant="duo"))
    (entry,) = parse_entries(opening.encode(), unfinished=True)
    assert bool(entry.doubt) == asks


def test_a_duo_puzzle_that_reaches_a_corner_is_not_taken_for_classic():
    puzzle = saved(to_text(played((0, "a14"), (0, "g7,h7"), variant="duo")))
    assert "duo or of classic" in invoke("run", "--start", puzzle, expect=2).stderr
    assert "duo" in str(Problem(start=puzzle, variant="duo"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seats": "a20,a20"}, "as in a20,t1 or"),
        ({"seats": ""}, "as in a20,t20,t1,a1 or"),
        ({"seats": "a20,t1", "colours": 3}, "a start square of its own"),
        ({"seats": ["e10", "j10"], "variant": "duo"}, "as in e10,j5 or j5,e10"),
        ({"seats": "r15", "variant": "trigon"}, "no seats in trigon"),
    ],
)
def test_bad_seats(options, message):
    with pytest.raises(InputError, match=message):
        Problem(**options)


def test_marked_squares_of_a_start_stay_empty_and_comments_stay_comments():
    start = saved("# my puzzle\nB.....  # top row\n......\n..##..\n..#...\n......\n.....Y\n")
    hole = "--hole", DATA / "faults" / "hole-notes.csv"
    marked = answer("count", "--exact", "--start", start, *SMALL)["count"]
    file = answer("run", *SEARCH, "--start", start, *SMALL)["file"]
    invoke("verify", file, *hole)
    invoke("run", "--resume", "-o", file, "--start", start, *SMALL)
    plain = saved("B.....\n......\n......\n......\n......\n.....Y\n")
    assert marked == answer("count", "--exact", "--start", plain, *SMALL, *hole)["count"] > 0
    assert marked < answer("count", "--exact", "--start", plain, *SMALL)["count"]
    moved = saved("B.....\n......\n......\n......\n...#..\n.....Y\n")
    said = invoke("run", "--resume", "-o", file, "--start", moved, *SMALL, expect=2).stderr
    assert "--start contradicts" in said


def test_marks_add_to_a_hole():
    start = saved(text(["." * 20] * 2 + ["." * 9 + "##" + "." * 9] + ["." * 20] * 17))
    assert "2 squares kept empty" in str(Problem(start=start))
    assert "34 squares kept empty" in str(Problem(start=start, hole="disc"))


def test_show_tells_a_puzzle_from_an_illegal_board():
    assert (
        "Not joined up yet: blue's 1 on c3"
        in invoke("show", saved(to_text(played((0, "c3"))))).stdout
    )
    assert answer("show", SEAT, *SMALL)["games"][0]["verdict"] == "not joined up yet"
    repeated = saved(to_text(played((0, "c3"), (1, "t20"), (1, "s19"))))
    assert "Illegal: yellow's 1" in invoke("show", repeated).stdout
    assert (
        "Illegal" in invoke("show", saved("..\n.B\n..\n"), "--max-size", 1, "--seats", "a3").stdout
    )
    assert "Perfect" in invoke("show", saved(text(ROWS))).stdout

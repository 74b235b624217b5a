"""The files that the manual shows are read as it says."""

import re

import pytest

from gpusearch.formats.text import to_text
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from tests.support import ROOT, answer


def example(page, number):
    return re.findall(r"```text\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[number]


@pytest.mark.parametrize(
    ("page", "number", "squares"), [("positions.md", 0, [5, 2, 3, 3]), ("variants.md", 2, [5, 3])]
)
def test_a_position_is_legal(page, number, squares):
    assert answer("score", "-", input=example(page, number))["squares"] == squares


def test_the_top_rows_of_trigon_hold_a_first_move():
    rest = to_text(Position(ruleset("trigon"))).splitlines(keepends=True)[4:]
    board = example("variants.md", 0) + "".join(rest)
    assert answer("score", "-", input=board)["squares"] == [3, 0, 0, 0]


def test_two_colours_fill_the_ramp(tmp_path):
    (heights := tmp_path / "ramp.txt").write_text(example("variants.md", 1))
    options = ("--games", 1, "--seed", 1, "--threads", 1, "-o", run := tmp_path / "run.h5")
    answer("run", "--variant", "3d", "--structure", heights, *options)
    result = answer("score", run)
    assert (result["squares"], sum(result["scores"])) == ([40, 40], 20)

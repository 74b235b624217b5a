import json
import re
import shutil

import numpy as np
import pytest

from tests.studies.files import GAMES, HOSTILE, HOSTILE_SHOWN, WEIGHTS, column, emptiness
from tests.support import DATA, answer, invoke


def test_the_figures_are_those_of_the_exported_games(mirrored):
    (group,) = answer("stats", mirrored, "--maps")["groups"]
    empty, holes = emptiness(mirrored), group["holes"]
    assert (group["games"], group["family"], group["origin"]) == (GAMES, "D2", "cold")
    assert holes["low"] <= holes["value"] <= holes["high"]
    assert holes["value"] == pytest.approx(column(mirrored, "holes").mean())
    assert group["inner_empty"]["value"] == pytest.approx(empty[:, 5:15, 5:15].mean())
    np.testing.assert_allclose(group["empty_map"]["value"], empty.mean(axis=0))


def test_a_samples_games_count_by_their_weights(mirrored, weighted):
    found = answer("stats", weighted, mirrored, "--maps")
    cold, sampled = found["groups"]
    assert found["origins"]["cold"] == found["origins"]["sampled"] == cold["effective_games"]
    worth = WEIGHTS.sum() ** 2 / (WEIGHTS**2).sum()
    assert sampled["effective_games"] == pytest.approx(worth, abs=0.05)
    expected = np.average(emptiness(mirrored), axis=0, weights=WEIGHTS)
    np.testing.assert_allclose(sampled["empty_map"]["value"], expected, atol=1e-9)
    assert f"{GAMES} games, worth {worth:.0f} by their weights" in invoke("stats", weighted).stdout


def test_a_filter_keeps_the_weights_of_the_games_that_pass(weighted):
    holes = column(weighted, "holes")
    kept = holes <= np.median(holes)
    (group,) = answer("stats", weighted, "--where", f"holes<={np.median(holes)}")["groups"]
    assert group["games"] == kept.sum()
    assert group["holes"]["value"] == pytest.approx(np.average(holes, weights=WEIGHTS * kept))


def test_groups_of_one_family_are_told_apart_by_their_files(made, swept):
    plain = made("plain.h5", "run", "--family", "C4", "--games", 1)
    labels = [group["label"] for group in answer("stats", plain, swept, plain)["groups"]]
    assert labels == ["C4 (plain.h5)", "C4 (swept.h5)"]


def test_a_files_name_is_printed_as_text(tmp_path):
    boards = shutil.copy(DATA / "perfect_boards.txt", tmp_path / HOSTILE)
    assert HOSTILE_SHOWN in invoke("stats", boards, env={"COLUMNS": "200"}).stdout


def test_a_run_without_games_says_so(fruitless):
    assert answer("stats", fruitless)["groups"] == []
    assert "no games here" in invoke("stats", fruitless).stderr


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--maps"], "needs --json"),
        (["--where", "colour=red"], "no measure 'colour'"),
        (["--family", "C2"], "use --where"),
        (["missing.h5"], "missing.h5"),
    ],
)
def test_bad_usage_is_explained(mirrored, options, reason):
    assert reason in invoke("stats", mirrored, *options, expect=2).stderr


def test_the_games_of_an_exact_count_have_no_intervals(made, tmp_path):
    problem = "--board", "6x6", "--max-size", 3, "--colours", 2, "--family", "C2"
    every = made("every.h5", "count", "--exact", *problem)
    (group,) = answer("stats", every, "--maps")["groups"]
    holes = pytest.approx(column(every, "holes").mean())
    assert group["holes"] == {"value": holes, "low": None, "high": None}
    assert not re.search(r'"(low|high)": [\[\], nul]*\d', json.dumps(group))
    said = invoke("stats", every).stdout
    assert "exact" in said and "95% intervals" not in said and not re.search(r"\(\S+ to ", said)
    invoke("plot", "families", every, "-o", tmp_path / "families.png")

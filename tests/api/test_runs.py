"""Runs in a notebook: temporary ones, tables, and other processes."""

import pickle

import numpy as np
import pandas as pd
import pytest

import gpusearch
from gpusearch import InputError, Problem, open_run
from tests.support import DATA

SMALL = Problem(board="5x5", colours=2, max_size=3)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def search(seed=1, **options):
    return gpusearch.run(SMALL, games=3, seed=seed, backend="cpu", threads=1, **options)


def test_pandas_takes_the_tables():
    with open_run(DATA / "format-1" / "walk.h5") as run:
        games, rows = pd.DataFrame(run.measures()), pd.DataFrame(run.rows())
        run.export("games.csv")
        assert list(rows) == ["number", "steps", "deepest", "outcome"]
        assert (len(rows), rows.steps.sum(), len(games)) == (run.restarts, run.steps, len(run))
    exported = pd.read_csv("games.csv")
    assert list(games) == [*exported, "weight"]
    for name in "restart", "holes", "symmetry", "openers":
        assert games[name].tolist() == exported[name].tolist()


def test_a_temporary_run_is_labelled_by_its_seed(caplog):
    runs = search(1, strategy="backtrack"), search(2, strategy="refill")
    found = gpusearch.stats(*runs)
    assert [group["files"] for group in found["groups"]] == [
        ["the run of seed 1"],
        ["the run of seed 2"],
    ]
    assert "(the run of seed 2): refill" in found["warning"]
    assert gpusearch.stats(gpusearch.merge(runs))["groups"][0]["files"] == ["the merged run"]
    with pytest.raises(InputError, match=r"^the run of seed 1 has no game 9"):
        gpusearch.read(runs[0], game=9)
    assert "run.h5" not in gpusearch.report(*runs).read_text() + caplog.text + repr(runs)


def test_runs_of_one_seed_are_labelled_by_their_strategies():
    found = gpusearch.stats(search(strategy="backtrack"), search(strategy="refill"))
    labels = [group["label"] for group in found["groups"]]
    assert labels == ["5x5 C2 (backtrack)", "5x5 C2 (refill)"]


def test_a_pickled_run_outlives_its_temporary_file():
    with search(output=False) as run:
        pickled, games, summary = pickle.dumps(run), list(run), run.summary
    assert not run.path.exists()
    with pickle.loads(pickled) as copy:
        assert (list(copy), copy.signature, copy.summary) == (games, summary["signature"], summary)
    assert not copy.path.exists()
    assert pickle.loads(pickle.dumps((SMALL, games))) == (SMALL, games)


def test_a_run_is_found_from_another_folder(tmp_path, monkeypatch):
    run = search(output="kept.h5")
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    assert pickle.loads(pickle.dumps(run)).path == tmp_path / "kept.h5"
    assert gpusearch.merge(run).signature == run.signature


def test_games_come_in_any_collection():
    run = search()
    for games in np.array(run[:], object), pd.Series(run[:]), dict(enumerate(run)).values():
        assert gpusearch.read(games) == run[:]
        assert gpusearch.stats(games)["games"] == 3
    assert gpusearch.read(pd.DataFrame(run[0].board), max_size=3)[0].verdict == "perfect"


def test_both_spellings_name_a_colour():
    position = search()[0].after(2)
    assert position.legal_moves(color="yellow") == position.legal_moves(1) != []

"""`tune` as people use it. Trials are real, and clocks that count calls make them repeatable."""

import itertools
import tomllib

import pytest

import gpusearch
from gpusearch.engines.local import cohort
from gpusearch.engines.local.defaults import tuned
from gpusearch.tuning import trial, tuner
from gpusearch.tuning.scores import Gain
from gpusearch.tuning.visits import FURTHEST
from tests.support import answer, invoke

SMALL = {"board": "12x12", "max_size": 4, "family": "C1", "threads": 1, "backend": "cpu", "seed": 1}
FLAGS = [word for name, value in SMALL.items() for word in (f"--{name.replace('_', '-')}", value)]
POOR = {"temperature": 1000, "corner_bonus": 0, "budget": 3}


@pytest.fixture(autouse=True)
def one_launch_a_trial(monkeypatch, tmp_path):
    """Each trial takes one second of `--time`."""
    clock = [0]
    run = trial.Trial.run

    def once(self, until, tick):
        clock[0] += 1
        return run(self, 0, tick)

    monkeypatch.setattr(trial.Trial, "run", once)
    monkeypatch.setattr(tuner, "monotonic", lambda: clock[0])
    monkeypatch.setattr(cohort.time, "thread_time_ns", itertools.count(0, 10**6).__next__)
    monkeypatch.chdir(tmp_path)


def written(path="knobs.toml"):
    with open(path, "rb") as file:  # noqa: PTH123
        return tomllib.load(file)


def test_it_improves_poor_knobs_and_run_reads_its_file():
    result = gpusearch.tune(**SMALL, knobs=POOR, window=250, time=6, output="knobs.toml")
    assert 1 < result["gain_low"] < result["gain"] < result["gain_high"] and result["improved"]
    assert result["knobs"] == written() and result["knobs"]["window"] == 250
    with (
        gpusearch.run(**SMALL, knobs=POOR, restarts=50) as before,
        gpusearch.run(**SMALL, knobs="knobs.toml", restarts=50) as after,
    ):
        assert after.steps / after.games < before.steps / max(before.games, 1)


def test_it_raises_a_budget_that_is_too_small():
    weights = {name: value for name, value in tuned("pinwheel").items() if name != "budget"}
    pinwheels = {"family": "C4", "threads": 1, "backend": "cpu", "seed": 1}
    result = gpusearch.tune(**pinwheels, **weights, knobs={"budget": 16}, time=1)
    assert result["generations"] == 0 and result["knobs"]["budget"] > 16


def test_without_a_sure_gain_it_says_so_and_writes_the_defaults(monkeypatch):
    monkeypatch.setattr(tuner.scores, "gain", lambda tallies: Gain(1.1, 0.9, 1.3, 2))
    said = invoke("tune", *FLAGS, "--time", 1, "-o", "knobs.toml").stdout
    assert "No gain is sure" in said and "within 2 pieces of a game 1.1 times (0.9 to 1.3" in said
    with (
        gpusearch.run(**SMALL, restarts=5) as plain,
        gpusearch.run(**SMALL, knobs="knobs.toml", restarts=5) as same,
    ):
        assert plain.signature == same.signature


def test_a_gain_among_positions_far_from_any_game_is_none(monkeypatch):
    monkeypatch.setattr(tuner.scores, "gain", lambda tallies: Gain(3, 2, 4, FURTHEST))
    said = invoke("tune", *FLAGS, "--time", 1).stdout
    assert "No gain is sure" in said and "47 pieces" not in said
    assert not gpusearch.tune(**SMALL, knobs=POOR, time=1)["improved"]


def test_ctrl_c_keeps_the_best_so_far(monkeypatch):
    run, calls = trial.Trial.run, itertools.count()

    def interrupted(*args):
        if next(calls) == 8:
            raise KeyboardInterrupt
        return run(*args)

    monkeypatch.setattr(trial.Trial, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gpusearch.tune(**SMALL, knobs=POOR, output="knobs.toml")
    assert written()["temperature"] < POOR["temperature"] and written()["budget"] == POOR["budget"]


@pytest.mark.parametrize(
    ("problem", "knobs"),
    [
        (("--variant", "3d"), {"strategy", "budget", "tries", "placement_noise"}),
        (("--rules", "soma"), {"budget"}),
    ],
)
def test_other_engines_are_tuned_too(problem, knobs):
    result = answer("tune", *problem, "--time", 1, "--threads", 1, "--backend", "cpu")
    assert set(result["knobs"]) == knobs and result["games_per_second_after"] > 0


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"output": "knobs.json"}, "TOML"),
        ({"output": "nowhere/knobs.toml"}, "no folder"),
        ({"output": "old.toml"}, "exists already"),
        ({"output": "old.toml", "knobs": "old.toml", "overwrite": True}, "being read"),
        ({"games": 5}, "Use --time"),
        ({"scheduler": "anywhere"}, "--scheduler"),
        ({"rules": "soma", "budget": 5}, "nothing to tune"),
        ({"board": "9x11", "colours": 1}, "no perfect game.*286 edges"),
    ],
)
def test_it_refuses_before_any_work(tmp_path, options, complaint):
    (tmp_path / "old.toml").write_text("budget = 5")
    with pytest.raises(gpusearch.InputError, match=complaint):
        gpusearch.tune(**options)
    assert written("old.toml") == {"budget": 5}

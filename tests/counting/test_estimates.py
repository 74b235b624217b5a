"""Estimates and samples, against problems whose games can all be listed."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

import gpusearch
from gpusearch.check.games import check_batch
from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.engines.population.worker import PopulationWorker
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.tasks.estimate import LEAST_EFFECTIVE, Estimate, WeightSums
from gpusearch.views.terminal.counts import estimate_text
from tests.counting.plain import CONSTRAINED, games, problem
from tests.support import DATA, answer, invoke

KNOWN = json.loads((DATA / "exact.json").read_text())["perfect_games"]


def log_weights(posed, restarts, budget):
    """By restart, with minus infinity for one that found no game."""
    job = Job.new(Estimate(), posed, Settings(budget=budget), 1)
    worker, logs = PopulationWorker(job, CpuProcessor()), np.full(restarts, -np.inf)
    worker.give(np.arange(restarts, dtype=np.uint64))
    while worker.busy:
        batch = worker.advance()
        check_batch(job, batch)
        logs[batch.game_numbers] = batch.log_weights
    return logs


def estimate(logs):
    weights = WeightSums(len(logs))
    weights.add(logs[np.isfinite(logs)])
    return weights.estimate


@pytest.mark.parametrize("name", CONSTRAINED)
def test_the_mean_weight_is_the_count_under_any_constraint(name):
    budget = 3000 if CONSTRAINED[name].central_hole else 600  # few full boards have one hole
    weights = np.exp(log_weights(CONSTRAINED[name], 400, budget))
    error = weights.std() / math.sqrt(len(weights))
    exact = len(games(CONSTRAINED[name]))
    assert error < 0.15 * exact
    assert weights.mean() == pytest.approx(exact, abs=4 * error, rel=1e-3)


def test_intervals_cover_the_exact_counts_as_often_as_they_claim():
    covered = []
    for family, exact in KNOWN["8x8"].items():
        for logs in log_weights(problem(family, board="8x8"), 50 * 80, budget=400).reshape(50, -1):
            _, low, high = estimate(logs)
            if high is not None:
                covered.append(low <= math.log10(exact) <= high)
    assert len(covered) > 150
    assert 0.90 <= np.mean(covered) <= 0.995


@pytest.mark.parametrize(("family", "exact"), KNOWN["6x6"].items())
def test_the_default_budget_counts_a_board_with_no_square_to_spare(family, exact):
    middle, _, high = estimate(log_weights(problem(family, board="6x6"), 100, budget=None))
    assert high is not None
    assert exact / 1.5 < 10**middle < exact * 1.5


def test_the_text_doubts_uneven_weights_and_names_the_way_on():
    job = Job.new(Estimate(), problem(board="8x8"), Settings(budget=1000), 1)

    def text(restarts, games):
        weights = WeightSums(restarts)
        weights.add(np.zeros(games))
        return estimate_text(job, weights, Path("my count.h5"))

    assert "interval" in text(100, 100) and "--budget" not in text(100, 100)
    assert "interval" in text(2000, 100) and "--budget 10,000" in text(2000, 100)
    assert "still under way" in text(0, 0) and "proves nothing" in text(5, 0)
    for restarts, found in (0, 0), (5, 0), (5, 5):
        assert "count --resume --time 10m -o 'my count.h5'" in text(restarts, found)


def test_one_heavy_weight_takes_away_the_upper_end():
    even = np.zeros(4 * LEAST_EFFECTIVE)
    assert estimate(even).high is not None
    assert estimate(np.append(even, 10)).high is None
    assert estimate(np.full(5, -np.inf)) is None


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.h5"


def small(family, board="8x8"):
    return "--board", board, "--max-size", 3, "--family", family, "--seed", 1


def chance_of_so_uneven_a_draw(file, boards):
    with gpusearch.open_run(file) as run:
        seen = Counter(map(str, run))
    assert len(seen) <= boards
    return chisquare([*seen.values()] + [0] * (boards - len(seen))).pvalue


@pytest.mark.parametrize(("board", "family"), [("8x8", "D2"), ("6x6", "C2")])
def test_chi_square_accepts_a_sample_and_rejects_the_plain_search(file, board, family):
    boards = KNOWN[board][family]
    draw = *small(family, board), "--games", max(6 * boards, 600), "-o", file, "--overwrite"
    invoke("sample", *draw)
    assert chance_of_so_uneven_a_draw(file, boards) > 0.01
    invoke("run", *draw)
    assert chance_of_so_uneven_a_draw(file, boards) < 1e-6


def test_the_command_counts_exactly_or_gives_a_lower_bound():
    assert answer("count", "--exact", "--board", "6x6", "--max-size", 3)["count"] == 118
    unfinished = answer("count", "--exact", "--board", "12x12", "--max-size", 3, "--time", "0.2s")
    assert unfinished["lower_bound"] > 0 and "count" not in unfinished


def test_the_command_estimates_and_resumes(file, tmp_path):
    whole = answer("count", *small("C2"), "--restarts", 400, "-o", tmp_path / "whole.h5")
    assert whole["log10_low"] < math.log10(KNOWN["8x8"]["C2"]) < whole["log10_high"]
    early = answer("count", *small("C2"), "--restarts", 5, "-o", file)
    assert (early["trusted"], early["log10_high"]) == (False, None)
    assert "Too little to trust" in invoke("count", "--restarts", 6, "--resume", "-o", file).stdout
    resumed = answer("count", "--restarts", 400, "--resume", "-o", file, "--threads", 3)
    for key in ("signature", "log10", "log10_low", "log10_high"):
        assert resumed[key] == whole[key]


def test_a_sample_resumes(file, tmp_path):
    whole = answer("sample", *small("C4"), "--games", 60, "-o", tmp_path / "whole.h5")
    invoke("sample", *small("C4"), "--games", 10, "-o", file)
    resumed = answer("sample", "--games", 60, "--resume", "-o", file)
    assert resumed["signature"] == whole["signature"]
    assert 55 < resumed["effective_games"] <= 60
    assert answer("verify", file)["perfect"] == 60


def test_a_long_restart_goes_on_from_its_checkpoint():
    job = Job.new(Estimate(), problem(board="12x12", size=4), Settings(budget=300_000), 1)
    first, second = PopulationWorker(job, CpuProcessor()), PopulationWorker(job, CpuProcessor())
    first.give(np.zeros(1, np.uint64))
    assert not len(first.advance().rows)
    second.restore(first.checkpoint())
    ends = []
    for worker in (first, second):
        while worker.busy:
            batch = worker.advance()
        ends.append((batch.games.tolist(), batch.log_weights.tolist()))
    assert ends[0] == ends[1] != ([], [])

"""Counts and samples that revision 1 stored go on under today's revision."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import gpusearch
from gpusearch.store.reader import open_run
from tests.support import answer, invoke

# The commands that wrote the files: 200 restarts of the count, and 30 games of each sample.
_SMALL = "--board", "8x8", "--max-size", 3, "--seed", 1
COUNT = "count", *_SMALL, "--family", "C2"
SAMPLES = {
    "sample.h5": ("sample", *_SMALL, "--family", "C4"),
    "keep-all.h5": ("sample", *_SMALL, "--family", "C4", "--keep-all"),
}
ESTIMATE = "log10", "log10_low", "log10_high", "effective_restarts"


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("revision-1"), tmp_path / "copies"))


def estimate(*words):
    figures = answer(*words)
    return [figures[key] for key in ESTIMATE]


def held(file):
    """Each job's revision, and the restart and weight of every game."""
    with open_run(file) as run:
        blocks = [block for job in run.jobs for block in job.game_blocks()]
        numbers = [number for block in blocks for number in block.numbers.tolist()]
        weights = np.concatenate([block.log_weights for block in blocks])
        return [job.job.revision for job in run.jobs], numbers, weights


def assert_goes_on_as_one_job(file):
    (revisions, numbers, weights), (_, all_numbers, all_weights) = held(file), held("whole.h5")
    assert (revisions, numbers) == ([1, 2], all_numbers)
    assert weights == pytest.approx(all_weights, abs=1e-7, rel=0)


@pytest.mark.parametrize("restarts", [200, 300])
def test_a_resumed_count_rests_on_the_old_restarts_too(restarts):
    limit = "--restarts", restarts
    whole = estimate(*COUNT, *limit, "-o", "whole.h5")
    assert estimate("count", "--resume", *limit, "-o", "count.h5") == whole
    assert_goes_on_as_one_job("count.h5")
    told = f"From {restarts} restarts"
    assert told in invoke("count", "--resume", "-o", "count.h5").stdout
    assert told in str(gpusearch.count(resume=True, output="count.h5"))


@pytest.mark.parametrize("first", [0, 150, 200])
@pytest.mark.parametrize("files", [("count.h5", "new.h5"), ("new.h5", "count.h5")])
def test_a_merged_count_takes_each_restart_once(first, files):
    same = {"board": "8x8", "max_size": 3, "family": "C2", "seed": 1}
    gpusearch.count(**same, first_restart=first, restarts=300 - first, output="new.h5")
    invoke("merge", *files, "-o", "both.h5")
    whole = estimate(*COUNT, "--restarts", 300, "-o", "whole.h5")
    assert estimate("count", "--resume", "--restarts", 1, "-o", "both.h5") == whole


def test_another_seed_stays_out_of_the_estimate():
    alone = estimate(*COUNT, "--seed", 2, "--restarts", 50, "-o", "new.h5")
    invoke("merge", "count.h5", "new.h5", "-o", "both.h5")
    assert estimate("count", "--resume", "--restarts", 1, "-o", "both.h5") == alone


@pytest.mark.parametrize("file", SAMPLES)
def test_a_resumed_sample_weighs_old_and_new_games_on_one_scale(file):
    whole = answer(*SAMPLES[file], "--games", 60, "-o", "whole.h5")
    resumed = answer("sample", "--resume", "--games", 60, "-o", file)
    assert_goes_on_as_one_job(file)
    for key in "games", "restarts", "effective_games", "excess":
        assert resumed[key] == pytest.approx(whole[key], abs=1e-7)
    assert answer("verify", file)["perfect"] == 60

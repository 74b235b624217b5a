"""Counts that look ahead, on boards with no square to spare."""

import numpy as np
import pytest

from gpusearch.engines.common.tables import problem_tables
from gpusearch.engines.population.arithmetic import NATS_PER_UNIT
from gpusearch.engines.population.guide import guide_table
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from gpusearch.tasks.estimate import Estimate
from tests.counting.plain import full, problem
from tests.counting.test_estimates import log_weights
from tests.support import DATA, answer


def counted(tmp_path, disc, family, given):
    """The exact count's logarithm, and an estimate, with so many pieces of a disc given."""
    start = "--start", DATA / "discs" / f"{disc}.txt", "--move", given
    asked = "count", "--hole", "disc", "--family", family, *start
    found = answer(*asked, "--budget", 10_000, "--restarts", 150, "--seed", 1, "-o", tmp_path / "c")
    return np.log10(answer(*asked, "--exact")["count"]), found


@pytest.mark.parametrize(("family", "given"), [("C4", 28), ("D2", 44)])
def test_the_estimate_meets_the_exact_count_of_a_part_built_disc(tmp_path, family, given):
    exact, found = counted(tmp_path, family, family, given)
    assert found["trusted"]
    assert found["log10_low"] < exact < found["log10_high"]


def test_an_estimate_that_misses_the_rare_heavy_weights_is_not_trusted(tmp_path):
    exact, found = counted(tmp_path, "C4-uneven", "C4", 28)
    assert found["log10_low"] < found["log10"] < exact - 0.5
    assert (found["trusted"], found["log10_high"]) == (False, None)


def test_a_seed_gives_the_weights_that_it_always_has():
    logs = log_weights(full("D2"), 8, budget=20_000)
    assert (logs[np.isfinite(logs)] / NATS_PER_UNIT).round().tolist() == [
        8043909905,
        24225299034,
        29515033835,
    ]


def test_only_full_boards_have_the_revision_that_looks_ahead():
    def revision(posed):
        return Job.new(Estimate(), posed, Settings(), 1).revision

    assert revision(full("C4")) == revision(pose(ruleset(), "D2", hole="disc")) == 3
    others = full("C2"), problem("C4", board="6x6"), pose(ruleset(), "C4", hole="central")
    assert {*map(revision, others)} == {2}


def test_a_piece_has_a_seam_for_each_square_beside_a_mirror_line():
    posed = full("D2")
    seams = guide_table(posed, problem_tables(posed)[0]["opening"])[0]["seams"]
    table = posed.rules.placements
    for number in range(0, len(table), 7):
        rows, columns = np.divmod(table.squares_of(number), 12)
        if rows.max() < 6 and columns.max() < 6:
            origin = divmod(table.origin[number], 12)
            assert seams[table.shape[number], *origin] == (rows == 5).sum() + (columns == 5).sum()

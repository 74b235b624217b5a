"""The parts of tuning, each on figures whose answer is known."""

from dataclasses import fields, replace

import numpy as np
import pytest

from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.engines.common.layout import HELD
from gpusearch.engines.local.cohort import Cohort, Nearest
from gpusearch.jobs.settings import Settings
from gpusearch.tuning.evolution import Evolution
from gpusearch.tuning.scores import Tally, gain, predicted_rates
from gpusearch.tuning.space import LEAST, Space
from gpusearch.tuning.trial import Trial
from gpusearch.tuning.tuner import best_budget
from gpusearch.tuning.visits import Visits
from tests.cuda.cases import SMALL, job

PIECES = 12


def tally(counts, seconds=1.0, spent=0):
    counts = np.array(counts, float)
    return Tally(counts, np.ones(len(counts)) * seconds, np.ones(len(counts)) * spent)


def growing(counts, seconds=1.0):
    """From the counts of each interval, by member and distance."""
    totals = enumerate(np.cumsum(counts, axis=0), 1)
    return [tally(each, np.multiply(seconds, number)) for number, each in totals]


def fresh_visits(positions):
    """Each is the piece in hand, where the others lie, and the restart."""
    visits, total = Visits(1, PIECES), 0
    for held, places, restart in positions:
        moves = np.where(np.arange(PIECES) == held, HELD, places)[None]
        seen = Nearest(np.array([0]), np.array([restart], np.uint64), moves, np.array([1]))
        total += len(visits.fresh(seen)[0])
    return total


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (lambda n: (0, 7, 0), 1),
        (lambda n: (0, n, 0), 1),
        (lambda n: (n % 2, 7, 0), 1),
        (lambda n: (n % 2, n, 0), 20),
        (lambda n: (0, 7, n // 5), 4),
    ],
    ids=["frozen", "one piece never fits", "two take turns", "roaming", "restarting"],
)
def test_only_a_chain_that_gets_somewhere_earns_visits(position, expected):
    assert fresh_visits(map(position, range(20))) == expected


@pytest.mark.parametrize("constraint", [{}, {"hole": "central"}])
def test_distance_counts_free_pieces_in_hand_and_strays(constraint):
    cohort, flaws = Cohort([job("refill", family="C2", **constraint)], CpuProcessor()), []
    for _ in range(5):
        cohort.advance(20)
        seen = cohort.nearest()
        flaws.extend(seen.distance[seen.distance >= 0] - np.count_nonzero(seen.moves == HELD))
    assert min(flaws) > 0 if constraint else min(flaws) == 0


def test_the_nearest_distance_with_counts_decides_and_time_is_charged():
    assert np.argsort(predicted_rates(tally([[0, 0, 9], [0, 8, 20], [0, 0, 2]]))).tolist() == [
        2,
        0,
        1,
    ]
    idle, useful = predicted_rates(tally([[0, 5000], [6, 30]]))
    assert useful > idle
    quick, slow = predicted_rates(tally([[400, 900], [400, 900]], [1, 2]))
    assert (quick, slow) == pytest.approx((400, 200), rel=0.01)


@pytest.mark.parametrize(("rate", "ratio", "unevenness"), [(2, 1, 0), (0.3, 30, 0), (500, 2, 0.3)])
def test_the_interval_holds_the_true_gain(rate, ratio, unevenness):
    random, held = np.random.default_rng(1), 0
    for _ in range(200):
        means = rate * np.array([1, ratio * 2]) * random.lognormal(0, unevenness, (10, 2))
        found = gain(growing(random.poisson(means)[..., None], [1, 2]))
        held += found.low <= ratio <= found.high
        assert found.high / found.low < (4 if unevenness else 1e5)
    assert held >= 185


def test_visits_stand_in_for_rare_games_but_do_not_hide_a_loss():
    rare = gain(growing([[[0, 10], [0, 30]]] * 10))
    assert rare.distance == 1 and 2 < rare.low < 3 < rare.high < 4
    loss = gain(growing([[[1, 10], [0, 30]]] * 8))
    assert loss.distance == 0 and loss.high < 1
    likely_loss = gain(growing([[[2, 10], [1, 30]]] * 4))
    assert likely_loss.distance == 0 and likely_loss.low < 1 < likely_loss.high


@pytest.mark.parametrize(
    ("games", "spent", "expected"),
    [
        ([5, 90, 40, 40], [9, 9, 0, 0], 10),
        ([5, 20, 40, 45], [9, 9, 0, 0], 100),
        ([0, 0, 2, 1], [9, 9, 0, 0], 1000),
        ([5, 20, 40, 80], [9, 9, 9, 9], 1000),
    ],
    ids=["a peak", "the least that was never spent", "too few games to tell", "the largest"],
)
def test_the_choice_of_a_budget(games, spent, expected):
    found = tally(np.array(games)[:, None], spent=spent)
    assert best_budget([1, 10, 100, 1000], 1000, found) == expected


def test_visits_may_raise_the_budget_but_only_games_lower_it():
    budgets, spent = [1, 10, 100, 1000], [57, 14, 3, 1]
    assert best_budget(budgets, 100, tally([[0, 9], [0, 90], [0, 9], [0, 9]], spent=spent)) == 100
    assert best_budget(budgets, 100, tally([[0, 9], [0, 9], [0, 9], [0, 90]], spent=spent)) == 1000


def with_every_knob(strategy):
    if strategy == "backtrack":
        return job(strategy)
    return job(strategy, knobs={"front_cost": 300}, family="C1")


def test_what_is_held_off_takes_its_knobs_out_of_the_space():
    work = job("refill", {"board": "19x19"}, knobs={"front_cost": 0}, family="C1")
    assert "front_aim" in Space(work, set()).names
    names = Space(work, {"front_cost", "borrowing"}).names
    assert not [name for name in names if name.startswith("front")]
    assert "borrow_penalty" in names


@pytest.mark.parametrize("strategy", LEAST)
def test_the_space_follows_the_declarations_and_keeps_noise(strategy):
    work = with_every_knob(strategy)
    space = Space(work, {"elbow_room"})
    numeric = {
        knob.name
        for knob in fields(Settings)
        if isinstance(knob.metadata["among"], range) and knob.metadata["only"] in ("", strategy)
    }
    assert set(space.names) == numeric - {"elbow_room", "budget", "tries", "stray_cost"}
    assert space.settings(space.start) == work.settings
    least, most = space.settings(space.floor), space.settings(np.ones_like(space.floor))
    assert {name: getattr(least, name) for name in LEAST[strategy]} == LEAST[strategy]
    assert (least.corner_bonus, most.corner_bonus) == (0, 1000)


@pytest.mark.parametrize("knobs", [1, 10])
def test_evolution_climbs_through_noise(knobs):
    random = np.random.default_rng(2)
    evolution = Evolution(np.full(knobs, 0.1), 0.08, np.full(knobs, 0.1), 1, random)
    for _ in range(40):
        points = np.array(evolution.ask())
        assert points.min() >= 0.1 - 1e-9
        evolution.tell(random.normal(-((points - 0.6) ** 2).sum(axis=1), 0.03))
    assert np.abs(evolution.best - 0.6).max() < 0.15


def test_a_repeated_game_counts_once_and_every_job_gets_a_thread():
    toy = job("refill", {"board": "3x3", "colours": 1, "max_size": 2})
    jobs = [replace(toy, seed=seed) for seed in range(7)]
    found = Trial(jobs, [CpuProcessor(), CpuProcessor()]).run(0, lambda: None)
    # The single square opens and the domino lies two ways, or the domino opens two ways.
    assert set(found.counts[:, 0]) <= {1, 2, 3, 4}
    roomy = Trial([job("refill", SMALL)], [CpuProcessor()]).run(0, lambda: None)
    assert roomy.counts[0, 0] > 4

"""The integers that steer a restart are accurate, and owe nothing to a float's last bits."""

import math
from dataclasses import fields

import numpy as np
import pytest

from gpusearch.engines.common import layout as k
from gpusearch.engines.population.arithmetic import POINT, log2, resample
from gpusearch.engines.population.guide import guide_table
from gpusearch.jobs.settings import Settings
from tests.counting.plain import problem

CHAIN = k.layout("square").Chain
_KNOBS = {knob.name: knob.metadata["among"] for knob in fields(Settings)}
_MOST_ORIENTATIONS = 12


def random_chains(rows, population):
    rng, chains = np.random.default_rng(0), np.zeros((rows, population), CHAIN)
    sizes = rng.integers(0, 64, chains.shape)  # a shift of 63 leaves no weight
    chains["weight"] = rng.integers(2**62, 2**63 - 1, chains.shape) >> sizes
    chains["weight"][:, -1] |= 1
    chains["energy"] = rng.integers(-300, 300, chains.shape)
    chains["random"] = rng.integers(2**32, size=chains.shape)
    return chains


def weights_of(chains):
    return chains["weight"] * np.exp2(-chains["energy"] / k.ENERGY_PER_BIT)


def test_a_logarithm_is_right_to_eight_places():
    values = np.concatenate([[1, 2, 3, 2**63 - 1], random_chains(5000, 1)["weight"][:, 0].tolist()])
    assert log2(values) / 2**POINT == pytest.approx(np.log2(values), abs=4e-9, rel=0)
    assert log2(2**40) == 40 << POINT


@pytest.mark.parametrize("population", [2, 63, 64, 5000])
def test_resampling_keeps_the_total_and_draws_by_weight(population):
    chains = random_chains(40, population)
    chains["weight"][0], chains["energy"][0] = 2**63 - 1, 0  # the greatest sum
    logs, drawn = resample(chains, population)
    weights = weights_of(chains)
    totals = weights.sum(axis=1, keepdims=True)
    assert logs / 2**POINT == pytest.approx(np.log2(totals[:, 0]), abs=7e-9, rel=0)
    assert (drawn.sum(axis=1) == population).all()
    assert (abs(drawn - weights / totals * population) < 1 + 1e-6).all()
    assert not drawn[weights == 0].any()


@pytest.mark.parametrize("draws", [1, 4])
def test_over_all_offsets_each_chain_is_drawn_as_often_as_it_should_be(draws):
    chains = np.zeros((2**14, 4), CHAIN)
    chains["weight"], chains["energy"] = (5, 0, 1000, 77), (-90, -999, 21, 0)
    chains["random"][:, 0] = np.linspace(0, 2**32 - 1, len(chains))
    shares = weights_of(chains[0]) / weights_of(chains[0]).sum()
    assert resample(chains, draws)[1].mean(axis=0) == pytest.approx(draws * shares, abs=2e-4)


def test_chains_without_weight_still_fill_the_population():
    assert resample(np.zeros((1, 3), CHAIN), 3)[1].tolist() == [[3, 0, 0]]


def test_the_guides_weights_are_the_nearest_integers():
    weights = guide_table(problem(board="8x8"), np.zeros(1, k.layout("square").Position)[0])
    exact = np.exp2(k.FULL_WEIGHT_BITS - np.arange(k.MAX_ENERGY + 1) / k.ENERGY_PER_BIT)
    assert weights["weights"][0] == pytest.approx(np.maximum(exact, 1), abs=0.5001, rel=0)


def distance_from_a_tie(knob, logs):
    return abs(np.outer(_KNOBS[knob], logs) % 1 - 0.5).min()


def test_no_setting_of_the_local_engine_rounds_a_logarithm_near_a_tie():
    """`local/weights.py` rounds these products, which two CPUs give alike to within 1e-11."""
    chances = (np.arange(k.THRESHOLDS) + 0.5) / k.THRESHOLDS
    assert distance_from_a_tie("temperature", np.log(chances)) > 1e-8
    counts = range(1, _MOST_ORIENTATIONS + 1)
    awkward = [math.log2(most / own) for most in counts for own in counts]
    for knob in "awkwardness", "awkward_cost":
        assert distance_from_a_tie(knob, awkward) > 1e-8

"""The counting kernel gives exactly the CPU's games and weights."""

from functools import cache

import numpy as np
import pytest

from gpusearch.backends.annealer import Annealer
from gpusearch.backends.cpu.processor import CpuProcessor
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from tests.counting.plain import CONSTRAINED
from tests.cuda.emulator.machine import emulated_processor

PROBLEMS = {
    **CONSTRAINED,
    "classic": pose(ruleset(), "C4"),
    "junior": pose(ruleset("junior"), "C2"),
    "trigon": pose(ruleset("trigon", max_size=4), "C2"),
}


def weighed(name, processor):
    worker = Annealer(Job.new("count", PROBLEMS[name], Settings(budget=200), 5), processor)
    worker.give(np.arange(4, dtype=np.uint64))
    rows, games = set(), {}
    while worker.busy:
        batch = worker.advance()
        rows.update(batch.rows.tolist())
        found = zip(batch.games.tolist(), batch.log_weights.tolist(), strict=True)
        games.update(zip(batch.game_numbers.tolist(), found, strict=True))
    return rows, games


@cache
def on_cpu(name):
    return weighed(name, CpuProcessor())


@pytest.mark.parametrize("name", PROBLEMS)
def test_equal(gpu, name):
    assert weighed(name, gpu) == on_cpu(name)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(
    "device",
    [{"checks": "sanitizers", "reverse": True, "arch": 75}, {"checks": "races"}],
    ids=["sanitizers, reversed, sm_75", "races"],
)
def test_equal_and_clean_under_checks(name, device):
    assert weighed(name, emulated_processor(**device)) == on_cpu(name)


@pytest.mark.parametrize("name", ["classic", "trigon"])
def test_equal_as_machine_code(name):
    assert weighed(name, emulated_processor(arch=90, machine_code=True)) == on_cpu(name)


def test_most_of_the_problems_yield_weights():
    assert on_cpu("trigon")[1]
    assert sum(bool(on_cpu(name)[1]) for name in PROBLEMS) > len(PROBLEMS) / 2

"""The counting kernel gives exactly the CPU's games and weights."""

import pytest

from tests.cuda.cases import COUNTS, equals_the_cpu, weighed_on_cpu
from tests.cuda.emulator.machine import emulated_processor


@pytest.mark.parametrize("name", COUNTS)
def test_equal(gpu, name):
    assert equals_the_cpu(COUNTS[name](), gpu)


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize(
    "device",
    [{"checks": "sanitizers", "reverse": True, "arch": 75}, {"checks": "races"}],
    ids=["sanitizers, reversed, sm_75", "races"],
)
def test_equal_and_clean_under_checks(name, device):
    assert equals_the_cpu(COUNTS[name](), emulated_processor(**device))


@pytest.mark.parametrize("name", ["classic count", "trigon count"])
def test_equal_as_machine_code(name):
    assert equals_the_cpu(COUNTS[name](), emulated_processor(arch=90, machine_code=True))


def test_most_of_the_problems_yield_weights():
    assert weighed_on_cpu(COUNTS["trigon count"]())[1]
    assert weighed_on_cpu(COUNTS["full count"]())[1]
    assert sum(bool(weighed_on_cpu(make())[1]) for make in COUNTS.values()) > len(COUNTS) / 2

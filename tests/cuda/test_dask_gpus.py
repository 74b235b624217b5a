"""A Dask worker opens the GPUs that it will use, and leaves the node's others alone."""

import sys
from types import ModuleType

import pytest

from gpusearch.devices.cluster.remote import describe, survey
from gpusearch.devices.cuda.failures import GpuError
from tests.cuda.cases import CASES
from tests.cuda.emulator.fake_cupy import Device
from tests.cuda.emulator.machine import install

JOB = CASES["small C4 backtrack"]().to_json()


@pytest.fixture
def node(monkeypatch):
    devices = [Device(name=name) for name in "ABC"]
    install(monkeypatch, *devices)
    return devices


@pytest.fixture
def dask_cuda(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask_cuda", ModuleType("dask_cuda"))


def taken(backend, threads, devices=None):
    found = describe(survey(JOB, backend, threads, devices))
    return [label if kind == "cuda" else kind for kind, label in found]


def opened(node):
    return [device.name for device in node if device.used]


@pytest.mark.parametrize(
    ("backend", "threads", "devices", "names"),
    [
        ("auto", 1, None, "A"),
        ("cuda", 2, None, "AB"),
        ("auto", 8, None, "ABC"),
        ("auto", 1, [2, 0], "C"),
    ],
)
def test_a_gpu_for_each_thread(node, backend, threads, devices, names):
    assert taken(backend, threads, devices) == opened(node) == [*names]


def test_a_bad_gpu_is_passed_over(node):
    node[0].memory = 1000
    assert (taken("cuda", 1), opened(node)) == (["B"], ["A", "B"])


def test_a_dask_cuda_worker_keeps_to_its_own_whatever_its_threads(node, dask_cuda):
    assert taken("cuda", 4) == opened(node) == ["A"]


def test_a_dask_cuda_worker_keeps_to_its_own_when_that_fails(node, dask_cuda):
    node[0].memory = 1000
    with pytest.raises(GpuError, match="out of memory"):
        taken("cuda", 1)
    assert (taken("auto", 2), opened(node)) == (["cpu", "cpu"], ["A"])

"""A damaged compile cache costs one compilation, and nothing more."""

import importlib

import numpy as np
import pytest

from gpusearch import jit
from gpusearch.devices.cpu import processor
from gpusearch.engines.common.layout import layout_for
from tests.cuda.cases import CASES

DAMAGES = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one byte": lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives a kernel as a new process would find it."""
    (tmp_path / "doubling.py").write_text("def double(number):\n    return 2 * number\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("GPUSEARCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(jit, "_cache_folder", jit._cache_folder.__wrapped__)
    module = importlib.reload(importlib.import_module("doubling"))
    return lambda: jit.kernel(module.double)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_compiled_again(start, tmp_path, suffix, damage):
    assert start()(1) == 2
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    second = start()
    assert not jit.is_cached(second)
    assert second(2) == 4
    third = start()
    assert jit.is_cached(third)
    assert (third(3), third.stats.cache_hits.total()) == (6, 1)


def test_a_cache_that_cannot_be_written_is_done_without(start, monkeypatch):
    def full(source, target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.replace", full)
    assert start()(4) == 8


def test_code_for_squares_does_not_pass_for_that_for_triangles(start, tmp_path, monkeypatch):
    (tmp_path / "sizing.py").write_text("def size(tables):\n    return len(tables)\n")
    size = importlib.import_module("sizing").size
    squares, triangles = CASES["C1 refill"](), CASES["trigon refill"]()
    jit.kernel(size)(np.zeros(1, layout_for(squares.problem.rules).Tables))
    monkeypatch.setattr(processor, "numba_kernel", lambda name: jit.kernel(size))
    assert processor.is_compiled(squares) and not processor.is_compiled(triangles)


def test_code_of_another_install_does_not_pass_for_ours(start, tmp_path):
    assert start()(1) == 2
    (file,) = tmp_path.rglob("*.nbi")
    file.parent.rename(file.parent.with_name("elsewhere"))
    assert not jit.is_cached(start())

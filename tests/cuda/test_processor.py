"""The launcher: memory, slots, threads and errors."""

import inspect
import operator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gpusearch.devices.cuda import source
from gpusearch.devices.cuda.processor import BYTES_PER_SLOT, CudaProcessor
from gpusearch.engines.common.layout import WARPS_PER_BLOCK
from gpusearch.errors import GpusearchError
from tests.cuda.cases import ANY_PROBLEM
from tests.cuda.emulator.fake_cupy import Device, FakeCupy
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.nvrtc import real_cupy

RECORD = np.dtype([("a", np.uint8), ("b", np.uint64), ("c", np.uint16, (3,))], align=True)


def counted(processor, slots, launches=1):
    data = processor.buffer(np.zeros(32 * (slots + WARPS_PER_BLOCK), np.uint64))
    kernel = processor.kernel("toy", *ANY_PROBLEM)
    for _ in range(launches):
        kernel.launch(slots, data)
    return data.read()[::32].tolist()


def test_records_go_there_and_back(gpu):
    records = np.zeros(10, RECORD)
    records["b"], records["c"] = np.arange(10) << 40, np.arange(30).reshape(10, 3)
    buffer = gpu.buffer(records)
    buffer.write(records[8:2:-2], first=1)
    records[1:4] = records[8:2:-2].copy()
    assert (buffer.read() == records).all()
    assert (buffer.read(np.uint32(3), np.uint64(2)) == records[2:5]).all()
    assert (buffer.read(first=7) == records[7:]).all()
    assert len(buffer.read(99, 8)) == 2
    assert len(buffer.read(0)) == len(gpu.buffer(records[:0]).read()) == 0
    with pytest.raises(ValueError, match="overrun"):
        buffer.write(records, first=1)


def test_one_field_is_read_alone(gpu):
    records = np.zeros(5, [("a", np.uint8), ("inner", RECORD)])
    records["inner"]["b"] = np.arange(5) << 40
    assert (gpu.buffer(records).read_field("inner", "b") == records["inner"]["b"]).all()


def test_a_buffer_is_sent_beside_a_launch(gpu, toy):
    toy("mine += 1;")
    buffer = gpu.buffer(np.arange(1000, dtype=np.uint16))
    for count in 0, 3, 1000, 7:
        arrival = buffer.send(count)
        assert counted(gpu, 1)[0] == 1
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(arrival).result().tolist() == list(range(count))


@pytest.mark.parametrize("pinned", [0, 10**6])
def test_pinned_memory_is_used_if_there_is_any_and_given_back(pinned):
    device = Device(pinned_memory=pinned)
    processor = emulated_processor(device)
    assert processor.buffer(np.arange(9)).send(9)().tolist() == list(range(9))
    assert len(device.pinned) == bool(pinned)
    processor.buffer(np.arange(9))
    assert not device.pinned


@pytest.mark.parametrize("slots", [0, 1, WARPS_PER_BLOCK, 2 * WARPS_PER_BLOCK + 1])
def test_each_slot_runs_once(gpu, toy, slots):
    toy("mine += 1;")
    assert counted(gpu, slots) == [1] * slots + [0] * WARPS_PER_BLOCK


def test_an_edited_header_is_never_stale(gpu, toy, tmp_path):
    toy("mine = ANSWER;", '#include "outer.cuh"\n#include "inner.cuh"')
    (tmp_path / "outer.cuh").write_text('#pragma once\n#include "inner.cuh"')
    for answer in (1, 2):
        (tmp_path / "inner.cuh").write_text(f"#pragma once\nconstexpr int ANSWER = {answer};")
        assert "#include" not in source.kernel_source("toy", *ANY_PROBLEM)
        assert counted(gpu, 1)[0] == answer


def test_a_compile_error_names_the_original_line(gpu, toy, tmp_path):
    toy("", '#include "bad.cuh"')
    (tmp_path / "bad.cuh").write_text('#include "layout.cuh"\n\nnonsense x;')
    with pytest.raises(GpusearchError, match=r"bad\.cuh.3"):
        gpu.kernel("toy", *ANY_PROBLEM)


def test_slots_follow_occupancy_and_free_memory(toy):
    toy("")
    roomy = emulated_processor(multiprocessors=40)
    tight = emulated_processor(multiprocessors=40, memory=7 * BYTES_PER_SLOT)
    assert roomy.kernel("toy", *ANY_PROBLEM).slots == 40 * WARPS_PER_BLOCK
    assert tight.kernel("toy", *ANY_PROBLEM).slots == 7


def test_a_full_device_recovers_once_buffers_are_dropped():
    processor, items = emulated_processor(memory=1000), np.ones(600, np.uint8)
    first = processor.buffer(items)
    with pytest.raises(MemoryError, match=r"GPU 0 .* out of memory"):
        processor.buffer(items)
    del first
    assert processor.buffer(items).read().sum() == 600


def test_any_thread_may_call_any_device_and_others_stay_untouched(toy):
    toy("mine += 1;")
    devices = [Device(), Device(), Device()]
    cupy = FakeCupy(devices)
    processors = [CudaProcessor(cupy, 1), CudaProcessor(cupy, 2)]
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda processor: counted(processor, 2, launches=3), processors * 4)
        assert [result[:3] for result in results] == [[3, 3, 0]] * 8
    assert [device.launches for device in devices] == [0, 12, 12]
    assert not devices[0].used


def test_a_fault_is_one_line_with_a_remedy_and_stays(toy):
    toy("mine += 1;")
    processor = emulated_processor(fails_at=2)
    counted(processor, 1)
    for _ in range(2):
        with pytest.raises(GpusearchError, match=r"^GPU 0 \(Emulated GPU\) failed: .*--resume"):
            counted(processor, 1)


def test_the_stand_in_has_only_names_and_parameters_that_cupy_has():
    real, fake = real_cupy(), FakeCupy([])
    for module in ("cuda.runtime", "cuda.driver"):
        ours, theirs = map(operator.attrgetter(module), (fake, real))
        for name in (name for name in dir(ours) if not name.startswith("_")):
            mine, other = getattr(ours, name), getattr(theirs, name)
            if isinstance(mine, int):
                assert mine == other
            elif inspect.isroutine(mine):  # compiled functions give their signature as a docstring
                listed = other.__doc__.split("(")[1].split(")")[0].split(",")
                names = [parameter.split()[-1] for parameter in listed if parameter]
                assert list(inspect.signature(mine).parameters) == names
    assert real.cuda.runtime.CUDARuntimeError(2).status == 2
    assert real.RawKernel("text", "name", options=source.OPTIONS).options == source.OPTIONS
    assert hasattr(real.RawKernel, "kernel")
    assert hasattr(real.cuda.function.Function, "ptr")
    assert "non_blocking" in inspect.signature(real.cuda.Stream).parameters
    assert {"block", "disable_timing"} <= set(inspect.signature(real.cuda.Event).parameters)
    assert list(inspect.signature(real.cuda.Event.record).parameters) == ["self", "stream"]

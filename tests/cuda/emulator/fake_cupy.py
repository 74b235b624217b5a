"""The part of CuPy that gpusearch calls, over emulated devices.

It is as strict as a GPU, or more so: the current device belongs to the thread, memory and streams
to a device; a launch only queues its work, and so does a copy to pinned memory;
 a fault shows at the next wait, and never goes away.
"""

import ctypes
import itertools
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import numpy as np

from tests.cuda.emulator import program
from tests.cuda.sass.program import MachineCode

_addresses = itertools.count(2**40, 2**32)


class CUDARuntimeError(RuntimeError):
    def __init__(self, status, text=None):
        super().__init__(text or f"cudaError {status}")
        self.status = status


@dataclass
class Device:
    """An emulated GPU. The fields up to `used` are plain JSON."""

    name: str = "Emulated GPU"
    arch: int = 86
    multiprocessors: int = 2  # each holds one block
    memory: int = 2**30
    reverse: bool = False  # run lanes, warps and blocks from last to first
    checks: str = "none"  # see program.CHECKS
    machine_code: bool = False  # execute what NVRTC makes of a kernel, and not what g++ makes
    delay: float = 0  # seconds added to each launch
    watchdog: int = 10**8  # the most collectives that a warp may reach in a launch
    fails_at: int | None = None  # the number of a launch that fails, with `status`
    status: int = 719
    pinned_memory: int = 2**40  # that the host can spare
    taken: int = 0  # memory that another program takes just after we ask how much is free

    used: bool = False  # whether the process has made a context on it
    launches: int = 0
    counted: program.Counters = field(default=program.Counters(0, 0, 0))
    kernels: dict = field(default_factory=dict, repr=False)  # by source
    allocations: dict = field(default_factory=dict, repr=False)
    queue: list = field(default_factory=list, repr=False)
    pinned: dict = field(default_factory=dict, repr=False)
    streams: dict = field(default_factory=dict, repr=False)  # the copies that wait in each
    error: Exception | None = None

    @property
    def free(self):
        return self.memory - sum(array.size for array in self.allocations.values())

    def kernel(self, source, name):
        if source not in self.kernels:
            build = MachineCode if self.machine_code else partial(program.build, checks=self.checks)
            self.kernels[source] = build(source, name, self.arch)
        return self.kernels[source]

    def bytes_at(self, address, size):
        start = address - address % 2**32
        view = self.allocations.get(start, np.empty(0))[address - start :][:size]
        if view.size != size:
            raise CUDARuntimeError(1, "cudaErrorInvalidValue: not this device's memory")
        return view

    def drain(self):
        while self.queue and not self.error:
            kernel, *launch = self.queue.pop(0)
            time.sleep(self.delay)
            self.launches += 1
            try:
                if self.launches == self.fails_at:
                    raise program.Fault("the launch failed")
                counted = kernel.launch(*launch, self.reverse, self.watchdog)
                self.counted = program.Counters(*map(sum, zip(self.counted, counted, strict=True)))
            except program.Fault as fault:
                status = 702 if str(fault).startswith("watchdog") else self.status
                self.error = CUDARuntimeError(status, str(fault))
        if self.error:
            raise self.error


class Runtime:
    """`cupy.cuda.runtime`"""

    CUDARuntimeError = CUDARuntimeError
    memcpyHostToDevice, memcpyDeviceToHost = 1, 2
    hostAllocDefault = 0

    def __init__(self, devices):
        self._devices, self._thread = devices, threading.local()

    def _current(self):
        device = self._devices[getattr(self._thread, "index", 0)]
        device.used = True
        if device.error:
            raise device.error
        return device

    def getDeviceCount(self):
        if not self._devices:
            raise CUDARuntimeError(100, "cudaErrorNoDevice: no CUDA-capable device is detected")
        return len(self._devices)

    def getDeviceProperties(self, device):
        found = self._devices[device]
        return {
            "name": found.name.encode(),
            "major": found.arch // 10,
            "minor": found.arch % 10,
            "multiProcessorCount": found.multiprocessors,
            "totalGlobalMem": found.memory,
        }

    def setDevice(self, device):
        if device not in range(len(self._devices)):
            raise CUDARuntimeError(101, "cudaErrorInvalidDevice: invalid device ordinal")
        self._thread.index = device
        self._current()

    def memGetInfo(self):
        return self._current().free, self._current().memory

    def malloc(self, size):
        device = self._current()
        if size > device.free - device.taken:
            raise CUDARuntimeError(2, "cudaErrorMemoryAllocation: out of memory")
        address = next(_addresses)
        device.allocations[address] = np.full(size, 0xCD, np.uint8)
        return address

    def free(self, ptr):
        del self._current().allocations[ptr]

    def hostAlloc(self, size, flags):
        device = self._current()
        if size + sum(memory.size for memory in device.pinned.values()) > device.pinned_memory:
            raise CUDARuntimeError(2, "cudaErrorMemoryAllocation: out of memory")
        memory = np.empty(size, np.uint8)
        device.pinned[memory.ctypes.data] = memory
        return memory.ctypes.data

    def freeHost(self, ptr):
        del self._current().pinned[ptr]

    def memcpyAsync(self, dst, src, size, kind, stream):
        device = self._copying(stream, dst, src, size)
        if kind == self.memcpyHostToDevice:
            ctypes.memmove(device.bytes_at(dst, size).ctypes.data, src, size)
        elif dst in device.pinned:  # as late as a GPU may: when somebody waits for it
            target = device.pinned[dst][:size]
            device.streams[stream].append(partial(np.copyto, target, device.bytes_at(src, size)))
        else:
            ctypes.memmove(dst, device.bytes_at(src, size).ctypes.data, size)

    def memcpy2DAsync(self, dst, dpitch, src, spitch, width, height, kind, stream):
        device = self._copying(stream, dst, src, dpitch, spitch, width, height)
        assert kind == self.memcpyDeviceToHost and dpitch == width <= spitch
        source = device.bytes_at(src, spitch * (height - 1) + width)
        rows = np.lib.stride_tricks.as_strided(source, (height, width), (spitch, 1))
        ctypes.memmove(dst, rows.tobytes(), width * height)

    def _copying(self, stream, *numbers):
        device = self._current()
        assert stream in device.streams, "the stream is not the current device's"
        assert {type(number) for number in numbers} == {int}
        assert not device.queue, "a copy behind a running kernel would spin a core"
        return device


class FakeCupy:
    """Stands in for the module `cupy`. `edit` may change a kernel's source before it is built."""

    def __init__(self, devices, edit=lambda source: source):
        runtime, thread = Runtime(devices), threading.local()

        class Stream:
            def __init__(self, *, non_blocking):
                self._device = runtime._current()
                self.ptr = next(_addresses)
                self._device.streams[self.ptr] = []

            def __enter__(self):
                assert runtime._current() is self._device, "the stream is another device's"
                thread.stream = self

            def __exit__(self, *error):
                thread.stream = None

        class Event:
            def __init__(self, *, block, disable_timing):
                assert block, "waiting for this event would spin a core"
                self._device, self._before = runtime._current(), []

            def record(self, stream):
                assert stream._device is self._device, "the event is another device's"
                copies = self._device.streams[stream.ptr]
                self._before = [*copies, *[self._device.drain] * bool(self._device.queue)]
                copies.clear()

            def synchronize(self):
                assert runtime._current() is self._device, "this would wake another device"
                while self._before:
                    self._before.pop(0)()

        class RawKernel:
            def __init__(self, code, name, options):
                self._source, self._name = edit(code), name

            @property
            def kernel(self):
                return SimpleNamespace(ptr=runtime._current().kernel(self._source, self._name))

            def __call__(self, grid, block, args):
                device = runtime._current()
                assert thread.stream.ptr in device.streams, "a launch outside the device's stream"
                # As CuPy does, take a Python int for 64 bits.
                typed = [np.int64(each) if type(each) is int else each for each in args]
                arguments = [device.allocations.get(int(each), each) for each in typed]
                device.queue.append((self.kernel.ptr, *grid, *block, arguments))

        driver = SimpleNamespace(
            occupancyMaxActiveBlocksPerMultiprocessor=lambda func, blockSize, dynamicSMemSize: 1
        )
        self.RawKernel = RawKernel
        self.cuda = SimpleNamespace(runtime=runtime, driver=driver, Stream=Stream, Event=Event)

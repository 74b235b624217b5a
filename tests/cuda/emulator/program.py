"""Builds a kernel into a program, and runs a launch as a process of its own.

So a crash or a sanitizer's report ends only the launch, as a fault does on a GPU.
"""

import re
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.cuda.built import built

HERE = Path(__file__).parent
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# Unoptimised, so that the accesses and the calls are those of the source.
_WATCHED = ["-O0", "-g1", "-fsanitize=thread"]
# For each kind of check: flags for the kernel, flags for the link, and the emulator's own files.
CHECKS = {
    "none": (["-O2"], [], ["warp.cpp"]),
    "sanitizers": (["-O0", "-g1", *SANITIZERS], SANITIZERS, ["warp.cpp"]),
    "races": (_WATCHED, [], ["warp.cpp", "races.cpp"]),
    "banks": (_WATCHED, [], ["warp.cpp", "races.cpp", "banks.cpp"]),
}
_CONSTANT = r"constexpr int (\w+) = (-?\d+);"


class Fault(Exception):
    """The kernel did not compile, or did what a GPU does not allow."""


class Counters(NamedTuple):
    collectives: int  # shuffles, ballots and reductions
    barriers: int
    bank_conflicts: int  # extra passes over shared memory; counted only by the check "banks"


def build(source, name, arch, checks):
    """The constants of `problem.cuh` are read at run time, so that problems can share a build."""
    header = re.search(r'#line 1 "problem.cuh"\n(constexpr .*\n)*|$', source)[0]
    constants = dict(re.findall(_CONSTANT, header))
    variables = re.sub(_CONSTANT, r'const int \1 = emulator::setting("\1");', header)
    return Program(_built(source.replace(header, variables), name, arch, checks), constants)


@cache
def _built(source, name, arch, checks):
    compiling, linking, files = CHECKS[checks]
    text = (
        f'#define __CUDA_ARCH__ {arch}0\n#include "cuda.h"\n{source}\n'
        "void emulator::run_kernel(const Argument* given, unsigned count) {"
        f" call(::{name}, given, count); }}"
    )
    objects = [gxx("-O2", "-c", text=(HERE / file).read_text()) for file in files]
    kernel = gxx(*compiling, "-fno-strict-aliasing", "-c", text=text)
    return gxx(*linking, "-no-pie", *objects, kernel)  # the kernel starts up last


def gxx(*options, text=None):
    """What g++ makes of `options` and the source `text`."""

    def make(output):
        source = ["-std=c++20", f"-I{HERE}", "-xc++", "-"] if text else []
        command = ["g++", *options, *source, "-o", output]
        done = subprocess.run(command, input=text or "", capture_output=True, text=True)
        if done.returncode:
            raise Fault(done.stderr)

    return built((options, text, [file.read_text() for file in sorted(HERE.glob("*.h"))]), make)


class Program(NamedTuple):
    path: Path
    constants: dict

    def launch(self, blocks, threads, arguments, reverse, watchdog):
        """Each argument is a NumPy scalar, or an array of bytes, which is updated in place."""
        arrays = list(
            {id(each): each for each in arguments if isinstance(each, np.ndarray)}.values()
        )
        numbers = {id(array): number for number, array in enumerate(arrays)}
        message = [struct.pack("5Q", blocks, threads, reverse, watchdog, len(arrays))]
        for array in arrays:
            message += [struct.pack("Q", array.size), array]
        message.append(struct.pack("Q", len(arguments)))
        for each in arguments:
            fields = (numbers[id(each)], 8, 1) if id(each) in numbers else (each, each.itemsize, 0)
            message.append(struct.pack("3Q", *fields))
        # Through a pipe, the megabytes would take longer than most kernels do.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as returned:
            given.writelines(message)
            given.seek(0)
            self._run(given, returned)
            returned.seek(0)
            counters = Counters(*struct.unpack("3Q", returned.read(24)))
            for array in arrays:
                returned.readinto(array)
        return counters

    def _run(self, given, returned):
        done = subprocess.run(
            [self.path],
            stdin=given,
            stdout=returned,
            stderr=subprocess.PIPE,
            env={"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0"} | self.constants,
            start_new_session=True,  # Ctrl-C does not reach a GPU
        )
        if done.returncode:
            raise Fault(
                _with_lines(done.stderr.decode(), self.path) or f"signal {-done.returncode}"
            )


def _with_lines(report, program):
    def line(match):
        command = ["addr2line", "-s", "-e", program, hex(int(match[1], 16) - 1)]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    report = re.sub(r"False positive error reports.*", "", report)  # ASan, on meeting a fiber
    return re.sub(r"code address (0x\w+)", line, report)

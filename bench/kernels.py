"""What each CUDA kernel costs, as far as can be told without a GPU.

    pip install -e ".[dev,bench,cuda13]"
    python bench/kernels.py                  # resources, machine code, and work for each step
    python bench/kernels.py --sass refill    # the machine code, with its source lines

These are counts, not speeds. Steps are counted on the warp emulator, once its results have
matched the CPU's. `bench/speed.py` times a real GPU.
"""

import argparse
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from common import print_table

from gpusearch.backends.cuda.source import kernel_names, kernel_source
from tests.cuda.cases import job, on_cpu, run, walk
from tests.cuda.emulator.fake_cupy import Device
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.nvrtc import ARCHITECTURES, LATTICES, compiled

# What to look for in machine code.
INSTRUCTIONS = {
    "Instructions": r"/\*[0-9a-f]{4,}\*/",
    "Collectives": r"\b(SHFL|VOTEU?|C?REDUX)\b",
    "Branches that may diverge": r"\bBSSY\b",
    "Indexed constant reads": r"\bLDC\b.*c\[0x\w+\]\[R\d",
    "Local accesses": r"\b(LDL|STL)\b",
}
WORK = {
    "C4, backtrack": lambda: job("backtrack", family="C4", knobs={"budget": None}),
    "C4, refill": lambda: job("refill", family="C4", knobs={"budget": 500}),
    "C1, refill": lambda: job("refill", family="C1", knobs={"budget": 500}),
    "Trigon, refill": lambda: job("refill", {"variant": "trigon"}, knobs={"budget": 500}),
    "12x12, walk": walk,
}


def machine_code(name, lattice, arch, *options):
    wheels = Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin/nvdisasm")
    nvdisasm = (
        next(wheels, None) or shutil.which("nvdisasm") or sys.exit("Install the bench extra.")
    )
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(compiled(kernel_source(name, lattice), arch).cubin)
        file.flush()
        return subprocess.check_output([nvdisasm, "-c", *options, file.name], text=True)


def resources(name, lattice):
    kernels = [compiled(kernel_source(name, lattice), arch) for arch in ARCHITECTURES]
    shared = max(kernel.shared_bytes for kernel in kernels)
    spilled = max(kernel.spilled_bytes + kernel.local_bytes for kernel in kernels)
    return name, lattice, shared, spilled, *(f"{k.registers}, {k.occupancy:.0%}" for k in kernels)


def instructions(name, lattice, arch):
    code = machine_code(name, lattice, arch)
    return name, lattice, *(len(re.findall(pattern, code)) for pattern in INSTRUCTIONS.values())


def work_for_each_step(title, work):
    numbers, counts = range(4), []
    expected = on_cpu(work, numbers)
    steps = sum(row[0] for row, _, _ in expected.values())
    for device in (Device(arch=75), Device(arch=86, checks="races")):
        if run(work, emulated_processor(device), numbers, allowance=10**6) != expected:
            sys.exit(f"{title}: the emulated kernel does not match the CPU.")
        counts.append(device.counted)
    old, new = counts
    totals = new.collectives, old.collectives, new.barriers, new.bank_conflicts
    return title, *(f"{total / steps:.1f}" for total in totals)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sass", choices=kernel_names(), help="print this kernel's machine code")
    parser.add_argument("--arch", type=int, choices=ARCHITECTURES, default=86)
    parser.add_argument("--lattice", choices=LATTICES, default="square", help="for --sass")
    options = parser.parse_args()
    if options.sass:
        print(machine_code(options.sass, options.lattice, options.arch, "--print-line-info"))
        return
    kernels = [(name, lattice) for name in kernel_names() for lattice in LATTICES]
    print_table(
        "Registers a thread, and occupancy",
        ["Kernel", "Lattice", "Shared bytes", "Local bytes", *(f"sm_{n}" for n in ARCHITECTURES)],
        (resources(*kernel) for kernel in kernels),
    )
    print_table(
        f"Machine code for sm_{options.arch}",
        ["Kernel", "Lattice", *INSTRUCTIONS],
        (instructions(*kernel, options.arch) for kernel in kernels),
    )
    print_table(
        "For each step",
        ["Work", "Collectives", "Collectives on sm_75", "Barriers", "Bank conflicts"],
        (work_for_each_step(title, make()) for title, make in WORK.items()),
    )


if __name__ == "__main__":
    main()

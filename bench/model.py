"""A model of a GPU's speed: the busiest of a multiprocessor's pipes bounds it.

    python bench/model.py    # what it assumes; `bench/kernels.py` applies it to the kernels

The instructions are counted, but the pipes' rates and which instruction takes which pipe are
assumptions that no GPU has confirmed. It leaves out latency, caches and launches, so a real GPU
should be slower.
"""

from typing import NamedTuple

from common import print_table

TITLE = "A model, not a measurement: the most games a second, and the pipe that binds"


class Gpu(NamedTuple):
    name: str
    multiprocessors: int
    clock: float  # boosted, in Hz
    memory_passes: float  # a clock and multiprocessor


GPUS = {
    75: Gpu("T4", 40, 1.59e9, 0.5),
    89: Gpu("RTX 4090", 128, 2.52e9, 1),
    90: Gpu("H100 SXM", 132, 1.98e9, 1),
}
# Assumed warp instructions a clock and multiprocessor.
_RATES = {"issue": 4, "logic": 2, "multiply": 2, "bit count": 0.5}
_OPCODES = {
    "logic": "LOP3 PLOP3 SHF PRMT SEL ISETP IADD3 LEA MOV IMNMX VIMNMX VIMNMX3 VIADDMNMX SGXT BMSK",
    "multiply": "IMAD",
    "bit count": "POPC FLO BREV REDUX",
    "shuffle": "SHFL",
}


def bound(profile, gpu):
    """The most games a second, and the pipe that sets that bound."""
    pipes = profile.grouped(
        lambda line: [p for p, ops in _OPCODES.items() if line.opcode in ops.split()]
    )
    issued = {"issue": profile.instructions} | {
        pipe: int(pipes.get(pipe, [0])[0]) for pipe in _OPCODES
    }
    clocks = {pipe: issued[pipe] / rate for pipe, rate in _RATES.items()}
    clocks["memory"] = (
        int(profile.code.counts["passes"].sum()) + issued["shuffle"]
    ) / gpu.memory_passes
    busiest = max(clocks, key=clocks.get)
    return gpu.multiprocessors * gpu.clock * profile.games / clocks[busiest], busiest


def described(a_bound):
    rate, pipe = a_bound
    return f"{float(f'{rate:.3g}'):,.0f} ({pipe})"


def main():
    print_table(
        "What the model assumes. A pipe's rate is warp instructions a clock and multiprocessor.",
        ["GPU", "Multiprocessors", "GHz", *_RATES, "memory"],
        (
            (gpu.name, gpu.multiprocessors, gpu.clock / 1e9, *_RATES.values(), gpu.memory_passes)
            for gpu in GPUS.values()
        ),
    )


if __name__ == "__main__":
    main()

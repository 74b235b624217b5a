"""What each CUDA kernel costs, as far as can be told without a GPU.

    python bench/kernels.py                 # resources, executed instructions, and a model's bounds
    python bench/kernels.py --json          # the same, but for the resources
    python bench/kernels.py --equal         # every case of the tests, as machine code
    python bench/kernels.py --profile C4    # instructions a step: by function, and one by one

These are counts, not speeds. They come from executing the machine code, once its results have
matched the CPU's. `make gpu` times a real GPU.
"""

import json
import sys

from common import parser_for, print_table
from model import GPUS, TITLE, bound, described

from gpusearch.devices.cuda.source import kernel_source
from tests.cuda import nvrtc
from tests.cuda.cases import EVERY_CASE, built_for, equals_the_cpu
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.sass.profile import profiled
from tests.cuda.sass.program import ARCHITECTURES
from tests.cuda.sass.works import SEARCHES, WORKS


def profile_of(work, arch):
    make, restarts = WORKS[work]
    return profiled(make(), arch, restarts)


def resources(work):
    job = WORKS[work][0]()
    source = kernel_source(job.engine.kernel, *built_for(job))
    kernels = [nvrtc.compiled(source, arch) for arch in nvrtc.ARCHITECTURES]
    shared = max(kernel.shared_bytes for kernel in kernels)
    local = max(kernel.local_bytes for kernel in kernels)
    return work, shared, local, *(f"{k.registers}, {k.occupancy:.0%}" for k in kernels)


def figures(profiles):
    def table(figure, works=WORKS):
        return {f"sm_{a}": {w: figure(profiles[w, a], a) for w in works} for a in ARCHITECTURES}

    return {
        "instructions_per_game": table(lambda p, _: round(p.instructions / p.games), SEARCHES),
        "instructions_per_step": table(lambda p, _: round(p.instructions / p.steps)),
        "active_lanes": table(lambda p, _: round(p.active_lanes, 1)),
        "modelled_games_per_second": table(lambda p, a: round(bound(p, GPUS[a])[0]), SEARCHES),
    }


def print_figures(profiles):
    def executed(work):
        newest = profiles[work, 90]
        steps = (f"{profiles[work, a].instructions / newest.steps:,.0f}" for a in ARCHITECTURES)
        a_game = f"{newest.instructions / newest.games:,.0f}" if work in SEARCHES else ""
        return work, WORKS[work][1], *steps, a_game, f"{newest.active_lanes:.1f}"

    def modelled(work):
        bounds = (bound(profiles[work, arch], gpu) for arch, gpu in GPUS.items())
        return work, *map(described, bounds)

    columns = ["Work", "Shared bytes", "Local bytes", *(f"sm_{n}" for n in nvrtc.ARCHITECTURES)]
    print_table("Registers a thread, and occupancy", columns, map(resources, WORKS))
    columns = ["Work", "Restarts", *(f"A step, sm_{n}" for n in ARCHITECTURES)]
    columns += ["A game, sm_90", "Active lanes"]
    print_table("Executed warp instructions", columns, map(executed, WORKS))
    columns = ["Work", *(gpu.name for gpu in GPUS.values())]
    print_table(TITLE, columns, map(modelled, SEARCHES))


def print_profile(profile):
    def a_step(issued, lanes, _):
        return f"{issued / profile.steps:.2f}", f"{lanes / issued:.1f}"

    columns = ["Instructions a step", "Active lanes"]
    by_function = (
        (name, *a_step(*sums)) for name, sums in profile.by_function().items() if sums[0]
    )
    print_table("With the functions that each calls", ["Function", *columns], by_function)
    lines = zip(profile.code.lines, profile.code.counts.tolist(), strict=True)
    rows = ((*a_step(*n), line, "{}:{}".format(*line.source[0])) for line, n in lines if n[0])
    print_table("One by one", [*columns, "Instruction", "Source"], rows)


def unequal_cases(arch):
    gpu = emulated_processor(arch=arch, machine_code=True)
    return [name for name, make in EVERY_CASE.items() if not equals_the_cpu(make(), gpu)]


def main():
    parser = parser_for(__doc__)
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--json", action="store_true")
    modes.add_argument("--equal", action="store_true")
    modes.add_argument("--profile", choices=WORKS)
    parser.add_argument("--arch", type=int, choices=ARCHITECTURES, help="for --equal or --profile")
    options = parser.parse_args()
    if options.profile:
        print_profile(profile_of(options.profile, options.arch or 90))
    elif options.equal:
        for arch in [options.arch] if options.arch else ARCHITECTURES:
            if unequal := unequal_cases(arch):
                sys.exit(f"As sm_{arch}, these differ from the CPU: {', '.join(unequal)}.")
            print(f"sm_{arch}: all {len(EVERY_CASE)} cases equal the CPU.", flush=True)
    else:
        profiles = {(w, arch): profile_of(w, arch) for w in WORKS for arch in ARCHITECTURES}
        print(json.dumps(figures(profiles))) if options.json else print_figures(profiles)


if __name__ == "__main__":
    main()

"""Games a second, beside the C baseline in the same run. Run it on an idle machine.

    python bench/speed.py                  # with a column for the GPUs, if any works
    python bench/speed.py --cpu haswell    # both sides compiled for AVX2 alone

Our figure counts different games, checked and stored, over the wall time to the finished file.
The baseline's counts games over its CPU time. The two take turns, and `tests/referee.py` judges
boards from each turn before its time counts.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from common import ROOT, answer, call, options_for, print_table

from tests import referee

REFEREED = 20  # boards of each turn


class Work(NamedTuple):
    strategy: str  # which is also the baseline's name
    family: str
    budget: int  # the baseline's, as its authors give it; ours is the default
    options: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    patience: int = 1  # rare games need longer turns


WORKS = {
    "Default run (C4, backtrack)": Work("backtrack", "C4", 1000),
    "C1": Work("refill", "C1", 30_000),
    **{f"{family}, refill": Work("refill", family, 10_000) for family in ("Cs", "C2", "D2", "C4")},
    "19x19 C2": Work("refill", "C2", 100_000, ("--board", "19x19"), (("W", "19"), ("H", "19")), 4),
    "D2, disc": Work("refill", "D2", 100_000, ("--hole", "disc"), (("DISC", "1"),), 3),
}


def judge(text, who):
    for board in referee.read_boards(text):
        if fault := referee.fault(board):
            sys.exit(f"{who} gave a board that is no perfect game: {fault}")


def build_baselines(folder, cpu):
    for name in ("backtrack", "refill"):
        source = ROOT / "bench" / "baseline" / f"{name}.c"
        command = ["gcc", "-O3", f"-march={cpu}", source, "-o", folder / name, "-lm"]
        subprocess.run(command, check=True)


def baseline_rate(folder, work, seconds, seed):
    command = [folder / work.strategy, work.family, str(seconds), str(work.budget)]
    environment = {"SEED": str(seed), "SHOW": str(REFEREED), **dict(work.environment)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    judge(done.stdout, "The baseline")
    return float(re.search(r"games_per_s=(\S+)", done.stderr)[1])


def our_rate(folder, work, seconds, seed, *hardware):
    file = folder / "speed.h5"
    problem = "--strategy", work.strategy, "--family", work.family, *work.options
    stop = "--time", f"{seconds}s", "--seed", seed
    found = answer("run", *problem, *stop, *hardware, "-o", file, "--overwrite")
    if found["games"]:
        judge(call("export", file, "--format", "text", "--limit", REFEREED).output, "gpusearch")
    return answer("inspect", file)["distinct"] / found["seconds"]


def on_threads(count):
    return "--backend", "cpu", "--threads", count


def figure(rate):
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"


def ratio(rate, to):
    return f"{rate / to:,.1f}x" if to else "no baseline game"


def compared(folder, title, seconds, seeds, has_gpu):
    work, turns = WORKS[title], []
    seconds *= work.patience
    for seed in seeds:
        theirs = baseline_rate(folder, work, seconds, seed)
        turns.append((theirs, our_rate(folder, work, seconds, seed, *on_threads(1))))
    theirs, ours = map(mean, zip(*turns, strict=True))
    row = [title, figure(theirs), figure(ours), ratio(ours, theirs)]
    if has_gpu:
        gpu = mean(our_rate(folder, work, seconds, seed, "--backend", "cuda") for seed in seeds)
        row += [figure(gpu), ratio(gpu, theirs)]
    return row


def scaled(folder, title, seconds, seeds):
    """What a second thread gives us, and what a second copy gives the baseline."""
    work, turns = WORKS[title], []
    for seed in seeds:
        ours = [our_rate(folder, work, seconds, seed, *on_threads(count)) for count in (1, 2)]
        alone = baseline_rate(folder, work, seconds, seed)
        with ThreadPoolExecutor() as pool:
            copies = [pool.submit(baseline_rate, folder, work, seconds, seed) for _ in range(2)]
        turns.append((*ours, alone, sum(copy.result() for copy in copies)))
    one, two, alone, together = map(mean, zip(*turns, strict=True))
    return title, figure(one), figure(two), f"{two / one:.2f}x", f"{together / alone:.2f}x"


def main():
    given = options_for(
        __doc__,
        seconds=(3.0, "for each turn"),
        turns=(3, None),
        cpu=("native", "a name that both gcc and LLVM know"),
        no_scaling=(False, "leave out the second thread"),
    )
    if given.cpu != "native":
        os.environ |= {"NUMBA_CPU_NAME": given.cpu, "NUMBA_CPU_FEATURES": ""}
    machine, seeds = answer("doctor"), range(1, given.turns + 1)
    gpus = " + ".join(gpu["name"] for gpu in machine["gpus"] if gpu["usable"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_baselines(folder, given.cpu)
        print_table(
            f"Games a second on {machine['cpu']['name']} ({given.cpu})",
            ["Work", "C baseline", "One thread", "Ratio", *([gpus, "Ratio"] if gpus else [])],
            (compared(folder, title, given.seconds, seeds, bool(gpus)) for title in WORKS),
        )
        if not given.no_scaling:
            print_table(
                "A second core",
                ["Work", "One thread", "Two threads", "Gain", "Gain of the baseline"],
                (scaled(folder, title, 2 * given.seconds, seeds) for title in list(WORKS)[:2]),
            )


if __name__ == "__main__":
    main()

"""Refill beside the first release: its speed where games are rare, and how varied its games are.

    python bench/refill.py --seconds 60 --turns 4

Both run on one thread, and take turns. The interval treats games as a Poisson process.
"""

import tempfile
from pathlib import Path

import numpy as np
from common import answer, call, first_release, options_for, print_table
from scipy.stats import beta

import gpusearch
from tests.search.variety import agreeing_squares, move_uses, shared_by_two

WORKS = {
    "C1": ((), 0.05),
    "19x19": (("--board", "19x19"), 0.4),
    "Central": (("--hole", "central"), 1),
}
SEARCH = "run", "--family", "C1", "--backend", "cpu", "--threads", 1, "--overwrite"
COMPARED = 2000  # games


def searched(home, file, *options):
    """Different games, and CPU seconds less those of starting up."""
    idle = call(*SEARCH, "--restarts", 1, "--budget", 1, "-o", file, cwd=home).cpu_seconds
    busy = call(*SEARCH, *options, "-o", file, cwd=home).cpu_seconds
    return answer("inspect", file)["distinct"], busy - idle


def speed(homes, file, title, seconds, turns):
    problem, share = WORKS[title]
    stop = "--time", f"{seconds * share}s"
    trials = [
        [searched(home, file, *problem, *stop, "--seed", seed) for home in homes]
        for seed in range(1, turns + 1)
    ]
    (old, old_time), (new, new_time) = np.sum(trials, axis=0)
    shares = beta.ppf([0.025, 0.975], new + 0.5, old + 0.5)  # of all games, those of today
    low, high = shares / (1 - shares) * old_time / new_time
    gain = f"{new / old * old_time / new_time:.3g}x" if old else "no game"
    found = f"{old:,.0f} in {old_time:.0f} s", f"{new:,.0f} in {new_time:.0f} s"
    return title, *found, gain, f"{low:.3g} to {high:.3g}"


def variety(home, file):
    searched(home, file, "--games", COMPARED, "--seed", 1)
    games = gpusearch.open_run(file)
    agreeing, uses = agreeing_squares(games.boards()), move_uses(games)
    shared = shared_by_two(uses, COMPARED)
    openers = len(set(games.measures()["openers"]))
    return f"{agreeing:.1f}", f"{shared:.2f}", f"{len(uses):,}", f"{openers:,}"


def main():
    given = options_for(
        __doc__, seconds=(60.0, "for a turn with the central hole"), turns=(4, None)
    )
    with tempfile.TemporaryDirectory() as name:
        file, homes = Path(name) / "run.h5", (first_release(Path(name)), None)
        for home in homes:
            searched(home, file, "--restarts", 1)  # compiles
        print_table(
            f"Variety of {COMPARED:,} C1 games",
            ["", "Squares that two agree on", "Moves that two share", "Moves used", "Openers"],
            (
                (title, *variety(home, file))
                for title, home in zip(("First release", "Today"), homes, strict=True)
            ),
        )
        print_table(
            "Games with no symmetry",
            ["Work", "First release", "Today", "Gain", "95% interval"],
            (speed(homes, file, title, given.seconds, given.turns) for title in WORKS),
        )


if __name__ == "__main__":
    main()

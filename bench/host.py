"""Can one core check and store what a large GPU finds?

Real rows and games are recorded, and then fed again and again under new restart numbers, out of
order as a GPU delivers them. The time includes the check, the commits, compaction and the fold.

    python bench/host.py [--seconds 5] [--folder DIR] [--cpu-time]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gpusearch.jobs.batch import Batch, Outcome
from gpusearch.jobs.leads import leads
from gpusearch.search.check import check_batch, prepare_check
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter

ROWS_WANTED, GAMES_WANTED = 2_000_000, 200_000  # a second
BATCHES_A_SECOND = 10
LATE_BATCHES = 4  # one restart in ten ends up to this many batches after its neighbours
LOADS = {
    "rows": (ROWS_WANTED, 0),
    "games": (GAMES_WANTED, GAMES_WANTED),
    "both": (ROWS_WANTED, GAMES_WANTED),
}


def record(folder):
    """A real run's job, unsolved rows, solved rows and games."""
    path = Path(folder) / "recorded.h5"
    command = [sys.executable, "-m", "gpusearch", "run", "--games", "2e4", "--seed", "1"]
    subprocess.run([*command, "-o", path, "--overwrite", "--json"], check=True, capture_output=True)
    with open_run(path) as run:
        (stored,) = run.jobs
        rows = np.concatenate(list(stored.row_blocks()))
        games = np.concatenate([block.placements for block in stored.game_blocks()])
    assert len(leads(stored.job)) == 1, "any game must suit any restart number"
    solved = rows["outcome"] == Outcome.SOLVED
    return stored.job, rows[~solved], rows[solved], games


def replayed(recording, rows, games, batches):
    """Batches of this many rows and games. Together they hold the restarts from 0 on."""
    _, unsolved, solved, recorded_games = recording
    dice = np.random.default_rng(0)
    picks = dice.integers(len(solved), size=games)
    template = np.concatenate([solved[picks], dice.choice(unsolved, rows - games)])
    order = dice.permutation(rows)
    template, found = template[order], recorded_games[picks[order[order < games]]]
    places = np.argsort(np.arange(rows) + dice.normal(0, 2000, rows))
    delays = np.where(dice.random(rows) < 0.1, dice.integers(1, LATE_BATCHES + 1, rows), 0)
    for batch in range(batches):
        template["number"] = (batch - delays) % batches * rows + places
        yield Batch(template, found)


def feed(recording, path, rows_a_second, games_a_second, seconds, clock):
    """The seconds in all, and those of the check and of the fold."""
    job, checking = recording[0], 0.0
    rows, games = rows_a_second // BATCHES_A_SECOND, games_a_second // BATCHES_A_SECOND
    with RunWriter(path, overwrite=True) as writer:
        writer.begin(job)
        spent = 0.0
        for batch in replayed(recording, rows, games, seconds * BATCHES_A_SECOND):
            began = clock()
            check_batch(job, batch)
            checking += clock() - began
            writer.add(job, batch)
            spent += clock() - began
        began = clock()
        writer.fold()
        folding = clock() - began
    with open_run(path) as run:
        assert (run.restarts, run.games) == (rows_a_second * seconds, games_a_second * seconds)
        run.audit()
    return spent + folding, checking, folding


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=5, help="of a GPU that is just on target")
    parser.add_argument("--folder", help="where to write; by default the temporary folder")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    print("| Load | Rows | Games | Rows/s | Games/s | Of target | Check | Fold | Bytes | Peak MB |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        recording, path = record(folder), Path(folder) / "fed.h5"
        prepare_check(recording[0])
        if hasattr(os, "sched_setaffinity"):  # the writer's threads must share the one core
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        trials = [(load, options.seconds) for load in LOADS] + [("both", 5 * options.seconds)]
        for load, seconds in trials:
            spent, checking, folding = feed(recording, path, *LOADS[load], seconds, clock)
            rows, games = (rate * seconds for rate in LOADS[load])
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"| {load} | {rows:,} | {games:,} | {rows / spent:,.0f} | {games / spent:,.0f} "
                f"| {seconds / spent:.1f}x | {checking / spent:.0%} | {folding / spent:.0%} "
                f"| {path.stat().st_size:,} | {peak:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

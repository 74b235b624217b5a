"""Time and memory of the commands that stream, on 1e8 restart rows and 1e7 games.

The two input files overlap by a tenth. They are filled with recorded batches, so their games
repeat; `distinct` is also measured on as many games that all differ. It needs 6 GB of disk.

    python bench/large.py [--scale 0.1] [--folder DIR]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

LIMIT_MB = 1024
BATCH_ROWS, BATCH_GAMES = 100_000, 10_000


def build(folder, batches):
    import numpy as np
    from host import record, replayed

    from gpusearch.jobs.batch import Batch, Outcome
    from gpusearch.store.writer import RunWriter

    recording = record(folder)
    job, rows, dice = recording[0], batches * BATCH_ROWS, np.random.default_rng(0)
    with ExitStack() as stack:
        low, high, varied = writers = [
            stack.enter_context(RunWriter(folder / f"{name}.h5"))
            for name in ("low", "high", "varied")
        ]
        for batch in replayed(recording, BATCH_ROWS, BATCH_GAMES, batches):
            numbers, solved = batch.rows["number"], batch.rows["outcome"] == Outcome.SOLVED
            for writer, kept in (low, numbers < 0.55 * rows), (high, numbers >= 0.45 * rows):
                writer.add(
                    job, replace(batch, rows=batch.rows[kept], games=batch.games[kept[solved]])
                )
            noise = dice.integers(len(job.problem.rules.placements), size=batch.games.shape)
            varied.add(job, Batch(batch.rows[solved], noise.astype(np.uint16)))
        for writer in writers:
            writer.fold()


def measure(folder, command):
    """Prints a row of the table. Progress shows on standard error, as a user sees it."""
    began = time.perf_counter()
    arguments = [sys.executable, "-m", "gpusearch", *command.split()]
    child = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    seconds, peak = time.perf_counter() - began, usage.ru_maxrss / 1024
    busy = usage.ru_utime + usage.ru_stime
    print(f"| `{command}` | {seconds:.1f} | {busy:.1f} | {peak:.0f} |", flush=True)
    return child.returncode == 0 and peak < LIMIT_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size")
    parser.add_argument("--folder", help="where to write; by default the temporary folder")
    options = parser.parse_args()
    batches = max(round(1000 * options.scale), 5)
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        # A child's peak memory counts its parent's, so this process has to stay small.
        builder = get_context("spawn").Process(target=build, args=(Path(name), batches))
        builder.start()
        builder.join()
        assert builder.exitcode == 0
        print(f"{batches * BATCH_ROWS:,} rows and {batches * BATCH_GAMES:,} games\n")
        print("| Command | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|", flush=True)
        passed = [
            measure(name, command)
            for command in (
                "merge low.h5 high.h5 -o all.h5",
                "inspect all.h5",
                "inspect varied.h5",
                "verify all.h5",
                "export all.h5 --format text",
                "export all.h5 --format csv",
            )
        ]
    sys.exit(0 if all(passed) else f"A command failed or took more than {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()

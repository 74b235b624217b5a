"""SIGKILL real runs at random moments, and see that nothing committed is lost or changed.

A round kills one run twice while it searches and once in its final fold, resuming it each time
with the same command line. It must end as one file, with the signature of an undisturbed run.
The runs commit, spool and compact far more often than usual, so that many kills land in a write.

    python bench/kills.py [--kills 200] [--restarts 20000] [--folder DIR]
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from common import FOLDER, options_for

from gpusearch.store.parts import parts_folder
from gpusearch.store.reader import open_run

# The command line, which also tells on standard output how far it has come.
LAUNCHER = """
import os
from gpusearch.cli import main
from gpusearch.store import compaction, spool, writer
writer.COMMIT_SECONDS, compaction.FAN_IN = 0.02, 3
writer.COMMIT_BYTES, spool.CHUNK_BYTES, spool.FEWEST_CHUNKS = 2**14, 2**12, 1

def announced(method, before, after):
    def call(*arguments, **options):
        os.write(1, before)
        result = method(*arguments, **options)
        os.write(1, after)
        return result
    return call

writer.RunWriter.begin = announced(writer.RunWriter.begin, b"search\\n", b"")
writer.RunWriter.fold = announced(writer.RunWriter.fold, b"fold\\n", b"end\\n")
main()
"""
STAGES = ("search", "fold", "end")


def start(path, goal):
    command = [sys.executable, "-c", LAUNCHER, "run", *goal, "--seed", "1", "--resume", "-o", path]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def wait_for(child, stage):
    said = []
    for line in child.stdout:
        if line.strip() == stage:
            return time.monotonic()
        said.append(line)
    raise AssertionError(f"The run ended before its {stage}:\n{''.join(said)}")


def undisturbed(path, goal):
    """Runs to the end, and returns the seconds that the search and the fold took."""
    with start(path, goal) as child:
        times = [wait_for(child, stage) for stage in STAGES]
        said = child.stdout.read()
    assert child.returncode == 0, said
    assert not parts_folder(path).exists()
    return dict(zip(STAGES, np.diff(times), strict=False))


def killed(path, goal, stage, delay):
    """Kills a run this long into a stage. Returns the stage that it had really come to."""
    with start(path, goal) as child:
        try:
            wait_for(child, stage)
            time.sleep(delay)
        finally:
            child.kill()
        later = [line for line in child.stdout.read().splitlines() if line in STAGES]
    return [stage, *later][-1]


def results(path):
    """Each restart's row and game, by its number. Raises if anything is damaged."""
    if not path.exists():
        return {}
    with open_run(path) as run:
        run.audit()
        (stored,) = run.jobs
        games = {
            number: game.tobytes()
            for block in stored.game_blocks()
            for number, game in zip(block.numbers.tolist(), block.placements, strict=True)
        }
        rows = (row for block in stored.row_blocks() for row in block.tolist())
        return {row[0]: (row, games.get(row[0])) for row in rows}


def kill_rounds(folder, goal, rounds, dice):
    """Counts the kills by where they landed."""
    whole, landed = folder / "whole.h5", Counter()
    lengths, truth = undisturbed(whole, goal), results(whole)
    for _ in range(rounds):
        path, kept = folder / "killed.h5", set()
        for stage, share in ("search", 0.5), ("search", 0.5), ("fold", 1):
            reached = killed(path, goal, stage, dice.uniform(0, share * lengths[stage]))
            landed[reached, any(parts_folder(path).glob("*.draft"))] += 1
            # Under --games, restarts beyond the last game that is wanted may come and go.
            found = {number: row for number, row in results(path).items() if number in truth}
            assert found.items() <= truth.items(), "a restart has changed"
            assert found.keys() >= kept, "a committed restart is lost"
            kept = set(found)
        undisturbed(path, goal)
        assert results(path) == truth
        with open_run(path) as resumed, open_run(whole) as plain:
            assert resumed.complete and resumed.signature() == plain.signature()
        path.unlink()
    whole.unlink()
    return landed


def main():
    options = options_for(
        __doc__,
        kills=(200, "at least this many"),
        restarts=(20_000, "the length of each run"),
        folder=FOLDER,
    )
    goals = ["--restarts", str(options.restarts)], ["--games", str(options.restarts // 10)]
    landed, dice, rounds = Counter(), random.Random(1), -(-options.kills // 6)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for goal in goals:
            landed += kill_rounds(Path(folder), goal, rounds, dice)
    print("| Killed | Kills | Of those, with a file half written |\n|---|---|---|")
    for stage, when in zip(STAGES, ("searching", "folding", "after the fold"), strict=True):
        print(f"| {when} | {landed[stage, False] + landed[stage, True]} | {landed[stage, True]} |")
    print(f"\nAll {2 * rounds} runs ended with the signature of an undisturbed one.")


if __name__ == "__main__":
    main()

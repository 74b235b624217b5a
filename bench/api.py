"""Times `Run.boards` against h5py with NumPy, and `Run.measures` against the CSV export.

python bench/api.py [--games 1000000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

import gpusearch
from gpusearch.jobs.batch import ROW, Batch, Outcome
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter

FOUND = 2000  # games that are searched for; the file repeats them, since reading costs the same


def write_games(path, count):
    with gpusearch.run(games=FOUND, seed=1) as run, open_run(run.path) as stored:
        (block,) = stored.game_blocks()
    with RunWriter(path) as writer:
        writer.begin(block.job)
        for first in range(0, count, FOUND):
            rows = np.zeros(min(FOUND, count - first), ROW)
            rows["number"], rows["outcome"] = first + np.arange(len(rows)), Outcome.SOLVED
            writer.add(block.job, Batch(rows, block.placements[: len(rows)]))
        writer.fold()


def plain_boards(path):
    """The recipe of docs/run-files.md, for all games at once."""
    with h5py.File(path) as file:
        job = file["jobs/0"]
        games, squares = job["games"][:], job["placement_squares"][:]
        shape = job["placement_squares"].attrs["board_shape"]
        boards, each = np.full((len(games), shape.prod()), -1, np.int8), np.arange(len(games))
        for colour, placements in zip(job["turns"], games.T, strict=True):
            boards[each[:, None], squares[placements]] = colour
    return boards.reshape(-1, *shape)


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1_000_000)
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder:
        write_games(path := Path(folder, "run.h5"), games)
        with gpusearch.open_run(path) as run:
            run.measures(0, 1)  # compiles
            (boards, ours), (plain, theirs) = timed(run.boards), timed(lambda: plain_boards(path))
            if not np.array_equal(boards, plain):
                raise SystemExit("The boards differ.")
            del boards, plain
            _, table = timed(run.measures)
            _, export = timed(lambda: run.export(Path(folder, "games.csv")))
            some = run[:20_000]
            _, loop = timed(lambda: [game.board for game in some])
    print(f"CPU seconds for {games:,} games")
    print(f"boards()    {ours:6.2f}  h5py {theirs:6.2f}  ratio {ours / theirs:.2f}, at most 2")
    print(f"measures()  {table:6.2f}  CSV  {export:6.2f}  ratio {table / export:.2f}, at most 1")
    print(f"game.board  {loop * games / len(some):6.2f}")


if __name__ == "__main__":
    main()

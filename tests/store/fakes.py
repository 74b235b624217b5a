"""Made-up restarts for the store, which does not mind whether a game is legal.

Like real ones, they are a pure function of the job and the restart's number.
"""

import numpy as np

from gpusearch.jobs.batch import ROW, Batch
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.task import Task
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from gpusearch.store.parts import parts_folder
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter


def job(seed=1, family="C4", kind="search"):
    return Job(
        Task.from_json(kind, {}), pose(ruleset(), family), Settings(budget=400), seed, revision=1
    )


JOB = job()


def noise(numbers):
    mixed = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(32)


def batch(numbers, job=JOB, one_in=3, **extras):
    numbers = np.asarray(numbers, np.uint64)
    drawn = noise(numbers + np.uint64(job.seed * 10**12))
    rows = np.zeros(len(numbers), ROW)
    rows["number"], rows["steps"], rows["deepest"] = numbers, drawn % 401, drawn % 83
    rows["outcome"] = solved = drawn % one_in == 0
    moves = np.arange(len(job.problem.turns), dtype=np.uint64)
    games = noise(drawn[solved, None] * 100 + moves) % len(job.problem.rules.placements)
    return Batch(rows, games.astype(np.uint16), **extras)


def write(path, *commits, job=JOB, fold=True, **options):
    """A run with a commit for each list of numbers."""
    with RunWriter(path, **options) as writer:
        writer.begin(job)
        for numbers in commits:
            writer.add(job, batch(numbers, job))
            writer.commit()
        if fold:
            writer.fold()
    return path


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def parts(path):
    return sorted(parts_folder(path).glob("*.part"))


def signature(path):
    with open_run(path) as run:
        return run.signature()


def assert_holds(stored, numbers):
    """That a stored job has the made-up rows and games of exactly these restarts, in order."""
    wanted = batch(np.unique(np.asarray(numbers, np.uint64)), stored.job)
    blocks = list(stored.game_blocks())
    assert np.array_equal(np.concatenate([wanted.rows[:0], *stored.row_blocks()]), wanted.rows)
    games = np.concatenate([wanted.games[:0], *(block.placements for block in blocks)])
    assert np.array_equal(games, wanted.games)
    assert [n for block in blocks for n in block.numbers] == list(wanted.game_numbers)
    assert (stored.restarts, stored.games) == (len(wanted.rows), len(wanted.games))
    assert stored.steps == wanted.rows["steps"].sum()


def assert_file_holds(path, numbers):
    with open_run(path) as run:
        (stored,) = run.jobs
        assert_holds(stored, numbers)

"""The commands merge and inspect."""

from dataclasses import replace

import numpy as np
import pytest

import gpusearch
from gpusearch.store import distinct, merging
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter
from gpusearch.views.terminal import progress
from tests.store import fakes
from tests.store.fakes import JOB, assert_file_holds, assert_holds, batch, signature, write
from tests.support import answer, invoke


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_overlapping_files_merge_into_the_run_of_their_union():
    write("a.h5", range(60))
    write("b.h5", range(40, 70), range(70, 100), fold=False)
    merged = answer("merge", "b.h5", "a.h5", "a.h5", "-o", "all.h5")
    assert_file_holds("all.h5", range(100))
    assert merged == answer("inspect", "all.h5")
    assert merged["signature"] == signature(write("plain.h5", range(100)))
    games = len(batch(range(100)).games)
    assert (merged["restarts"], merged["games"], merged["distinct"]) == (100, games, games)
    assert merged["complete"] is False
    assert answer("merge", "a.h5", "plain.h5", "-o", "done.h5")["complete"] is True


def test_a_resume_does_not_trim_a_merge_to_one_input_s_target():
    run = "run", "--board", "12x12", "--max-size", 4, "--backend", "cpu", "--threads", 1
    for first in (0, 1000):
        invoke(*run, "--seed", 3, "--games", 5, "--first-restart", first, "-o", f"{first}.h5")
    merged = answer("merge", "0.h5", "1000.h5", "-o", "all.h5")
    resumed = answer(*run, "--resume", "-o", "all.h5")
    assert (resumed["games"], resumed["signature"]) == (10, merged["signature"])
    with gpusearch.open_run("all.h5") as before:
        kept = set(before)
    assert answer(*run, "--resume", "--games", 11, "-o", "all.h5")["games"] == 11
    with gpusearch.open_run("all.h5") as after:
        assert kept < set(after)


def test_each_game_keeps_its_seed_and_number():
    jobs = [fakes.job(seed) for seed in (5, 6)]
    for job in jobs:
        write(f"{job.seed}.h5", range(30), job=job)
    forward = answer("merge", "5.h5", "6.h5", "-o", "a.h5")
    assert forward["signature"] == answer("merge", "6.h5", "5.h5", "-o", "b.h5")["signature"]
    with open_run("a.h5") as run:
        assert [stored.job for stored in run.jobs] == jobs
        for stored in run.jobs:
            assert_holds(stored, range(30))


def test_many_files_are_merged_in_rounds(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "AT_ONCE", 2)
    files = [write(f"{n}.h5", range(n, 50, 5), [n + 1]) for n in range(5)]
    invoke("merge", *files, "-o", "all.h5")
    assert_file_holds("all.h5", range(50))
    assert len(list(tmp_path.iterdir())) == 6


def test_merge_refuses_and_leaves_nothing_behind(tmp_path):
    write("a.h5", range(9))
    write("d2.h5", range(9), job=fakes.job(family="D2"))
    with RunWriter("edited.h5") as writer:
        writer.add(JOB, replace(batch(range(9)), games=batch(range(9)).games + 1))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for arguments, complaint in {
        "a.h5 d2.h5 -o new.h5": "The problems differ",
        "a.h5 edited.h5 -o d2.h5 --overwrite": "two different results",
        "a.h5 absent.h5 -o new.h5": "There is no file absent.h5",
        "a.h5 -o a.h5": "Add --overwrite",
        "a.h5 -o no/new.h5": "There is no folder",
    }.items():
        assert complaint in invoke("merge", *arguments.split(), expect=2).stderr
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_merging_into_an_input_folds_its_parts(tmp_path):
    write("a.h5", range(9), range(9, 20), fold=False)
    invoke("merge", "a.h5", "-o", "a.h5", "--overwrite")
    assert [file.name for file in tmp_path.iterdir()] == ["a.h5"]
    assert_file_holds("a.h5", range(20))


@pytest.mark.parametrize("in_memory", [2**22, 4])
def test_distinct_counts_boards_and_not_move_orders(monkeypatch, in_memory):
    monkeypatch.setattr(distinct, "IN_MEMORY", in_memory)
    games = batch(range(300), one_in=1).games
    reordered, recoloured = np.roll(games, 4, axis=1), np.roll(games[:7], 1, axis=1)
    with RunWriter("run.h5") as writer:
        for seed, each in enumerate([games, reordered, recoloured, games[[3] * 50]]):
            made_up = batch(range(len(each)), one_in=1)
            writer.add(fakes.job(seed), replace(made_up, games=each))
    found = answer("inspect", "run.h5")
    assert (found["games"], found["distinct"]) == (657, 307)


def test_fingerprints_that_share_a_word_are_told_apart():
    prints = np.array([[1, 2], [1, 3], [1, 2], [0, 2], [1, 3]], np.uint64)
    assert distinct._count(iter([prints])) == 3


def test_inspect_tells_of_a_run_in_progress():
    with RunWriter("run.h5") as writer:
        writer.session["devices"] = ["Abacus\x1b[2J"]
        writer.begin(JOB)
        assert answer("inspect", "run.h5")["restarts"] == 0
        writer.add(JOB, batch([*range(2000), 2500]))
        writer.commit()
        text = invoke("inspect", "run.h5").stdout
    for words in "not complete", "1 in run.h5.parts", "0 to 1,999; 2,500", "seed 1", "Abacus?[2J":
        assert words in text


def test_progress_goes_to_standard_error(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    done = invoke("merge", write("a.h5", range(50)), "-o", "b.h5", "--json")
    assert {"100%: Merging", "100%: Reading"} <= set(done.stderr.splitlines())
    assert len(done.stdout.splitlines()) == 1

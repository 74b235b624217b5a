import gc
import os
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpusearch.errors import InputError
from gpusearch.jobs.batch import Best
from gpusearch.jobs.job import MAX_RESTART
from gpusearch.store import compaction, share
from gpusearch.store import writer as writer_module
from gpusearch.store.reader import is_run_file, open_run
from gpusearch.store.writer import RunWriter
from tests.store import fakes
from tests.store.fakes import (
    JOB,
    assert_file_holds,
    assert_holds,
    batch,
    names,
    parts,
    signature,
    write,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.h5"


@settings(max_examples=20)
@given(st.lists(st.lists(st.integers(0, 60), max_size=30), min_size=1, max_size=6))
def test_any_order_and_batching_gives_one_run(tmp_path_factory, commits):
    folder, numbers = tmp_path_factory.mktemp("run"), [n for commit in commits for n in commit]
    plain = signature(write(folder / "plain.h5", sorted(set(numbers))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(share, "ROW_BLOCK", 7)
        patch.setattr(share, "GAME_BLOCK", 3)
        patch.setattr(compaction, "FAN_IN", 2)
        path = write(folder / "run.h5", *commits, fold=False)
        for _ in "parts", "folded":
            with open_run(path) as run:
                assert_holds(run.jobs[0], numbers)
                assert run.signature() == run.audit() == plain
                games = [run.game(k).placements[0].tolist() for k in range(run.games)]
                assert games == batch(sorted(set(numbers))).games.tolist()
            write(path, resume=True)


def test_a_finished_run_is_one_file(path):
    write(path, range(50), range(50, 90))
    assert names(path.parent) == ["run.h5"]
    with open_run(path) as run:
        assert run.complete
        assert run.jobs[0].job == JOB


def test_the_signature_notices_any_change(tmp_path):
    plain = batch(range(20))
    changed = [plain, replace(plain, games=plain.games ^ (np.arange(84) == 83).astype(np.uint16))]
    for column in plain.rows.dtype.names:
        rows = plain.rows.copy()
        rows[column][np.flatnonzero(rows["outcome"] == 0)[-1]] += 100
        changed.append(replace(plain, rows=rows))
    for number, each in enumerate(changed):
        with RunWriter(tmp_path / f"{number}.h5") as writer:
            writer.add(JOB, each)
            writer.fold()
    assert len({signature(file) for file in tmp_path.iterdir()}) == 6


def test_the_largest_numbers_survive(path):
    huge = batch([MAX_RESTART, MAX_RESTART - 1, 0])
    huge.rows["steps"] = [2**8, 2**32, 10**15]
    with RunWriter(path) as writer:
        writer.add(JOB, huge)
        writer.fold()
    with open_run(path) as run:
        assert np.array_equal(next(run.jobs[0].row_blocks()), huge.rows[::-1])


@pytest.mark.parametrize("fold", [False, True])
def test_all_else_that_a_job_keeps(path, fold):
    trace, state = np.arange(300_000).astype(np.uint8), np.zeros(2, [("a", "u8"), ("b", "f4", 3)])
    with RunWriter(path) as writer:
        writer.session["devices"] = ["Abacus"]
        writer.begin(JOB)
        writer.add(JOB, batch([9], traces={9: trace}, best=Best(7, (0, 1), (5, 6))))
        writer.checkpoint(JOB, {1: b"old", 2: b"older"})
        writer.note(JOB, level=1, state=state, empty=np.zeros((0, 3)))
        writer.commit()
        writer.checkpoint(JOB, {3: b"\0done\0", 4: b"\0going\0"})
        writer.note(JOB, level=2)
        writer.commit()
        writer.add(JOB, batch([3], traces={3: trace[:0]}, best=Best(2, (0,), (1,))))
        if fold:
            writer.fold()
    with open_run(path) as run:
        (stored,), (session,) = run.jobs, run.sessions
        assert stored.traced == [3, 9]
        assert np.array_equal(stored.trace(9), trace)
        assert len(stored.trace(3)) == 0
        assert stored.best == Best(7, (0, 1), (5, 6))
        assert stored.checkpoints == {4: b"\0going\0"}
        assert (stored.notes["level"].shape, stored.notes["level"]) == ((), 2)
        assert np.array_equal(stored.notes["state"], state)
        assert stored.notes["empty"].shape == (0, 3)
        assert session["devices"] == ["Abacus"]
        assert {"gpusearch", "python", "numpy", "h5py"} <= set(session["versions"])
        with pytest.raises(InputError, match="restart 4 is not stored"):
            stored.trace(4)


def test_checkpoints_can_be_withdrawn(path):
    with RunWriter(path) as writer:
        for states in {1: b"state"}, {}:
            writer.checkpoint(JOB, states)
            writer.commit()
    assert open_run(path).jobs[0].checkpoints == {}


def test_weights_stay_with_their_games(path):
    late = batch(range(59, 19, -1))
    with RunWriter(path) as writer:
        writer.add(JOB, replace(late, log_weights=late.game_numbers / 2))
        writer.commit()
        writer.add(JOB, batch(range(20)))
        writer.fold()
    with open_run(path) as run:
        (block,) = run.game_blocks()
        assert np.array_equal(block.log_weights, block.numbers / 2 * (block.numbers >= 20))
        assert run.game(run.games - 1).log_weights == block[-1:].log_weights


def test_games_are_numbered_by_job_and_then_restart(path):
    other = fakes.job(seed=2)
    write(path, range(10, 30))
    write(path, range(30), job=other, resume=True, fold=False)
    write(path, range(10), resume=True, fold=False)
    with open_run(path) as run:
        found = [(game.job, game.numbers[0]) for game in map(run.game, range(run.games))]
        assert found == [(j, n) for j in (JOB, other) for n in batch(range(30), j).game_numbers]
        assert len(run.sessions) == 3
        for number in -1, run.games:
            with pytest.raises(InputError, match=f"Choose from 0 to {run.games - 1}"):
                run.game(number)


@pytest.mark.parametrize("games", [1, 12])
def test_trimming_keeps_the_shortest_prefix(path, games):
    write(path, range(20, 70), fold=False)
    last = int(batch(range(90)).game_numbers[games - 1])
    with RunWriter(path, resume=True) as writer:
        trace = np.ones(3, np.uint8)
        writer.add(JOB, batch([*range(20), *range(70, 90)], traces={0: trace, 89: trace}))
        writer.checkpoint(JOB, {95: b"beyond"})
        writer.trim(JOB, games)
        writer.fold()
    with open_run(path) as run:
        assert_holds(run.jobs[0], range(last + 1))
        assert (run.games, run.jobs[0].traced, run.jobs[0].checkpoints) == (games, [0], {})
        assert run.signature() == signature(write(path.with_name("b.h5"), range(last + 1)))


def test_too_few_games_are_not_trimmed(path):
    with RunWriter(path) as writer:
        writer.add(JOB, batch(range(30)))
        writer.trim(JOB, 31)
        writer.fold()
    assert_file_holds(path, range(30))


def test_a_cancelled_fold_is_left_for_later(path):
    with RunWriter(path) as writer:
        writer.begin(JOB)
        writer.add(JOB, batch(range(40)))
        writer.trim(JOB, 2)
        assert not writer.fold(cancelled=lambda: True)
    assert_file_holds(path, range(40))
    assert not open_run(path).complete
    assert [file.suffix for file in parts(path)[0].parent.iterdir()] == [".part"]
    with RunWriter(path, resume=True) as writer:
        seen = []
        assert writer.fold(progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen) and seen[-1] == 1
    assert names(path.parent) == ["run.h5"]
    assert_file_holds(path, range(40))


def test_ctrl_c_in_a_fold_loses_nothing(path):
    def interrupt(done, total):
        if done == 40:
            os.kill(os.getpid(), signal.SIGINT)
            threading.Event().wait(0.2)

    with pytest.raises(KeyboardInterrupt), RunWriter(path) as writer:
        writer.begin(JOB)
        writer.add(JOB, batch(range(40)))
        writer.fold(progress=interrupt)
    assert_file_holds(path, range(40))


@pytest.mark.parametrize("limit", ["COMMIT_SECONDS", "COMMIT_BYTES"])
def test_commits_come_unasked(path, monkeypatch, limit):
    monkeypatch.setattr(writer_module, "COMMIT_SECONDS", 1e9)
    with RunWriter(path) as writer:
        writer.begin(JOB)
        writer.add(JOB, batch(range(9)))
        assert (open_run(path).restarts, writer.stored(JOB).restarts) == (0, 9)
        monkeypatch.setattr(writer_module, limit, 0)
        writer.add(JOB, batch([]))
        assert open_run(path).restarts == 9


def test_parts_stay_few(path, monkeypatch):
    monkeypatch.setattr(compaction, "FAN_IN", 3)
    with RunWriter(path) as writer:
        writer.begin(JOB)
        for number in range(81):
            writer.add(JOB, batch([number]))
            writer.commit()
            for join in list(writer._parts._joins.values()):
                join.result()
        assert len(parts(path)) <= 3 * 4
    assert_file_holds(path, range(81))


def test_an_existing_file_is_never_overwritten_unasked(path):
    path.write_text("a year's work")
    with pytest.raises(InputError, match=r"exists already\. Add --resume"):
        RunWriter(path)
    with pytest.raises(InputError, match="not a run file"):
        RunWriter(path, resume=True)
    RunWriter(path, overwrite=True).close()  # nothing was committed
    assert path.read_text() == "a year's work"
    assert names(path.parent) == ["run.h5"]


def test_overwriting_mixes_in_no_old_parts(path):
    write(path, range(10), range(10, 20), fold=False)
    old = {part: part.read_bytes() for part in parts(path)}
    write(path, [50], overwrite=True, fold=False)
    for part, data in old.items():  # as if the writer had been killed before it deleted them
        assert not part.exists()
        part.write_bytes(data)
    assert_file_holds(path, [50])
    write(path, [51], resume=True)
    assert_file_holds(path, [50, 51])
    assert names(path.parent) == ["run.h5"]


def test_parts_that_outlive_their_fold_are_not_read_again(path):
    write(path, range(40), fold=False)
    (part,) = parts(path)
    data = part.read_bytes()
    with RunWriter(path, resume=True) as writer:
        writer.trim(JOB, 2)
        writer.fold()
        part.write_bytes(data)
    assert open_run(path).games == 2
    write(path, resume=True)
    assert names(path.parent) == ["run.h5"]


def test_parts_whose_file_has_gone_are_set_aside(path):
    write(path, range(10), fold=False).unlink()
    assert is_run_file(path)
    with pytest.raises(InputError, match="is missing, but its parts"):
        open_run(path)
    said = []
    write(path, [50], resume=True, say=said.append)
    assert_file_holds(path, [50])
    (kept,) = path.parent.glob("run.h5.parts-*/*.part")
    assert str(kept.parent) in said[0]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("no/run.h5", "no folder"), (".", "not a regular file"), ("run.part", "kept for parts")],
)
def test_a_bad_place_is_refused(tmp_path, name, complaint):
    with pytest.raises(InputError, match=complaint):
        RunWriter(tmp_path / name, overwrite=True)
    assert names(tmp_path) == []


def test_a_link_leads_to_the_same_run(path):
    link = path.with_name("latest.h5")
    link.symlink_to(write(path, range(5), fold=False))
    path.chmod(0o640)
    assert_file_holds(link, range(5))
    with RunWriter(path, resume=True), pytest.raises(InputError, match="is writing"):
        RunWriter(link, resume=True)
    write(link, [5], resume=True)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert_file_holds(path, range(6))


def test_a_job_outlives_its_run_but_not_a_close(path):
    stored = open_run(write(path, range(9))).jobs[0]
    gc.collect()
    assert_holds(stored, range(9))
    with open_run(path) as run:
        pass
    with pytest.raises(InputError, match="has been closed"):
        run.game(0)

"""Stopping, resuming and failing, with scripted workers."""

import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpusearch.engines.local.engine import REVISIONS
from gpusearch.errors import GpusearchError, InputError
from gpusearch.jobs.batch import ROW, Batch
from gpusearch.jobs.ranges import Ranges
from gpusearch.runtime import scheduler
from gpusearch.runtime import search as engine
from gpusearch.runtime.plan import Prefix
from gpusearch.runtime.status import Watcher
from gpusearch.store import writer
from gpusearch.store.reader import open_run
from tests.search.fakes import FOREVER, FakeWorker, after_calls, fake_run, solved_below


def stored(path):
    """The restart numbers and game numbers of a file's last job."""
    with open_run(path) as run:
        job = run.jobs[-1]
        return job.ranges, [n for block in job.game_blocks() for n in block.numbers.tolist()]


def crews():
    yield [FakeWorker()]
    yield [FakeWorker(pause=0.01), FakeWorker(pace=7)]
    yield [FakeWorker(slots=64, pace=3), FakeWorker(slots=5, pause=0.02), FakeWorker()]


def test_any_workers_runs_exactly_the_restarts_asked_for(tmp_path):
    signatures = set()
    for n, workers in enumerate(crews()):
        _, summary = fake_run(tmp_path / f"{n}.h5", *workers, restarts=900, first_restart=50)
        assert stored(summary.file) == (Ranges.span(50, 950), solved_below(950, 50))
        assert summary.complete and summary.restarts == 900
        signatures.add(summary.signature)
    assert len(signatures) == 1


def test_games_keeps_the_shortest_prefix(tmp_path):
    first = solved_below(1000)[:40]
    for n, workers in enumerate(crews()):
        _, summary = fake_run(tmp_path / f"{n}.h5", *workers, games=40)
        assert stored(summary.file) == (Ranges.span(0, first[-1] + 1), first)


def test_games_does_not_wait_for_restarts_beyond_the_prefix(tmp_path):
    last = solved_below(1000)[9]
    workers = [FakeWorker(length=lambda n: FOREVER if n > last else 30) for _ in range(3)]
    _, summary = fake_run(tmp_path / "run.h5", *workers, games=10)
    assert (summary.restarts, summary.games) == (last + 1, 10)


def test_games_waits_for_a_slow_restart_within_the_prefix(tmp_path):
    slow = solved_below(100)[1]
    worker = FakeWorker(slots=8, pace=10, length=lambda n: 500 if n == slow else 1)
    _, summary = fake_run(tmp_path / "run.h5", worker, games=3)
    assert stored(summary.file)[1] == solved_below(100)[:3]


@given(st.permutations(range(60)), st.sets(st.integers(0, 59), min_size=1), st.data())
def test_the_prefix_does_not_depend_on_the_order_of_arrival(arrivals, solved, data):
    games = data.draw(st.integers(1, len(solved)))
    resumed = data.draw(st.integers(0, 60))
    found = sorted(solved.intersection(arrivals[:resumed]))
    blocks = [np.array(found[n : n + 3], np.uint64) for n in range(0, len(found), 3)]
    plan = Prefix(0, None, games, Ranges.of(arrivals[:resumed]), blocks)
    prefix = set(range(sorted(solved)[games - 1] + 1))
    for count, number in enumerate(arrivals[resumed:], resumed):
        assert plan.finished == prefix.issubset(arrivals[:count])
        rows = np.array([(number, 1, 1, int(number in solved))], ROW)
        plan.record(Batch(rows, np.zeros((0, 2), np.uint16)), Ranges.of([number]))
    assert plan.wanted == Ranges.of(list(prefix)) and plan.keeps == games


def test_the_first_condition_met_ends_the_run(tmp_path):
    assert fake_run(tmp_path / "a.h5", restarts=30, games=1000)[1].restarts == 30
    assert fake_run(tmp_path / "b.h5", restarts=10**12, games=2)[1].games == 2
    _, summary = fake_run(tmp_path / "c.h5", restarts=10**12, seconds=0.2)
    assert summary.complete and 0 < summary.restarts < 10**12 and summary.seconds >= 0.2


def test_a_few_long_restarts_are_shared_out(tmp_path):
    workers = [FakeWorker(length=lambda n: 2000) for _ in range(2)]
    fake_run(tmp_path / "run.h5", *workers, restarts=2)
    assert [worker.calls for worker in workers] == [40, 40]


@pytest.mark.parametrize("stop", [{"restarts": 3000}, {"games": 400}])
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, stop):
    whole, path = fake_run(tmp_path / "whole.h5", **stop)[1], tmp_path / "run.h5"
    for _ in range(3):
        workers = FakeWorker(slots=9, pace=4), FakeWorker(pause=0.005)
        _, part = fake_run(path, *workers, watcher=after_calls(workers[0], 5), resume=True, **stop)
        assert not part.complete and part.restarts < whole.restarts
    # With no stop condition, those of the unfinished call hold.
    assert fake_run(path, resume=True, seed=None)[1].signature == whole.signature


def test_a_finished_run_is_extended_but_never_cut(tmp_path):
    path = tmp_path / "run.h5"
    fake_run(path, games=10)
    longer = fake_run(path, restarts=500, resume=True)[1]
    assert longer.signature == fake_run(tmp_path / "whole.h5", restarts=500)[1].signature
    for stop in ({"games": 5}, {"games": 5}, {"restarts": 20}):
        assert fake_run(path, resume=True, **stop)[1].signature == longer.signature


def test_a_run_that_overshot_its_games_is_trimmed_on_resume(tmp_path):
    path = tmp_path / "run.h5"
    stuck = FakeWorker(slots=40, pace=5, length=lambda n: FOREVER if n == 1 else 1 + n % 5)
    _, summary = fake_run(path, stuck, games=2, seconds=0.2)
    assert summary.games > 2
    _, summary = fake_run(path, games=2, resume=True)
    assert stored(path) == (Ranges.span(0, solved_below(99)[1] + 1), solved_below(99)[:2])


def test_a_long_restart_advances_through_repeated_stops(tmp_path):
    path, reached = tmp_path / "run.h5", [0]
    for _ in range(3):
        worker = FakeWorker(length=lambda n: FOREVER)
        fake_run(path, worker, watcher=after_calls(worker, 4), restarts=1, resume=True)
        assert worker.restored.get(0, 0) == reached[-1]
        reached.append(worker.flying[0])
    assert reached == sorted(set(reached))


def test_checkpoints_and_rows_reach_the_disk_while_the_run_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "FIRST_CHECKPOINT_SECONDS", 0.05)
    monkeypatch.setattr(writer, "COMMIT_SECONDS", 0.05)
    path = tmp_path / "run.h5"

    def saved():
        with open_run(path) as run:
            return run.restarts == 3 and list(run.jobs[0].checkpoints) == [3]

    worker = FakeWorker(length=lambda n: FOREVER if n == 3 else 1)
    _, summary = fake_run(path, worker, watcher=Watcher(cancelled=saved), seconds=60)
    assert not summary.complete


def test_checkpoints_outlive_a_call_that_does_not_reach_them(tmp_path):
    path, wide = tmp_path / "run.h5", FakeWorker(slots=3, length=lambda n: FOREVER)
    fake_run(path, wide, watcher=after_calls(wide, 5), restarts=3)
    narrow = FakeWorker(length=lambda n: FOREVER)
    fake_run(path, narrow, watcher=after_calls(narrow, 5), resume=True)
    with open_run(path) as run:
        assert sorted(run.jobs[0].checkpoints) == [0, 1, 2]


@pytest.mark.parametrize("error", [GpusearchError("The device fell over."), MemoryError()])
def test_others_take_over_from_a_worker_that_fails(tmp_path, error):
    said, workers = [], [FakeWorker(slots=16, fails_after=1, error=error), FakeWorker(pause=0.005)]
    fake_run(tmp_path / "run.h5", *workers, watcher=Watcher(say=said.append), restarts=2000)
    assert stored(tmp_path / "run.h5") == (Ranges.span(0, 2000), solved_below(2000))
    assert len(said) == 1 and said[0].startswith("Fake 0 failed")


def test_the_last_worker_failing_keeps_its_work(tmp_path):
    path = tmp_path / "run.h5"
    with pytest.raises(GpusearchError, match=r"fell over.*--resume"):
        fake_run(path, FakeWorker(fails_after=3), restarts=500)
    assert 0 < stored(path)[0].size < 500
    fake_run(path, resume=True)
    assert stored(path) == (Ranges.span(0, 500), solved_below(500))


def test_a_game_that_fails_the_check_stops_the_run_and_is_not_stored(tmp_path):
    path, bad = tmp_path / "run.h5", solved_below(1000)[30]
    with pytest.raises(GpusearchError, match=f"failed its check.*restart {bad}"):
        fake_run(path, FakeWorker(cheats_at=bad), restarts=1000)
    ranges, games = stored(path)
    assert games and bad not in ranges


def test_a_slow_host_holds_the_workers_back_and_says_so(tmp_path, monkeypatch):
    worker, leads = FakeWorker(pause=0), []

    def slow_check(job, batch):
        time.sleep(0.01)
        leads.append(worker.calls - len(leads))

    monkeypatch.setattr(engine, "check_batch", slow_check)
    session, _ = fake_run(tmp_path / "run.h5", worker, restarts=600)
    assert max(leads) <= scheduler.BACKLOG + 2 < worker.calls
    assert session.search.stalled > 0


def test_a_new_revision_starts_a_new_job_after_the_old(tmp_path, monkeypatch):
    path, said = tmp_path / "run.h5", []
    with monkeypatch.context() as old:
        old.setitem(REVISIONS, "refill", 0)
        fake_run(path, restarts=100)
    for total in (150, 200):
        _, summary = fake_run(path, watcher=Watcher(say=said.append), restarts=total, resume=True)
        assert summary.restarts == total
    with open_run(path) as run:
        assert [job.ranges for job in run.jobs] == [Ranges.span(0, 100), Ranges.span(100, 200)]
    assert len(said) == 1 and "new job" in said[0]


def test_first_restart_is_kept_and_cannot_change(tmp_path):
    path = tmp_path / "run.h5"
    fake_run(path, restarts=10, first_restart=1000)
    with pytest.raises(InputError, match="--first-restart"):
        fake_run(path, restarts=20, first_restart=0, resume=True)
    fake_run(path, restarts=20, resume=True)
    assert stored(path)[0] == Ranges.span(1000, 1020)


def test_a_resume_with_nothing_to_do_removes_a_spool_that_a_kill_has_left(tmp_path):
    path, parts = tmp_path / "run.h5", tmp_path / "run.h5.parts"
    fake_run(path, restarts=10)
    parts.mkdir()
    (parts / "0123456789ab.games").write_bytes(b"games")
    fake_run(path, restarts=10, resume=True)
    assert not parts.exists()

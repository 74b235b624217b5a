"""A new run's games are written once, and every promise about files holds for them too."""

import errno
import itertools
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpusearch.errors import GpusearchError, InputError
from gpusearch.store import compaction, reader, spool
from gpusearch.store import writer as writer_module
from gpusearch.store.merging import merge
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter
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
from tests.support import program

CHUNK_GAMES = 4


@pytest.fixture(autouse=True, scope="module")
def small_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "CHUNK_BYTES", CHUNK_GAMES * 2 * len(JOB.problem.turns))
        patch.setattr(spool, "FEWEST_CHUNKS", 1)
        patch.setattr(writer_module, "COMMIT_BYTES", 2000)
        patch.setattr(compaction, "FAN_IN", 2)
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.h5"


def feed(writer, batches, commits=()):
    """As the engine does. Commits after the batches of these indices."""
    writer.begin(JOB)
    done = set()
    for index, numbers in enumerate(batches):
        writer.settle(JOB, next(n for n in itertools.count() if n not in done))
        writer.add(JOB, batch(numbers))
        done |= set(numbers)
        if index in commits:
            writer.commit()


def stopped(path, restarts=300):
    with RunWriter(path) as writer:
        feed(writer, np.arange(restarts).reshape(-1, 50).tolist())
    (file,) = path.parent.glob("*/*.games")
    return file


@settings(max_examples=6)
@given(st.integers(0, 2**32), st.integers(0, 150), st.sets(st.integers(0, 9), max_size=4))
def test_any_lateness_gives_one_run(tmp_path_factory, seed, lateness, commits):
    folder = tmp_path_factory.mktemp("run")
    order = np.argsort(np.arange(400) + lateness * np.random.default_rng(seed).random(400))
    path, plain = folder / "run.h5", signature(write(folder / "plain.h5", range(400)))
    with RunWriter(path) as writer:
        feed(writer, order.reshape(10, -1).tolist(), commits)
        assert_holds(writer.stored(JOB), range(400))
        writer.commit()
        with open_run(path) as run:
            assert_holds(run.jobs[0], range(400))
            assert run.audit() == plain
            assert (run.game(7).placements == batch(range(400)).games[7]).all()
        spooled = next(folder.glob("*/*.games")).stat()
        writer.fold()
    assert os.path.samestat(spooled, path.stat())
    assert_file_holds(path, range(400))
    assert open_run(path).audit() == plain
    assert names(folder) == ["plain.h5", "run.h5"]


def test_games_reach_the_disk_once(path, monkeypatch):
    monkeypatch.setattr(spool, "CHUNK_BYTES", 2**16)
    monkeypatch.setattr(writer_module, "COMMIT_BYTES", 2**21)
    real, written = os.write, []
    monkeypatch.setattr(os, "write", lambda *args: written.append(real(*args)) or written[-1])
    with RunWriter(path) as writer:
        writer.begin(JOB)
        for first in range(0, 200_000, 2000):
            writer.settle(JOB, first)
            writer.add(JOB, batch(range(first, first + 2000), one_in=1))
        writer.fold()
    assert path.stat().st_size < sum(written) < 1.3 * path.stat().st_size


def test_the_result_is_a_plain_file_of_format_1(path):
    with RunWriter(path) as writer:
        feed(writer, np.arange(300).reshape(-1, 50).tolist())
        writer.fold()
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == 1
        assert np.array_equal(file["jobs/0/games"], batch(range(300)).games)
    subprocess.run([program("h5dump"), "-d", "jobs/0/games", path], check=True, capture_output=True)


def test_traces_and_a_trim(path):
    trace = np.arange(5, dtype=np.uint8)
    with RunWriter(path) as writer:
        writer.begin(JOB)
        writer.settle(JOB, 0)
        writer.add(JOB, batch(range(100), traces={2: trace, 99: trace}))
        writer.settle(JOB, 60)
        writer.add(JOB, batch(range(100, 200)))
        assert writer.stored(JOB).traced == [2, 99] and open_run(path).jobs[0].traced == [2]
        writer.trim(JOB, 40)
        writer.fold()
    assert_file_holds(path, range(int(batch(range(200)).game_numbers[39]) + 1))
    assert open_run(path).jobs[0].traced == [2, 99]


@pytest.mark.parametrize("mishap", ["a broken promise", "a straggler", "a deep trim"])
def test_spooling_may_stop_and_nothing_is_lost(path, monkeypatch, mishap):
    monkeypatch.setattr(spool, "MOST_WAITING", 120)
    late, kept = {"a broken promise": 1, "a straggler": 160}.get(mishap), range(400)
    with RunWriter(path) as writer:
        writer.begin(JOB)
        for first in range(0, 400, 50):
            writer.settle(JOB, min(first, late) if mishap == "a straggler" else first)
            writer.add(JOB, batch([n for n in range(first, first + 50) if n != late]))
        assert list(path.parent.glob("*/*.games"))
        writer.add(JOB, batch([late or 0]))
        if mishap == "a deep trim":
            writer.trim(JOB, 2)
            kept = range(int(batch(kept).game_numbers[1]) + 1)
        writer.fold()
    assert_file_holds(path, kept)
    assert names(path.parent) == ["run.h5"]
    open_run(path).audit()


@pytest.mark.parametrize("how", ["resume", "merge", "overwrite"])
def test_a_stopped_run_goes_on_and_leaves_no_spool(path, how):
    stopped(path)
    if how == "merge":
        merge([path], path, overwrite=True)
    else:
        write(path, range(300), **{how: True})
    assert_file_holds(path, range(300))
    assert names(path.parent) == ["run.h5"]


def test_a_cancelled_fold_leaves_the_spool_readable(path):
    with RunWriter(path) as writer:
        feed(writer, np.arange(300).reshape(-1, 50).tolist())
        calls = itertools.count()
        assert not writer.fold(cancelled=lambda: next(calls) > 2)
        assert_file_holds(path, range(300))
        assert writer.fold()
    assert_file_holds(path, range(300))


def test_damage_to_the_spool_is_named(path):
    file = stopped(path)
    data, (at, size) = (
        file.read_bytes(),
        open_run(path).jobs[0].shares[1].chunks.extents[0].tolist(),
    )
    flipped = data[: at + 99] + bytes([data[at + 99] ^ 1]) + data[at + 100 :]
    for spoilt in flipped, data[:at] + bytes(size) + data[at + size :], data[: at + 9], None:
        file.unlink() if spoilt is None else file.write_bytes(spoilt)
        with pytest.raises(InputError, match=f"{file.name} is damaged.*Delete its folder"):
            open_run(path).audit()


def test_a_lost_part_takes_its_spooled_games_along(path):
    stopped(path)
    parts(path)[0].unlink()
    write(path, resume=True, fold=False)
    held = open_run(path).jobs[0].ranges
    assert 0 < held.size < 300
    assert_file_holds(path, held.numbers())
    assert_file_holds(write(path, range(300), resume=True), range(300))


def test_a_spool_is_set_aside_with_its_parts(path):
    file = stopped(path)
    path.unlink()
    write(path, [1])
    assert list(path.parent.glob(f"run.h5.parts-*/{file.name}"))


def test_readers_outlive_the_fold(path, monkeypatch):
    with RunWriter(path) as writer:
        feed(writer, np.arange(300).reshape(-1, 50).tolist(), commits=[5])
        writer._parts.halt()
        before, real = open_run(path), reader.open_part

        def amid_a_fold(*args):
            monkeypatch.setattr(reader, "open_part", real)
            monkeypatch.setattr(writer._target, "clear", lambda: None)
            writer.fold()
            return real(*args)

        monkeypatch.setattr(reader, "open_part", amid_a_fold)
        assert_file_holds(path, range(300))
    assert_holds(before.jobs[0], range(300))


@pytest.mark.parametrize(
    ("owner", "call", "stride"), [(os, "write", 37), (os, "fsync", 2), (Path, "replace", 1)]
)
@pytest.mark.parametrize("recovers", [False, True])
def test_a_disk_that_fails_at_any_point(tmp_path, monkeypatch, owner, call, stride, recovers):
    real, failures = getattr(owner, call), 0
    for point in itertools.count(0, stride):
        path, calls = tmp_path / f"{point}.h5", itertools.count()

        def failing(*args, calls=calls, point=point):
            if (number := next(calls)) == point or (number > point and not recovers):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*args)

        with monkeypatch.context() as patch:
            patch.setattr(owner, call, failing)
            try:
                with RunWriter(path) as writer:
                    feed(writer, np.arange(200).reshape(-1, 50).tolist(), commits=[2])
                    writer.fold()
            except GpusearchError as error:
                assert "No space left" in str(error)
                failures += 1
        if path.exists():
            assert_file_holds(path, open_run(path).jobs[0].ranges.numbers())
        assert_file_holds(write(path, range(200), resume=True), range(200))
        if next(calls) <= point:
            break
    assert failures >= 3

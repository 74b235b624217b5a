"""Forked readers, and the rules for open files on Windows and NFS, emulated."""

import errno
import multiprocessing
import os
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from gpusearch.errors import GpusearchError
from gpusearch.store import atomic, compaction, lock, spool
from gpusearch.store.merging import merge
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter
from tests.store.fakes import JOB, assert_file_holds, batch, names, write
from tests.support import answer

OPENED = {}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.h5"


def read_games(numbers):
    return [OPENED["run"].game(number).placements[0] for number in numbers]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_readers_do_not_disturb_each_other(path, monkeypatch):
    games = batch(range(60_000)).games
    numbers = np.random.default_rng(1).integers(len(games), size=(4, 300))
    with open_run(write(path, range(60_000))) as run:
        monkeypatch.setitem(OPENED, "run", run)
        offsets = {fd: os.lseek(fd, 0, os.SEEK_CUR) for fd in descriptors(path)}
        with multiprocessing.get_context("fork").Pool(4) as pool:
            assert np.array_equal(pool.map(read_games, numbers), games[numbers])
        # Whether a shared offset does harm is luck, so none may have been used.
        assert offsets == {fd: os.lseek(fd, 0, os.SEEK_CUR) for fd in descriptors(path)} != {}


def descriptors(path):
    found = []
    for name in names(Path("/dev/fd")):
        with suppress(OSError):
            found += [int(name)] * os.path.samestat(os.fstat(int(name)), os.stat(path))  # noqa: PTH116
    return found


@pytest.fixture
def windows(monkeypatch):
    """An open file is neither deleted, renamed nor replaced. There is no flock or preadv."""

    def refusing(call):
        def strict(*paths):
            if any(map(descriptors, paths)):
                error = PermissionError(errno.EACCES, "The file is being used by another process")
                error.winerror = 32
                raise error
            return call(*paths)

        return strict

    monkeypatch.setattr(Path, "replace", refusing(os.replace))
    unlink = refusing(os.unlink)

    def strict_unlink(path, missing_ok=False):
        with suppress(*[FileNotFoundError] * missing_ok):
            unlink(path)

    monkeypatch.setattr(Path, "unlink", strict_unlink)
    monkeypatch.setattr(lock.WriterLock, "_lock", lambda self, file: False)
    monkeypatch.delattr(os, "preadv")
    monkeypatch.setattr(compaction, "FAN_IN", 2)


def test_on_windows_runs_end_in_one_file(windows, path, monkeypatch):
    monkeypatch.setattr(spool, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(spool, "FEWEST_CHUNKS", 1)
    with RunWriter(path) as writer:
        writer.begin(JOB)
        for first in range(0, 250, 50):
            writer.settle(JOB, first)
            writer.add(JOB, batch(range(first, first + 50)))
            writer.commit()
        assert list(path.parent.glob("*/*.games"))
        writer.fold()
    write(path, [250], [251], resume=True)
    merge([write(path, [252], resume=True, fold=False)], path, overwrite=True)
    assert_file_holds(path, range(253))
    assert names(path.parent) == ["run.h5"]


def test_on_windows_the_commands_work(windows, path):
    run = "run", "--board", "8x8", "--max-size", 3, "--backend", "cpu", "-o", path
    assert answer(*run, "--games", 2)["games"] == 2
    assert answer(*run, "--games", 3, "--resume")["games"] == 3
    assert answer(*run, "--games", 1, "--overwrite")["games"] == 1
    assert names(path.parent) == ["run.h5"]


def test_on_windows_a_fold_waits_for_a_reader_and_then_names_the_cause(windows, path, monkeypatch):
    reader = open_run(write(path, range(10)))
    with monkeypatch.context() as patch, pytest.raises(GpusearchError, match="another program"):
        patch.setattr(atomic, "IN_USE_SECONDS", 0.01)
        with RunWriter(path, resume=True) as writer:
            writer.add(JOB, batch(range(10, 20)))
            writer.commit()
            writer.add(JOB, batch(range(20, 30)))
            writer.fold()
    assert_file_holds(path, range(30))
    monkeypatch.setattr(atomic, "IN_USE_SECONDS", 30)
    threading.Timer(0.3, reader.close).start()
    assert_file_holds(write(path, resume=True), range(30))
    assert names(path.parent) == ["run.h5"]


def test_on_nfs_a_replaced_file_is_not_called_damaged(path, monkeypatch):
    real, stale = os.preadv, []

    def preadv(descriptor, *rest):
        if not os.fstat(descriptor).st_nlink or (stale and stale.pop()):
            raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))
        return real(descriptor, *rest)

    monkeypatch.setattr(os, "preadv", preadv)
    with open_run(write(path, range(10))) as run:
        write(path, [10], resume=True)
        with pytest.raises(GpusearchError, match=r"was replaced.*Open it again"):
            run.audit()
    stale += [True, False, False]  # in the middle of opening
    assert_file_holds(path, range(11))
    assert not stale

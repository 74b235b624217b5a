import errno
import fcntl
import json
import os
import socket
import subprocess
import sys

import pytest

from gpusearch.errors import GpusearchError, InputError
from gpusearch.store import lock
from gpusearch.store.parts import parts_folder
from gpusearch.store.writer import RunWriter
from tests.store.fakes import JOB, assert_file_holds, batch, write
from tests.support import ROOT, invoke


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "run.h5", range(5))


def leave_lock(path, host):
    file = parts_folder(path) / "lock"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"host": host, "process": 7, "token": "theirs", "beat": 3}))
    return file


def test_a_second_writer_is_refused_until_the_first_is_killed(path, monkeypatch):
    monkeypatch.setattr(lock.WriterLock, "_listen", None)  # one host needs no waiting
    script = "import sys; from gpusearch.store.writer import RunWriter"
    script += "; w = RunWriter(sys.argv[1], resume=True); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], cwd=ROOT, **pipes) as first:
        first.stdout.readline()
        for options in {}, {"resume": True}, {"overwrite": True}:
            with pytest.raises(InputError, match=f"Process {first.pid} on .* is writing"):
                RunWriter(path, **options)
        assert "is writing" in invoke("merge", path, "-o", path, "--overwrite", expect=2).stderr
        first.kill()
    assert (parts_folder(path) / "lock").exists()
    assert_file_holds(write(path, [5], resume=True), range(6))
    assert not parts_folder(path).exists()


@pytest.mark.parametrize("locks", ["kept to each host", "not supported"])
def test_a_live_writer_is_heard_where_the_system_does_not_lock(path, monkeypatch, locks):
    def flock(*args):
        if locks == "not supported":
            raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(lock, "SILENT_BEATS", 1000)
    monkeypatch.setattr(socket, "gethostname", lambda: "node1")
    with RunWriter(path, resume=True) as first:
        if locks == "kept to each host":
            monkeypatch.setattr(socket, "gethostname", lambda: "node2")
        with pytest.raises(InputError, match="on node1 is writing"):
            RunWriter(path, resume=True)
        first.add(JOB, batch([5]))
    assert_file_holds(path, range(6))


@pytest.mark.parametrize("long_ago", [False, True])
def test_a_dead_writer_on_another_host_is_no_obstacle(path, monkeypatch, long_ago):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.01)
    file = leave_lock(path, "elsewhere")
    if long_ago:
        os.utime(file, (0, 0))
        monkeypatch.setattr(lock.time, "sleep", None)
    assert_file_holds(write(path, [5], resume=True), range(6))


@pytest.mark.parametrize("text", ["", "{", "[1]", "\xff"])
def test_a_garbled_lock_is_no_obstacle(path, text):
    leave_lock(path, "elsewhere").write_text(text, "latin-1")
    assert_file_holds(write(path, [5], resume=True), range(6))


def test_a_writer_that_was_taken_for_dead_writes_no_more(path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 1000)
    with pytest.raises(GpusearchError, match="taken over"), RunWriter(path, resume=True) as frozen:
        theirs = leave_lock(path, "elsewhere")
        frozen.add(JOB, batch([5]))
        frozen.fold()
    assert theirs.exists()
    assert_file_holds(path, range(5))

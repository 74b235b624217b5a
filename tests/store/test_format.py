"""What format 1 promises to other programs, and to later releases."""

import hashlib
import re
import subprocess
from dataclasses import replace

import h5py
import numpy as np
import pytest

from gpusearch.errors import InputError
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from gpusearch.store.reader import open_run
from gpusearch.store.writer import RunWriter
from tests.store import fakes
from tests.store.fakes import JOB, batch, signature, write
from tests.support import ROOT, program

PAGE = (ROOT / "docs" / "run-files.md").read_text()


@pytest.mark.parametrize(
    ("variant", "board", "digest"),
    [
        ("classic", None, "0c599aed6f06"),
        ("classic", "18x7", "065b9855bfdd"),
        ("duo", None, "d62a22307df7"),
        ("junior", None, "5741348462d1"),
        ("trigon", None, "0cc96ecb95db"),
        ("trigon3", None, "e8bb0203233c"),
    ],
)
def test_placement_numbers_never_change(variant, board, digest):
    """Stored games are placement numbers, so new numbers would garble every existing file."""
    squares = ruleset(variant, board).placements.squares
    assert hashlib.sha256(squares.astype("<u2").tobytes()).hexdigest()[:12] == digest


def test_the_signature_never_changes(tmp_path):
    assert signature(write(tmp_path / "run.h5", range(100))) == "784bb0bbf327abe60ca9308dda761802"


def write_everything(path, job):
    made_up = batch(range(30), job, traces={4: np.uint8([1, 2, 1]), 6: np.uint8([9])})
    with RunWriter(path) as writer:
        writer.add(job, replace(made_up, log_weights=np.ones(len(made_up.games))))
        writer.checkpoint(job, {40: b"state"})
        writer.note(job, NAME=[1, 2])
        writer.fold()
    return path


@pytest.mark.parametrize("rules", [ruleset(), ruleset(board="24x17"), ruleset("trigon")], ids=str)
def test_the_example_in_the_docs(tmp_path, monkeypatch, rules):
    monkeypatch.chdir(tmp_path)
    write_everything("run.h5", replace(JOB, problem=pose(rules)))
    (example,), names = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), {}
    exec(example, names)
    assert len(example.splitlines()) <= 10
    assert np.array_equal(names["board"], open_run("run.h5").game(0).position().grid())
    assert names["trace"].tolist() == [1, 2, 1]


def test_the_docs_name_all_that_is_stored(tmp_path):
    with h5py.File(write_everything(tmp_path / "run.h5", JOB)) as file:
        job = file["jobs/0"]
        names = {*file, *file.attrs, *job, *job.attrs, *job["placement_squares"].attrs}
    assert [name for name in names if not re.search(f"`{name}[`/]", PAGE)] == []


def test_h5dump_reads_everything(tmp_path):
    path = write_everything(tmp_path / "run.h5", JOB)
    done = subprocess.run([program("h5dump"), path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert ", ".join(map(str, batch(range(30)).games[0, :3])) in done.stdout


def test_files_are_small(tmp_path):
    def size(name, numbers, one_in):
        with RunWriter(tmp_path / name) as writer:
            writer.add(JOB, batch(numbers, one_in=one_in))
            writer.fold()
        return (tmp_path / name).stat().st_size

    overhead = size("empty", [], 1)
    assert overhead < 16_000
    assert size("games", range(5000), 1) - overhead < 5000 * 175
    assert size("rows", range(50_000), 2**31) - overhead < 50_000 * 4
    scattered = np.unique(fakes.noise(np.arange(50_000, dtype=np.uint64)) % 10**6)
    assert size("sweep", scattered, 2**31) - overhead < len(scattered) * 8


def test_jobs_on_one_board_share_a_table(tmp_path):
    path = write(write(tmp_path / "run.h5", [1]), [1], job=fakes.job(seed=2), resume=True)
    with h5py.File(path) as file:
        assert file["jobs/0/placement_squares"] == file["jobs/1/placement_squares"]


@pytest.mark.parametrize(
    ("name", "edit", "complaint"),
    [
        ("steps", lambda steps: steps[1:], "differ in length"),
        ("games", lambda games: games[:, 1:], "wrong length"),
        ("games", lambda games: games | 2**15, "does not exist"),
    ],
)
def test_an_edited_file_is_not_misread(tmp_path, name, edit, complaint):
    with h5py.File(write(tmp_path / "run.h5", range(30)), "r+") as file:
        file["jobs/0"][name] = edit(file["jobs/0"].pop(name)[()])
    with pytest.raises(InputError, match=complaint), open_run(tmp_path / "run.h5") as run:
        list(run.jobs[0].row_blocks())
        run.game(0).position()

"""A file that has been edited is never signed afresh, and what users add to one is kept."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest

from gpusearch.errors import InputError
from gpusearch.store.writer import RunWriter
from tests.store import fakes
from tests.store.fakes import JOB, assert_file_holds, batch, parts, write
from tests.support import invoke


def reseed(job):
    record = json.loads(job.attrs["job"]) | {"seed": 99}
    job.attrs["job"] = json.dumps(record)


def copy_row(name):
    return lambda job: job[name].__setitem__(0, job[name][1])


EDITS = {
    "signature": copy_row("games"),
    "solved restarts": copy_row("game_restarts"),
    "weights": copy_row("log_weights"),
    "total": lambda job: job.attrs.modify("total_steps", 1),
    "record": reseed,
    "bound": lambda job: job.attrs.modify("most_steps", 3),
    "checkpoints": copy_row("checkpoints"),
    "notes": lambda job: job["notes/proofs"].__setitem__(0, 0),
    "rows or games": lambda job: job.attrs.create("signature", "mine"),
    "its id": lambda job: job.file.attrs.create("id", "trial 1"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.h5"


@pytest.mark.parametrize("fold", [True, False], ids=["file", "part"])
@pytest.mark.parametrize("cause", EDITS)
def test_an_edit_is_found_and_never_vouched_for(path, cause, fold):
    with RunWriter(path) as writer:
        writer.begin(JOB)
        found = batch(range(30))
        writer.add(JOB, replace(found, log_weights=found.game_numbers / 2))
        writer.checkpoint(JOB, {31: b"state"})
        writer.note(JOB, proofs=[1, 2])
        if fold:
            writer.fold()
    victim, merged = [path, *parts(path)][-1], path.with_name("merged.h5")
    with h5py.File(victim, "r+") as file:
        EDITS[cause](file["jobs/0"])
    before = victim.read_bytes()
    for words in ["inspect", path], ["verify", path], ["merge", path, "-o", merged]:
        said = " ".join(invoke(*words, expect=2).stderr.split())
        assert f"{victim} is damaged" in said and cause in said
    with pytest.raises(InputError, match=cause):
        RunWriter(path, resume=True)
    assert victim.read_bytes() == before and not merged.exists()


def test_an_edit_during_a_run_is_found_at_the_fold(path):
    with RunWriter(write(path, range(30)), resume=True) as writer:
        writer.add(JOB, batch([30]))
        with h5py.File(path, "r+") as file:
            EDITS["signature"](file["jobs/0"])
        with pytest.raises(InputError, match="damaged"):
            writer.fold()
    assert len(parts(path)) == 1


def annotate(path, remark):
    with h5py.File(path, "r+") as file:
        file.attrs["remark"], file.attrs["lab"] = remark, "Zürich"
        file["score"], file["mine/table"] = 3.5, np.eye(2)
        file["first"] = h5py.SoftLink("/jobs/0")
        file["jobs/readme"] = "text"
        file["jobs/0"].attrs["tags"] = ["a", "b"]
        file["jobs/0/liked"] = [1, 2]
        file["jobs/0/best"], file["jobs/0"].attrs["notes"] = 7, "mine"  # ours are the other way
        file["jobs/0/games"].attrs["unit"] = "placement"


@pytest.mark.parametrize("during", [False, True], ids=["before it", "during it"])
def test_additions_outlive_a_resume(path, during):
    write(path, range(10))
    if not during:
        annotate(path, "good")
    with RunWriter(path, resume=True) as writer:
        writer.add(JOB, batch(range(10, 20)))
        if during:
            annotate(path, "good")
        writer.fold()
    assert_file_holds(path, range(20))
    with h5py.File(path) as file:
        assert (file.attrs["remark"], file["score"][()]) == ("good", 3.5)
        assert (file["mine/table"][()] == np.eye(2)).all() and file["jobs/readme"][()] == b"text"
        assert list(file["first"].attrs["tags"]) == ["a", "b"]
        assert list(file["jobs/0/liked"]) == [1, 2]
        assert (file["jobs/0/best"][()], file["jobs/0"].attrs["notes"]) == (7, "mine")
        assert file["jobs/0/games"].attrs["unit"] == "placement"


def test_a_merge_keeps_the_additions_of_all_its_inputs(tmp_path, path):
    inputs = [write(tmp_path / f"{n}.h5", range(9), job=fakes.job(seed=n)) for n in (1, 2)]
    for each in inputs:
        annotate(each, each.name)
    invoke("merge", *inputs, "-o", path)
    with h5py.File(path) as file:
        assert [file.attrs[name] for name in ("remark", "remark_2")] == ["1.h5", "2.h5"]
        assert "lab_2" not in file.attrs
        assert {"score", "score_2", "jobs/1/liked"} == {
            name for name in ("score", "score_2", "jobs/1/liked", "jobs/0/liked_2") if name in file
        }

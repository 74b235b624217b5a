"""Files that released versions wrote open whole. They and their figures must never be redone."""

import hashlib
import json
import shutil

import pytest

from gpusearch.store.reader import open_run
from tests.support import DATA, answer, invoke

FOLDER = DATA / "format-1"
HELD = json.loads((FOLDER / "held.json").read_text())


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copies"))


def contents(name):
    told = answer("inspect", name)
    boards = invoke("export", name, "--format", "text").stdout
    with open_run(name) as run:
        blocks = [block for job in run.jobs for block in job.game_blocks()]
        notes = [sorted(job.notes) for job in run.jobs]
        traces = [sum(int(job.trace(n).sum()) for n in job.traced) for job in run.jobs]
    return {
        **{key: told[key] for key in ("restarts", "steps", "games", "complete", "signature")},
        "jobs": [[job[key] for key in ("kind", "family", "seed")] for job in told["jobs"]],
        "boards": hashlib.sha256(boards.encode()).hexdigest()[:16],
        "weights": [w for b in blocks if b.log_weights is not None for w in b.log_weights.tolist()],
        "notes": notes,
        "traces": traces,
    }


@pytest.mark.parametrize("name", HELD)
def test_it_opens_whole(name):
    assert contents(name) == HELD[name]
    assert answer("verify", name)["perfect"] == HELD[name]["games"]


def test_a_killed_run_resumes():
    more = HELD["killed.h5"]["restarts"] + 2
    assert answer("run", "--resume", "-o", "killed.h5", "--restarts", more)["restarts"] == more

from mypy import api

from tests.support import ROOT

SCRIPT = """
from pathlib import Path
import numpy as np
import gpusearch

problem = gpusearch.Problem(colors=2, board=(5, 5), pieces={"blue": ["1"]})
with gpusearch.sample(problem, games=np.int64(3), time="90s", output=Path("a.h5")) as run:
    move: gpusearch.Move = run[np.int64(1)].moves[0]
    gpusearch.plot("size", [run, "b.h5"]).savefig("size.png")
    gpusearch.stats([Path("a.h5"), Path("b.h5")])
    gpusearch.walk(run.boards(0, 1), games=1e3)
exact: int | None = gpusearch.count(problem, True).count
gpusearch.sampel()  # type: ignore[attr-defined]
"""


def test_a_users_script_passes_strict_checking_and_a_misspelling_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (script := tmp_path / "script.py").write_text(SCRIPT)
    report, errors, status = api.run(["--strict", str(script)])
    assert status == 0, report + errors

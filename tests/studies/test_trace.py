import numpy as np
import pytest
from matplotlib.image import imread

from gpusearch.analysis.traces import Trace
from gpusearch.engines.local.engine import REVISIONS
from gpusearch.jobs.batch import Outcome
from gpusearch.views.terminal.traces import trace_text
from tests.studies.files import GAMES, STORED_TRACES, column
from tests.support import DATA, answer, invoke


def test_the_stored_traces_are_drawn_with_a_cliff_each(mirrored):
    found = answer("trace", mirrored)["traces"]
    assert [(t["restart"], t["replayed"]) for t in found] == [
        (restart, False) for restart in range(STORED_TRACES)
    ]
    lines = invoke("trace", mirrored, env={"COLUMNS": "60"}).stdout.splitlines()
    assert max(map(len, lines)) <= 60
    (axis,) = (line for line in lines if line.lstrip().startswith("+"))
    marks = {"solved": "*", "spent": "x", "dry": "o"}
    assert axis.strip(" +").replace("-", "") == "".join(marks[t["outcome"]] for t in found)


def test_the_chart_follows_the_depths():
    climb = Trace(0, 100, 84, Outcome.SOLVED, np.linspace(0, 84, 100).astype(np.uint8), False)
    low = Trace(1, 100, 20, Outcome.SPENT, np.full(100, 20, np.uint8), False)
    lines = trace_text([climb, low], 84, 45, ascii_only=True).plain.splitlines()
    marks = np.array([list(line[5:]) for line in lines[1:-2]]) == "#"
    heights = len(marks) - marks.argmax(axis=0)
    assert (np.diff(heights[:20]) >= 0).all() and (heights[0], heights[19]) == (1, len(marks))
    assert set(heights[20:]) == {4}
    assert marks[:, 19].all() and marks[-4:, -1].all() and not marks[-1, 20:-1].any()


def test_a_replay_gives_the_trace_that_would_have_been_stored(made, mirrored):
    full = made("full.h5", "run", "--family", "D2", "--games", GAMES, "--traces", GAMES)
    asked = "--restart", STORED_TRACES, "--restarts", 4
    replayed, stored = (answer("trace", file, *asked)["traces"] for file in (mirrored, full))
    assert [trace.pop("replayed") for trace in replayed + stored] == [True] * 4 + [False] * 4
    assert replayed == stored
    assert all(len(t["depths"]) == t["steps"] and max(t["depths"]) == t["deepest"] for t in stored)


def test_a_games_restart_ends_on_a_full_board(mirrored):
    (trace,) = answer("trace", mirrored, "--game", GAMES - 1)["traces"]
    assert trace["restart"] == column(mirrored, "restart")[-1]
    assert (trace["outcome"], trace["depths"][-1]) == ("solved", 84)


def test_a_sweeps_restart_replays(swept):
    last = answer("inspect", swept)["games"] - 1
    (trace,) = answer("trace", swept, "--game", last)["traces"]
    assert trace["replayed"] and trace["depths"][-1] == 84


def test_a_picture_is_written_instead_of_the_chart(mirrored, tmp_path):
    assert invoke("trace", mirrored, "-o", tmp_path / "trace.png").stdout == ""
    assert np.ptp(imread(tmp_path / "trace.png")[..., :3], axis=2).max() > 0.3
    invoke("trace", mirrored, "--restart", 5, "-o", tmp_path / "trace.svg")
    assert "steps of restart 5" in (tmp_path / "trace.svg").read_text()


def test_another_revision_shows_what_it_stored_and_replays_nothing(mirrored, monkeypatch):
    monkeypatch.setitem(REVISIONS, "refill", 2)
    assert answer("trace", mirrored, "--restart", STORED_TRACES)["traces"], "another strategy's"
    monkeypatch.setitem(REVISIONS, "backtrack", 2)
    assert answer("trace", mirrored, "--restart", 0)["traces"]
    assert "revision" in invoke("trace", mirrored, "--restart", STORED_TRACES, expect=2).stderr


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--restart", "1e6"], "no restart 1,000,000"),
        (["--game", GAMES], f"no game {GAMES}"),
        (["--job", 1], "no job 1"),
        (["--game", 0, "--restart", 0], "leave out --restart"),
        (["-o", "trace.txt"], ".png or .svg"),
    ],
)
def test_bad_usage_is_explained(mirrored, options, reason):
    assert reason in invoke("trace", mirrored, *options, expect=2).stderr


def test_files_without_traces_are_refused(weighted):
    assert "no traces" in invoke("trace", weighted, expect=2).stderr
    assert "not a" in invoke("trace", DATA / "perfect_boards.txt", expect=2).stderr

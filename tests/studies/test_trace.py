import numpy as np
import pytest
from matplotlib.image import imread

import gpusearch
from gpusearch.analysis.traces import Trace
from gpusearch.engines.local.engine import REVISIONS
from gpusearch.jobs.batch import Outcome
from gpusearch.views.terminal.traces import trace_text
from tests.studies.files import GAMES, STORED_TRACES, column
from tests.support import DATA, answer, invoke


def test_the_stored_traces_are_drawn_with_an_ending_each(mirrored):
    found = answer("trace", mirrored)["traces"]
    assert [(t["restart"], t["replayed"]) for t in found] == [
        (restart, False) for restart in range(STORED_TRACES)
    ]
    lines = invoke("trace", mirrored, env={"COLUMNS": "60"}).stdout.splitlines()
    assert max(map(len, lines)) <= 60
    (axis,) = (line for line in lines if line.lstrip().startswith("+"))
    marks = {"solved": "*", "spent": "x", "dry": "o"}
    assert axis.strip(" +").replace("-", "").replace(" ", "") == "".join(
        marks[t["outcome"]] for t in found
    )


def chart(traces, **options):
    """Each line's label, and its marks."""
    lines = trace_text(traces, 84, 45, **options).plain.splitlines()
    labels, marks = zip(*(line.split(" |", 1) for line in lines if line[2:4] == " |"), strict=True)
    return np.array(labels, int), np.array([list(line) for line in marks])


def test_the_chart_follows_the_depths():
    climb = Trace(0, 100, 84, Outcome.SOLVED, np.linspace(0, 84, 100).astype(np.uint8), False)
    low = Trace(1, 100, 20, Outcome.SPENT, np.full(100, 20, np.uint8), False)
    labels, marks = chart([climb, low], ascii_only=True)
    tops = labels[(marks != " ").argmax(axis=0)]
    assert (np.diff(tops[:19]) >= 0).all() and (tops[0], tops[18]) == (0, 84)
    assert set(marks[:, 19]) == {" "}, "a gap between restarts"
    assert set(tops[20:-1]) == {18} and (marks[:, 20:-1] == "-").sum(axis=0).all()
    assert "".join(marks.ravel()).isascii()


def test_a_search_that_goes_up_and_down_is_no_solid_block():
    depths = np.tile(np.r_[30:73, 72:29:-1], 500).astype(np.uint8)
    labels, marks = chart([Trace(0, len(depths), 72, Outcome.SPENT, depths, False)])
    drawn = {int(label): set(line[:-1]) for label, line in zip(labels, marks, strict=True)}
    assert (drawn.pop(72), drawn.pop(30)) == ({"─"}, {"·"})
    assert all(line == {" "} for line in drawn.values())


def test_only_a_full_board_reaches_the_top_line():
    depths = np.r_[0:84].astype(np.uint8)
    _, marks = chart([Trace(0, 84, 83, Outcome.SPENT, depths, False)])
    assert set(marks[0]) == {" "} != set(marks[1])


def test_a_pictures_legend_names_the_endings_that_it_shows(mirrored, fruitless):
    for file, ending in (mirrored, "a game"), (fruitless, "budget spent"):
        legend = gpusearch.plot("trace", file, restart=0).axes[0].get_legend()
        assert [text.get_text() for text in legend.texts] == ["all 84 pieces", ending]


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
    monkeypatch.setitem(REVISIONS, "refill", REVISIONS["refill"] + 1)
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

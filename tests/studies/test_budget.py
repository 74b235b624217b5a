import shutil

import numpy as np
import pytest

import gpusearch
from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.jobs.batch import ROW, Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.store.writer import RunWriter
from gpusearch.tasks.find import Find
from tests.studies.files import HOSTILE, HOSTILE_SHOWN
from tests.support import DATA, answer, invoke

SEARCH = {"strategy": "backtrack", "tries": 5, "threads": 1, "backend": "cpu", "traces": 0}
FIGURES = "restarts", "games", "best_budget", "steps_per_game", "luby_steps_per_game"


def run(seed=1, **options):
    return gpusearch.run(seed=seed, **SEARCH | options)


def figures(*files):
    found = gpusearch.budget(*files)
    return [found[key] for key in FIGURES]


@pytest.fixture(scope="module")
def long():
    with run(budget=1000, restarts=2000) as made:
        yield made


def written(path, rows, unfinished=(), budget=1000):
    """A run from restart 0 with these numbers, steps and outcomes, and some saved in flight."""
    problem, settings = gpusearch.Problem()._problem, Settings(tries=10_000, budget=budget)
    job = Job.new(Find(("holes <= 1",)), problem, settings, 1)
    table, states = np.zeros(len(rows), ROW), {}
    table[["number", "steps", "outcome"]] = rows
    for number, steps in unfinished:
        states |= saved_after(job, number, steps)
    with RunWriter(path) as writer:
        writer.session.update(job=job.key, first_restart=0)
        writer.begin(job)
        values = {"holes": np.where(table["outcome"] == Outcome.DROPPED, 30, 0)}
        writer.add(job, Batch(table, np.zeros((0, 84), np.uint16), values=values))
        writer.checkpoint(job, states)
        writer.fold()
    return path


def saved_after(job, number, steps):
    worker = job.engine.worker(job, CpuProcessor(), allowance=steps + 1)  # one to claim it
    worker.give(np.array([number]))
    assert worker.advance().work == steps
    return worker.checkpoint()


def test_fresh_runs_cost_what_was_predicted(long):
    found = answer("budget", long.path)
    assert found == gpusearch.budget(long.path)
    assert found["best_budget_low"] < found["best_budget"] < found["best_budget_high"] < 1000
    assert not found["at_edge"] and found["steps_per_game"] < found["luby_steps_per_game"]
    with run(seed=2, budget=found["best_budget"], games=2000) as fresh:
        cost = fresh.summary["steps"] / len(fresh)
    assert found["steps_per_game_low"] < cost < found["steps_per_game_high"]
    assert cost < 0.5 * long.summary["steps"] / len(long)


@pytest.mark.parametrize("search", [{"tries": 5}, {"strategy": "refill", "tries": None}])
def test_a_budget_only_cuts_a_restart_short(search):
    """Every prediction rests on this."""
    with run(budget=2000, restarts=60, **search) as whole:
        steps, outcomes = whole.rows()["steps"], whole.rows()["outcome"]
    with run(budget=(budget := int(np.median(steps)) // 2), restarts=60, **search) as short:
        assert np.array_equal(short.rows()["steps"], np.minimum(steps, budget))
        assert np.array_equal(short.rows()["outcome"] == 1, (outcomes == 1) & (steps <= budget))
        assert len(short)


def test_a_restart_counts_once_whatever_files_hold_it(long, tmp_path):
    copy = shutil.copy(long.path, tmp_path / "copy.h5")
    with run(budget=50, restarts=500, where="holes<=20") as short:
        assert figures(short, long, copy) == figures(long)
    with run(budget=50, first_restart=1900, restarts=300) as later, run(2, restarts=7) as other:
        (group,) = gpusearch.budget([later, long], other)["groups"]
        assert (group["restarts"], group["budgets"]) == (2207, [50, 1000, 2000])
        with gpusearch.merge(later, long, other, output=tmp_path / "all.h5") as merged:
            assert figures(merged) == [group[key] for key in FIGURES]


def test_games_that_a_filter_drops_are_solved(long):
    with run(budget=1000, restarts=2000, where="holes<=12") as few:
        assert len(few) < len(long) and figures(few) == figures(long)


def test_different_problems_and_knobs_are_kept_apart(long, mirrored):
    with run(tries=3, restarts=20) as other:
        done = invoke("budget", long.path, other.path)
        found = answer("budget", long.path, other.path, mirrored)
    assert found["best_budget"] is None and "3 groups" in found["warning"]
    assert [group["search"].split(", ")[-1] for group in found["groups"]] == [
        "--tries 5",
        "--tries 3",
        "snug placements",
    ]
    assert [found["groups"][0][key] for key in FIGURES] == figures(long)
    assert done.stdout.count("by Luby's schedule") == 2 and "2 groups" in done.stderr


def test_a_best_budget_at_the_edge_is_called_so():
    with run(budget=22, restarts=2000) as short:
        found, text = gpusearch.budget(short), invoke("budget", short.path).stdout
    assert (found["best_budget"], found["at_edge"]) == (22, True) and found["luby_capped"] > 0.9
    assert "or more" in text and "larger --budget" in found["notes"][0] and "capped at 22" in text


def test_without_games_there_is_only_a_bound(fruitless):
    found = answer("budget", fruitless)
    assert [found[key] for key in FIGURES] == [4, 0, None, None, None]
    assert 0 < found["steps_per_game_low"] < 20
    assert "No restart found a game" in invoke("budget", fruitless).stdout


def test_unfinished_restarts_are_cut_off_where_they_were_saved(tmp_path):
    rows = [(0, 10, Outcome.DROPPED), (2, 10, Outcome.DROPPED), (3, 30, Outcome.DROPPED)]
    stopped = written(tmp_path / "stopped.h5", rows, unfinished=[(1, 20)])
    (group,) = gpusearch.budget(stopped)["groups"]
    assert (group["restarts"], group["cut_off"]) == (4, 1) and "Unfinished" in group["notes"][-1]
    assert group["curve"]["steps_per_game"][-1] == pytest.approx(20)
    # Of two records of restart 1, the longer counts.
    for budget, steps, last in (15, 15, 20), (25, 25, 25):
        rows = [(0, 10, Outcome.DROPPED), (1, steps, Outcome.SPENT)]
        other = written(tmp_path / f"{budget}.h5", rows, budget=budget)
        curve = gpusearch.budget(other, stopped)["groups"][0]["curve"]
        assert curve["watched"][0] == 4 and curve["watched"][last - 1 : last + 1] == [2, 1]


def test_restarts_after_a_gap_are_left_out_unless_they_hold_the_only_games(tmp_path):
    quick = [(number, 10, Outcome.DROPPED) for number in (2, 5, 6)]
    found = gpusearch.budget(written(tmp_path / "a.h5", [(0, 90, Outcome.DROPPED), *quick]))
    assert (found["restarts"], found["steps_per_game"]) == (1, 90)
    assert "Left out: 3 restarts" in found["notes"][-1]
    for name, rows in ("b.h5", quick), ("c.h5", [(0, 9, Outcome.DRY), *quick]):
        found = gpusearch.budget(written(tmp_path / name, rows))
        assert found["games"] == 3 and "too hopeful" in found["notes"][-1]


def test_a_race_on_one_thread_keeps_all_its_games():
    with run(games=30, race=True) as raced:
        found, steps = gpusearch.budget(raced), raced.summary["steps"]
    assert found["games"] == 30
    assert found["groups"][0]["curve"]["steps_per_game"][-1] == pytest.approx(steps / 30, rel=0.1)


def test_a_packings_checkpoint_tells_its_steps():
    job = Job.new(Find(), gpusearch.Problem(rules="pentominoes-3x20")._problem, Settings(), 1)
    worker = job.engine.worker(job, CpuProcessor(), allowance=5)
    worker.give(np.array([0]))
    work = worker.advance().work
    assert job.engine.steps_so_far(job, worker.checkpoint()[0]) == work > 0


def test_other_commands_restarts_are_refused_or_left_out(long, swept, weighted):
    assert "`gpusearch sample`" in invoke("budget", weighted, expect=2).stderr
    assert "swept.h5 has those of `gpusearch sweep`" in invoke("budget", swept, long.path).stderr
    assert figures(swept, long) == figures(long)


def test_what_is_no_run_is_refused(long, tmp_path):
    assert "not a" in invoke("budget", DATA / "perfect_boards.txt", expect=2).stderr
    assert "no file" in invoke("budget", tmp_path / "gone.h5", expect=2).stderr
    for files in (), (long[:2],):
        with pytest.raises(gpusearch.InputError, match="Give runs"):
            gpusearch.budget(*files)


def test_a_files_name_stays_text(fruitless, tmp_path):
    assert HOSTILE_SHOWN in invoke("budget", shutil.copy(fruitless, tmp_path / HOSTILE)).stdout


@pytest.mark.parametrize("kind", ["budget", "survival"])
def test_the_plots_give_their_figures(kind, mirrored, tmp_path):
    found = answer("plot", kind, mirrored, "-o", tmp_path / "plot.svg")
    assert found.pop("file") and found.pop("panels") and found == gpusearch.budget(mirrored)


def test_the_survival_plot_shows_the_restarts_without_a_game(long):
    steps, shares = gpusearch.plot("survival", long).axes[0].lines[0].get_data()
    rows = long.rows()
    solved = (rows["outcome"] == Outcome.SOLVED) & (rows["steps"] <= steps[:, None])
    np.testing.assert_allclose(shares, 1 - solved.mean(axis=1))


def test_without_games_the_plot_is_scaled_to_the_bound_on_the_yield(fruitless):
    bound = 1e6 / gpusearch.budget(fruitless)["steps_per_game_low"]
    _, yields = (axes for axes in gpusearch.plot("budget", fruitless).axes if axes.get_title())
    assert bound < yields.get_ylim()[1] < 10 * bound

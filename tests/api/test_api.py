import gc
import re
import subprocess
import sys
import threading
from itertools import islice

import numpy as np
import pytest

import gpusearch
from gpusearch import InputError, Problem, find_games, open_run, run
from gpusearch.api.finding import solve
from tests.support import ROOT, answer

CPU = {"backend": "cpu"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_importing_is_light():
    code = "import sys, gpusearch; print({'numpy', 'numba', 'h5py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    assert all(getattr(gpusearch, name) for name in dir(gpusearch))
    assert dir(gpusearch) == sorted(gpusearch.__all__)


def test_a_run_equals_the_command_line():
    told = answer("run", "--backend", "cpu", "--family", "D2", "--restarts", 3000, "--seed", 1)
    with run(Problem(family="d2"), restarts=3e3, seed=1, **CPU) as result:
        for key in ("restarts", "games", "steps", "signature", "complete"):
            assert getattr(result, key) == told[key]
        with open_run(told["file"]) as opened:
            assert list(opened) == list(result) and opened.distinct == len(set(map(str, result)))


def test_a_game_tells_all_about_itself():
    with run(Problem(monomino_last=True, opener="L5"), games=2, seed=9, **CPU) as result:
        game = result[-1]
        assert result[:5] == list(result) and game.restart == result.restarts - 1
        with pytest.raises(IndexError):
            result[2]
    assert (game.scores, game.seed, game.walked) == ((20,) * 4, 9, False)
    assert [move.colour for move in game.moves] == [0, 1, 2, 3] * 21
    assert (game.moves[0].piece, game.moves[-1].piece) == ("L5", "1")
    assert all(game.board[square] == move.colour for move in game.moves for square in move.squares)
    assert np.count_nonzero(game.board < 0) == str(game).count(".") == 44
    assert (game.measures["symmetry"], game.measures["origin"]) == ("C4", "cold")
    assert game._repr_svg_().startswith("<svg")


def test_find_games_yields_what_run_would_store(tmp_path):
    options = {"games": 30, "seed": 2, "threads": 3, **CPU}
    with run(Problem(family="C2"), **options) as stored:
        assert list(find_games(Problem(family="C2"), **options)) == list(stored)
    with run(restarts=2000, seed=2, **CPU) as stored:
        arrived = sorted(find_games(restarts=2000, seed=2, **CPU), key=lambda game: game.restart)
        assert arrived == list(stored) != []
    assert not list(tmp_path.iterdir())


def test_leaving_the_loop_ends_an_endless_search():
    before = set(threading.enumerate())
    assert len(list(islice(find_games(**CPU), 3))) == 3
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_a_temporary_file_goes_with_its_run():
    result = run(restarts=10, **CPU)
    assert result.path.exists()
    result.close()
    assert not result.path.parent.exists()
    with pytest.raises(InputError, match="closed"):
        list(result)


def test_a_file_is_verified_traced_exported_and_resumed(tmp_path):
    run(games=3, traces=0, seed=1, output="run.h5", **CPU).close()
    with pytest.raises(InputError, match="exists"):
        run(games=3, output="run.h5", **CPU)
    with pytest.raises(InputError, match="contradicts"):
        run(Problem(family="C1"), output="run.h5", resume=True, **CPU)
    with run(games=5, output=tmp_path / "run.h5", resume=True, **CPU) as result:
        result.verify()
        assert result.trace(result[0].restart)[-1] == 84
        with run(restarts=1, seed=1, **CPU) as traced:
            assert np.array_equal(traced.trace(0), result.trace(0))
        (text,) = result.export("games.txt")
        assert text.read_text().strip().split("\n\n") == list(map(str, result))
        assert len(result.export("boards/", "SVG", limit=2)) == 2
        with pytest.raises(InputError, match="exists"):
            result.export("games.txt")
    with pytest.raises(InputError):
        open_run(text)


def test_problems_take_friendly_keywords_and_files(tmp_path):
    assert Problem(board=(18, 20), without=["x", "I5"]) == Problem(board="18x20", without="I5,X")
    assert Problem(board=(18, 20)).family == "D2"
    start, hole = tmp_path / "start.txt", tmp_path / "hole.txt"
    start.write_text("B....\n.....\n.....\n.....\n.....\n")
    hole.write_text(".....\n..#..\n.....\n.....\n.....\n")
    (game,) = find_games(Problem(start=start, hole=hole, colours=1, pieces=["I4"]), games=1, **CPU)
    assert game.board[1:, 1].tolist() == [0] * 4
    impossible = Problem(start=start, colours=1, pieces={"blue": "X,I5,W"})
    assert list(find_games(impossible, **CPU)) == []
    with run(impossible, **CPU) as result:
        assert result.impossible
    assert solve(impossible._problem).impossible


@pytest.mark.parametrize(
    "bad", [{"restarts": 1.5}, {"games": -1}, {"time": "soon"}, {"seed": 2**64}, {"budget": 0}]
)
def test_bad_values_are_refused_at_the_call(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        find_games(**bad)


@pytest.mark.parametrize(
    "bad", [{"devices": []}, {"devices": [-1]}, {"threads": 5000}, {"time": True}, {"budget": True}]
)
def test_values_of_the_wrong_sort_are_refused_at_the_call(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        find_games(**bad)


def test_a_lone_number_names_a_gpu_or_a_piece():
    with pytest.raises(InputError, match="--devices chooses GPUs"):
        run(restarts=1, devices=0, backend="cpu")
    assert Problem(opener=1, without=2) == Problem(opener="1", without="2")


@pytest.mark.parametrize("bad", [{"board": 20}, {"family": 4}, {"variant": 3}, {"pieces": 5}])
def test_a_number_for_a_name_is_bad_input(bad):
    with pytest.raises(InputError, match=str(*bad.values())):
        Problem(**bad)


def test_a_misplaced_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="Problem"):
        run(Problem(), family="C1")


def test_solve_reports_progress_and_can_be_cancelled():
    assert len(solve(Problem(family="C1")._problem).game.moves) == 84
    seen = []
    hard = Problem(family="C1", board="21x17")._problem
    result = solve(hard, progress=seen.append, cancelled=lambda: any(s.best for s in seen))
    assert result.game is None and not result.impossible and result.best.moves


def test_the_documented_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    names = {}
    exec("".join(examples), names)
    assert names["game"].scores == (20,) * 4

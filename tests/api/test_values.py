"""A value of the wrong type is refused by name, and leaves no file."""

import tempfile
from functools import partial

import numpy as np
import pytest

import gpusearch
from gpusearch import Game, InputError, Problem
from gpusearch.api.problem import PROBLEM_KEYWORDS
from tests.support import DATA

RUN = DATA / "format-1" / "walk.h5"
WRONG = [object(), [object()], 1j, int, 10**5000, np.array(1.5), np.ones(3) / 2, {1.5: None}]
SEARCH = (
    "problem restarts games time race seed first_restart backend threads devices scheduler "
    "strategy budget balance_openers family"
)
FILES = "output resume overwrite traces progress"
KEYWORDS = {
    "Problem": " ".join(PROBLEM_KEYWORDS),
    "run": f"{SEARCH} {FILES}",
    "find_games": SEARCH,
    "count": "exact games race output",
    "exact": "restarts budget backend output resume overwrite progress",
    "sample": "games keep_all race",
    "sweep": "openers attempts restarts",
    "walk": "source game minimise_symmetry minimize_symmetry family hole",
    "merge": "output overwrite progress",
    "read": "source game limit where sort unlike progress variant colors",
    "export": "source output format overwrite where",
    "verify": "progress family start",
    "stats": "where equal_openers maps progress",
    "plot": "ax output",
    "trace": "restart game restarts job",
    "report": "output overwrite",
    "open_run": "path",
    "boards": "start stop",
    "legal_moves": "colour color",
    "save": "path overwrite",
}


@pytest.fixture
def functions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with gpusearch.open_run(RUN) as run:
        yield {
            "exact": partial(gpusearch.count, exact=True),
            **{n: partial(getattr(gpusearch, n), source=run) for n in ("walk", "read", "export")},
            **{
                n: partial(getattr(gpusearch, n), run)
                for n in ("merge", "verify", "stats", "report")
            },
            "plot": partial(gpusearch.plot, "size", run),
            "trace": partial(gpusearch.plot, "trace", run),
            "boards": run.boards,
            "legal_moves": run[0].legal_moves,
            "save": partial(run[0].save, path="game.txt"),
        }


@pytest.mark.parametrize("name", KEYWORDS)
def test_a_wrong_type_is_refused_by_its_keyword(name, functions, tmp_path):
    function = functions.get(name) or getattr(gpusearch, name)
    for keyword in KEYWORDS[name].split():
        named = keyword.replace("_", "[-_]").replace("color", "colou?r")
        for value in WRONG:
            with pytest.raises(InputError, match=named):
                function(**{keyword: value})
    assert not list(tmp_path.iterdir())


def test_text_is_not_true():
    with pytest.raises(InputError, match="balance_openers is True or False"):
        gpusearch.find_games(balance_openers="no")


def test_a_board_is_read_and_not_constructed():
    with pytest.raises(InputError, match=r"gpusearch\.read"):
        Game(np.full((20, 20), -1))


def test_numpy_values_stand_for_plain_ones():
    given = Problem(board=np.array([18.0, 20.0]), colors=np.int8(2), without=np.array(["X", "I5"]))
    assert given == Problem(board="18x20", colours=2, without="X,I5")

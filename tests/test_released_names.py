"""A program written against a release keeps working, so names may come but never go."""

import pytest

import gpusearch
from tests.support import DATA
from tests.surface import surface

# The first release took these through **options, where no signature shows them.
KEYWORDS = {
    **{"restarts": 2, "games": 1, "time": 60.0, "seed": 1, "first_restart": 3},
    **{"backend": "cpu", "threads": 1, "devices": None, "scheduler": None},
    **{"strategy": "backtrack", "budget": 1000, "balance_openers": True},
}


def test_every_released_name_is_still_there():
    released = set((DATA / "released.txt").read_text().splitlines())
    assert len(released) > 500
    assert released - surface() == set()


@pytest.mark.parametrize("function", ["run", "find_games"])
def test_the_released_keywords_are_still_taken(function):
    games = list(getattr(gpusearch, function)(gpusearch.Problem(), **KEYWORDS))
    assert [(game.seed, game.restart) for game in games] == [(1, 4)]  # 3 finds none

"""A few of the kills that bench/kills.py makes hundreds of."""

import random

from bench.kills import kill_rounds


def test_a_run_that_is_killed_while_searching_and_folding_ends_the_same(tmp_path):
    landed = kill_rounds(tmp_path, ["--games", "1000"], rounds=1, dice=random.Random(1))
    assert landed.total() == 3
    assert not list(tmp_path.iterdir())

"""Each flat variant, from a search to every way of looking at its games."""

import pytest

from tests.support import ROOT, answer, invoke

TURNS = {"duo": "C2", "junior": "C2", "trigon": "C2", "trigon3": "C3"}
SQUARES = {"duo": [89] * 2, "junior": [88] * 2, "trigon": [110] * 4, "trigon3": [110] * 3}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("variant", TURNS)
def test_games_are_found_and_read_back(variant, turned, tmp_path):
    run, text, record = (tmp_path / f"games.{suffix}" for suffix in ("h5", "txt", "blksgf"))
    options = ["--variant", variant, "--games", 2, "--seed", 1, "--threads", 1, "-o", run]
    found = answer("run", *options, *([] if turned else ["--family", "C1"]))
    assert found["family"] == (TURNS[variant] if turned else "C1")
    invoke("export", run, "-o", text)
    invoke("export", run, "--game", 0, "-o", record)
    assert answer("verify", run, text, record, "--family", found["family"])["perfect"] == 5
    for file in (text, record):
        assert f"({variant}," in invoke("moves", file).stdout
        assert answer("score", file)["squares"] == SQUARES[variant]


@pytest.mark.parametrize("variant", [*TURNS, "3d"])
def test_the_board_in_the_docs_is_perfect(variant):
    board = ROOT / "docs" / "boards" / f"variant-{variant}.txt"
    assert f"1 perfect, 0 refused ({variant}," in invoke("verify", board).stdout

"""The plain rules against what Pentobi answered along ten games."""

import json

import numpy as np
import pytest

from gpusearch.rules.legality import faults, legal_moves, to_play
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.score import score
from tests.support import DATA

RECORDED = json.loads((DATA / "legal_moves.json").read_text())["variants"]


def squares(rules, names):
    return tuple(sorted(map(rules.board.square, names.split(","))))


@pytest.mark.parametrize("variant", RECORDED)
def test_board_pieces_and_placements(variant):
    rules, recorded = ruleset(variant), RECORDED[variant]
    assert len(rules.board.squares) == recorded["board_cells"]
    assert len(rules.placements) == recorded["total_placements"]
    assert len(legal_moves(Position(rules), 0)) == recorded["first_moves"]
    counts = dict(zip(rules.sizes, np.bincount(rules.placements.piece), strict=True))
    assert counts == {name: piece["placements"] for name, piece in recorded["pieces"].items()}
    for name, piece in recorded["pieces"].items():
        assert rules.piece_on(squares(rules, piece["example"])) == name


@pytest.mark.parametrize("variant", RECORDED)
def test_legal_moves_along_games(variant):
    rules, recorded = ruleset(variant), RECORDED[variant]
    for game in recorded["games"]:
        position = Position(rules)
        for name, count, played in game["turns"]:
            colour = recorded["colours"].index(name)
            moves = legal_moves(position, colour)
            assert len(moves) == count
            if played:
                assert Move(colour, squares(rules, played)) in moves
                position = position.after(Move(colour, squares(rules, played)))
        assert list(faults(position)) == []
        assert to_play(position) is None
        placed = [score(position, colour).squares for colour in range(rules.colours)]
        points = game["points"]
        assert placed == (list(points.values()) if isinstance(points, dict) else points)

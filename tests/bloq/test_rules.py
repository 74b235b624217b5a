import json
import random

import pytest

from gpusearch.bloq.bitboard import perft, play
from gpusearch.bloq.game import (
    after_moves,
    move_name,
    moves_of,
    parse_move,
    parse_position,
    position_text,
    start,
)
from gpusearch.errors import InputError
from tests.bloq.plain import Game
from tests.support import DATA


def test_perft_matches_the_published_counts():
    counts = json.loads((DATA / "exact.json").read_text())["bloq_perft"]
    assert [perft(start(7, 5), depth) for depth in range(len(counts) + 1)] == [1, *counts]


def test_deep_perft_matches_the_plain_rules():
    def count(game, depth):
        return sum(count(then, depth - 1) for then in game.moves().values()) if depth else 1

    assert perft(start(3, 1), 7) == count(Game.new(3, 1), 7)


@pytest.mark.parametrize("side", range(2, 8))
def test_random_games_follow_the_plain_rules(side):
    chance = random.Random(side)
    for _ in range(120 // side):
        game, position = Game.new(side, 5), start(side, 5)
        for _ in range(24):
            assert position_text(position) == game.text()
            assert parse_position(game.text()) == position
            moves = game.moves()
            assert sorted(move_name(position, move) for move in moves_of(position)) == list(moves)
            if not moves:
                break
            slides = [name for name in moves if "-" in name]
            name = chance.choice(slides if slides and chance.random() < 0.4 else list(moves))
            game, position = moves[name], play(position, parse_move(position, name))


@pytest.mark.parametrize("text", ["a1-a7", "A1A7", "up", " U "])
def test_ways_to_write_a_slide(text):
    assert move_name(start(7, 5), parse_move(start(7, 5), text)) == "a1-a7"


def test_a_bare_square_is_taken_when_it_can_mean_one_thing():
    assert move_name(start(7, 5), parse_move(start(7, 5), "c3")) == "@c3"
    assert move_name(start(7, 0), parse_move(start(7, 0), "a7")) == "a1-a7"


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("a4", "could mean two moves"),
        ("down", "can go a1-a4, a1-d1"),
        ("a1-a3", "not a legal slide"),
        ("@e1", "no square e1"),
        ("@a0", "no square a0"),
        ("@b2 @b2", "Move 2: .* taken"),
        ("@c4 @d3", "keep a path"),
        ("up @c3 @d3 @c4", "keep a path"),
        ("@b2 @b3 @c2 @c3 @a2", "White has none left"),
        ("right down left left right down up", "game is over"),
        ("castle", "not a move"),
    ],
)
def test_a_refused_move_is_explained(moves, reason):
    with pytest.raises(InputError, match=reason):
        after_moves(start(4, 2), moves)


def test_a_bloq_may_not_shut_the_rival_in():
    with pytest.raises(InputError, match="Black's pawn must be able to slide"):
        after_moves(parse_position("BW../..../..../.... white 1 1"), "@a3")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("..B/.../W..", "who moves"),
        ("..B/../W.. w 1 1", "square"),
        ("..B/.../W.. w 6 1", "at most 5"),
        ("..B/.W./W.. w 1 1", "one W and one B"),
        ("..B/###/W.. w 1 1", "path"),
        ("..W/.B./... w 1 1", "already won"),
        (".../B../W#. w 1 1", "cannot slide"),
    ],
)
def test_an_impossible_position_is_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_position(text)

"""Each rule, broken on its own, and agreement with the independent referee."""

import random
from dataclasses import replace

import pytest

from gpusearch.formats.text import to_text
from gpusearch.rules.legality import faults, in_turn_order, legal_moves, to_play
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.verdict import Standing, judge
from tests import referee
from tests.formats.samples import BOARDS, FLAT_VARIANTS, move, perfect, played, random_game, read
from tests.support import is_perfect

ROUND = (0, "a20"), (1, "t20"), (2, "t1"), (3, "a1")


@pytest.mark.parametrize(
    ("moves", "rule", "squares"),
    [
        ([(0, "b20")], "start", "b20"),
        ([(0, "t20")], "start", "t20"),
        ([(0, "a20,b19")], "shape", "b19,a20"),
        ([(0, "a20,b20,c20,d20,e20,f20")], "shape", "a20,b20,c20,d20,e20,f20"),
        ([(1, "t20")], "turn", "t20"),
        ([*ROUND[:2], (3, "a1")], "turn", "a1"),
        ([*ROUND, (0, "b19")], "repeat", "b19"),
        ([*ROUND, (0, "c18,d18")], "corner", "c18,d18"),
        ([*ROUND, (0, "b19,b20")], "edge", "a20,b20"),
    ],
)
def test_each_rule(moves, rule, squares):
    position = played(*moves)
    (fault,) = faults(position)
    assert (fault.rule, fault.move) == (rule, position.moves[-1])
    assert position.rules.board.names(fault.squares) == squares


def test_colours_may_touch_but_not_overlap():
    options = {"board": "4x2", "colours": 2}
    assert list(faults(played((0, "a2,b2,c2"), (1, "d1,c1"), **options))) == []
    (fault,) = faults(played((0, "a2,b2,c2"), (1, "d1,d2,c2"), **options))
    assert (fault.rule, fault.squares) == ("overlap", (2,))


def test_a_piece_that_was_left_out_is_refused():
    (fault,) = faults(played((0, "a20,b20"), without="2"))
    assert "not among the pieces" in fault.message


def test_junior_has_two_of_each():
    singles = [(0, name) for name in ("e10", "f9", "g8")]
    assert list(faults(played(*singles[:2], variant="junior"), turns=False)) == []
    assert [f.rule for f in faults(played(*singles, variant="junior"), turns=False)] == ["repeat"]


def test_a_blocked_colour_passes():
    position = played((0, "a3"), (1, "e1,d1,c1,b1,b2"), board="5x3", colours=2)
    assert (legal_moves(position, 0), to_play(position)) == ([], 1)
    assert list(faults(position.after(move(position.rules, 1, "a3")))) != []
    assert list(faults(position.after(move(position.rules, 1, "c3")))) == []


def test_pieces_that_touch_only_each_other_are_not_joined():
    position = played((0, "a20"), (0, "j10,k10"), (0, "l11,m11,n11"), setup=3)
    assert [fault.rule for fault in faults(position)] == ["corner", "corner"]


@pytest.mark.parametrize("variant", FLAT_VARIANTS)
def test_legal_moves_are_those_without_a_fault(variant):
    game, dice = random_game(variant), random.Random(1)
    position, table = replace(game, moves=game.moves[:9], setup=9), game.rules.placements
    legal = set(legal_moves(position, 0))
    others = [Move(0, table.squares_of(n)) for n in dice.sample(range(len(table)), 300)]
    for candidate in others + dice.sample(sorted(legal), 30):
        assert (candidate in legal) == (next(faults(position.after(candidate)), None) is None)


@pytest.mark.parametrize("family", BOARDS)
def test_a_perfect_board_has_a_legal_order(family):
    game = in_turn_order(perfect(family))
    assert (game.setup, set(game.moves)) == (0, set(perfect(family).moves))
    assert is_perfect(game)
    assert not is_perfect(replace(game, moves=game.moves[:-1]))
    assert not is_perfect(replace(game, moves=game.moves[::-1]))
    assert not is_perfect(Position(ruleset()))


def test_agreement_with_the_referee():
    """Move a small piece of a perfect game to any empty squares, or repaint a square."""
    dice, game, verdicts = random.Random(0), perfect(), []
    table = game.rules.placements
    for lifted in (m for m in game.moves if len(m.squares) <= 2):
        rest = replace(game, moves=tuple(m for m in game.moves if m != lifted))
        free = rest.empty()
        small = (table.squares_of(n) for n in range(len(table)) if table.size[n] <= 2)
        spots = [s for s in small if len(s) == len(lifted.squares) and free.issuperset(s)]
        boards = [to_text(rest.after(Move(lifted.colour, spot))) for spot in spots]
        boards += [to_text(game.after(Move(dice.randrange(4), (dice.randrange(400),))))]
        for board in boards:
            verdicts.append(judge(read(board)).standing == Standing.PERFECT)
            assert verdicts[-1] == (referee.fault(board.split()) is None), board
    assert verdicts.count(True) > 10 and verdicts.count(False) > 100

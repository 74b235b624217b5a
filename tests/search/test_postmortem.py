"""Which move spoiled a game: against plain search, and as a user asks it."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

import gpusearch
from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.engines.exhaustive.exact import ExactCount, count_exact
from gpusearch.formats.entry import Entry
from gpusearch.hindsight import attempts
from gpusearch.hindsight.endings import problem_after, still_playable
from gpusearch.hindsight.gap import Gap
from gpusearch.hindsight.reasons import plain_reason, searched_reason
from gpusearch.rules.legality import faults, in_turn_order, legal_moves
from gpusearch.rules.position import Move, Position
from gpusearch.rules.room import too_little_within_reach
from gpusearch.rules.ruleset import ruleset
from gpusearch.runtime.status import Watcher
from tests import referee
from tests.support import DATA, ROOT, answer, invoke, is_perfect, played_out, read_position, shared

BOARDS = ROOT / "docs" / "boards"
GAMES = DATA / "games"  # these stay the same when a revision remakes the docs
CPU = {"backend": "cpu", "threads": 2, "seed": 1, "time": "10m"}
TOY = ruleset(board="5x5", colours=2, max_size=3)


def after(position, moves):
    return Position(position.rules, position.moves[:moves])


def examined(position, **options):
    return gpusearch.postmortem(gpusearch.Game(Entry(position)), **CPU | options)


def laid(rules, *moves):
    """The colours take turns."""
    squares = (tuple(sorted(map(rules.board.square, move.split(",")))) for move in moves)
    return Position(rules, tuple(Move(n % rules.colours, s) for n, s in enumerate(squares)))


@cache
def by_the_rules(rules, moves):
    """Whether everyone can go out, with none of the engines."""
    position, colour = Position(rules, tuple(moves)), len(moves) % rules.colours
    choices = legal_moves(position, colour)
    return not position.unplaced(colour) or any(by_the_rules(rules, moves | {m}) for m in choices)


def check_ending(found, game):
    ending = found.ending._position
    assert is_perfect(ending)
    assert ending.moves[: found.last_solved] == game.moves[: found.last_solved]


@pytest.mark.parametrize("seed", range(4))
def test_the_very_move_is_the_one_that_the_plain_rules_give(seed):
    game = played_out(Position(TOY), seed)
    found = examined(game)
    check_ending(found, game)
    assert by_the_rules(TOY, frozenset(game.moves[: found.last_solved]))
    if not is_perfect(game):
        assert found.first_impossible == found.last_solved + 1
        assert not by_the_rules(TOY, frozenset(game.moves[: found.first_impossible]))


@pytest.mark.parametrize(
    "rules",
    [
        ruleset(board="7x7", max_size=3),
        ruleset(board="8x8", colours=3, max_size=4, without="I4,O,T4"),
        ruleset(board="9x8", colours=2, max_size=4),
    ],
    ids=str,
)
def test_a_proof_about_some_colours_agrees_with_the_search_of_all(rules):
    for seed in range(2):
        game = played_out(Position(rules), seed)
        found = examined(game)
        check_ending(found, game)
        if not is_perfect(game):
            assert found.first_impossible == found.last_solved + 1
            whole = count_exact(problem_after(game, found.first_impossible), CpuProcessor())
            assert (whole.finished, whole.count) == (True, 0)


@pytest.mark.parametrize(("board", "followed"), [("record-12x15", 32), ("variant-junior", 42)])
def test_a_perfect_game_is_not_spoiled_before_it_is_left(board, followed):
    perfect = in_turn_order(read_position(GAMES / f"{board}.txt"))
    game = played_out(after(perfect, followed), 1)
    found = examined(game)
    check_ending(found, game)
    assert followed <= found.last_solved == (found.first_impossible or len(game.moves) + 1) - 1


def test_a_perfect_game_and_an_opening_are_not_spoiled():
    perfect = in_turn_order(read_position(GAMES / "hole-C1.txt"))
    found = examined(perfect)
    assert (found.last_solved, found.first_impossible, found.proof) == (84, None, None)
    assert str(found) == "Nothing has spoiled it: after move 84, everyone has gone out."
    found = examined(after(perfect, 3))
    assert str(found) == "Nothing has spoiled it: after move 3, everyone can still go out."
    check_ending(found, perfect)
    assert not referee.fault(str(found.ending).split(), False)


def test_what_is_not_settled_is_open():
    game = played_out(Position(ruleset("duo")), 1)
    found = examined(game, progress=Watcher(cancelled=lambda: True))
    assert found.first_impossible - (found.last_solved or 0) > 5
    assert "no ending was found, and no proof" in str(found)
    assert "spoiled" not in str(found)


def test_a_board_that_is_too_small_was_never_playable(tmp_path):
    game = played_out(Position(ruleset(board="5x5")), 1)
    found = examined(game, output=tmp_path / "ending.txt")
    assert (found.last_solved, found.first_impossible, found.file) == (None, 0, None)
    assert (
        str(found) == "Before the first move, the pieces have 356 squares, and the board only 25."
    )


@pytest.mark.parametrize(
    ("board", "moves", "reason"),
    [
        ("5x4", "a4,a3,b3 e1,e2,d2 c2,c1 c3,c4", "blue's I3 fits nowhere"),
        ("7x3", "a3 g1,f1,e1 b2,b1 d2,d3,c3", "blue is blocked, with 2 pieces left"),
    ],
)
def test_a_plain_reason_names_the_colour_and_the_piece(board, moves, reason):
    game = laid(ruleset(board=board, colours=2, max_size=3), *moves.split())
    assert not any(faults(game))
    assert plain_reason(problem_after(game, len(game.moves))) == reason


def test_a_search_says_whom_it_was_about():
    reasons = {
        (3,): "green cannot play its last 21 pieces, even if nobody else moves again",
        (0, 2): "blue and red cannot both go out, even if nobody else moves again",
        (0, 1, 2, 3): "blue, yellow, red and green cannot all go out",
    }
    for colours, reason in reasons.items():
        problem = problem_after(Position(ruleset()), 0, colours)
        assert searched_reason(problem) == f"{reason}: an exhaustive search proves it"


def test_weights_refute_no_position_of_a_tight_perfect_game():
    for board, moves in ("record-21x17", 56), ("record-21x17", 76), ("record-13x14", 24):
        game = in_turn_order(read_position(GAMES / f"{board}.txt"))
        assert not any(too_little_within_reach(problem_after(game, moves)))


def test_weights_refute_a_position_in_which_every_piece_can_still_be_played():
    game = played_out(Position(ruleset("duo")), 101)
    problem = problem_after(game, Gap.at_a_glance(game).open[-2])
    assert not plain_reason(problem)
    assert any(too_little_within_reach(problem))
    assert not count_exact(problem, CpuProcessor()).count


def test_a_chain_begins_with_a_legal_part_of_the_last_ending():
    perfect = in_turn_order(read_position(GAMES / "hole-C1.txt"))
    for move in legal_moves(after(perfect, 20), 0)[::150]:
        game = after(perfect, 20).after(move)
        kept = still_playable(problem_after(game, 21), perfect)
        assert not any(faults(replace(kept, setup=len(kept.moves))))
        assert set(game.moves) < set(kept.moves) <= {move, *perfect.moves}
        assert len(kept.moves) > 42


def test_a_false_ending_or_proof_is_caught():
    game = played_out(Position(TOY), 0)
    gap = Gap.at_a_glance(game)
    plan = next(gap.plans(1))
    with pytest.raises(gpusearch.GpusearchError, match="failed its check: the ending"):
        gap.knowing(plan, after(game, 2))
    with pytest.raises(gpusearch.GpusearchError, match="both an ending and a proof"):
        gap.knowing(plan, examined(game).ending._position).knowing(plan, "no reason")


def test_what_the_exhaustive_search_finds_is_checked(monkeypatch):
    problem = problem_after(Position(TOY), 0)
    right = next(filter(None, attempts.exhausting(problem, CpuProcessor())))
    wrong = replace(right, moves=(right.moves[2], *right.moves[1:]))

    def findings(count, example):
        monkeypatch.setattr(
            attempts, "running_counts", lambda *_: [ExactCount(count, True, example)]
        )
        return list(attempts.exhausting(problem, CpuProcessor()))

    assert findings(1, right) == [right]
    assert findings(1, None) == [None]  # and no proof
    with pytest.raises(gpusearch.GpusearchError, match="failed its check: in an ending, blue"):
        findings(1, wrong)


@pytest.mark.parametrize(
    ("board", "rules"), [("variant-trigon3", None), ("rules-octagon", "octagon")]
)
def test_no_argument_refutes_a_position_of_a_perfect_game(board, rules):
    game = in_turn_order(gpusearch.read(GAMES / f"{board}.txt", rules=rules)[0]._position)
    colours, late = range(game.rules.colours), len(game.moves) - 7
    assert not any(plain_reason(problem_after(game, n)) for n in (0, 1, 2, late // 2, late))
    for some in (*combinations(colours, 1), *combinations(colours, 2), colours):
        finding = next(
            filter(None, attempts.exhausting(problem_after(game, late, some), CpuProcessor()))
        )
        assert isinstance(finding, Position), finding


@pytest.mark.parametrize("seed", range(3))
def test_colours_that_sit_out_change_nothing_for_the_others(seed):
    """Also those that have no piece down yet, and after a colour has passed."""
    game = played_out(Position(ruleset(board="5x4", colours=3, max_size=3)), seed)

    @cache
    def goes_out(moves, colour):
        position = Position(game.rules, tuple(moves))
        choices = legal_moves(position, colour)
        return not position.unplaced(colour) or any(goes_out(moves | {m}, colour) for m in choices)

    for moves in range(1, len(game.moves) + 1):
        for colour in range(3):
            problem = problem_after(game, moves, [colour])
            finding = next(filter(None, attempts.exhausting(problem, CpuProcessor())))
            assert isinstance(finding, Position) == goes_out(frozenset(game.moves[:moves]), colour)


@pytest.mark.parametrize("setup", ["AB[e10][f9,g9]AW[j5]PL[B]", "PL[W]"])
def test_an_ending_begins_with_the_colour_that_a_record_names(setup):
    (game,) = gpusearch.read(f"(;GM[Blokus Duo]{setup})")
    found = gpusearch.postmortem(game, **CPU)
    assert found.ending.verdict == "perfect"
    assert found.ending._position.moves[len(game.moves)].colour == game._position.first


def test_an_ending_keeps_the_records_words_and_says_what_it_is():
    record = "(;GM[Blokus Duo]GN[Final]PB[Ann]C[At home];B[e10]C[Timid];W[j5])"
    caption = gpusearch.postmortem(record, **CPU).ending._entry.caption
    assert (caption.title, caption.names) == ("Final", ("Ann", ""))
    assert caption.comment.startswith("From move 3 on, this is not the game")
    assert caption.comment.endswith("\nAt home")
    assert [text for _, text in caption.move_comments] == ["Timid"]


def test_a_game_that_was_played_out_of_turn_has_an_ending_too():
    game = Position(TOY, laid(TOY, "a5,b5,c5", "e1", "d4").moves[::2])
    found = examined(game)
    assert found.last_solved == 2
    assert found.ending.verdict == "perfect"


@pytest.fixture
def record(tmp_path):
    game = played_out(after(in_turn_order(read_position(GAMES / "variant-duo.txt")), 28), 1)
    return gpusearch.Game(Entry(game)).save(tmp_path / "game.blksgf")


def test_the_command_names_the_move_and_writes_the_ending(record, tmp_path):
    found = answer("postmortem", record, "-o", ending := tmp_path / "ending.blksgf")
    last = found["last_solved"]
    assert (found["first_impossible"], found["file"]) == (last + 1, str(ending))
    (game,), (saved,) = gpusearch.read(record), gpusearch.read(ending)
    assert (saved.verdict, saved.after(last)) == ("perfect", game.after(last))
    assert found["ending"]["board"] == str(saved).splitlines()
    assert found["ending"]["moves"] == answer("show", ending)["games"][0]["moves"]
    text = invoke("postmortem", record).stdout
    assert f"Move {last + 1} spoiled it: " in text
    assert f"everyone goes out, from move {last + 1}" in text


def test_a_bare_board_is_said_to_have_no_order(record, tmp_path):
    board = gpusearch.read(record)[0].after(30).save(tmp_path / "board.txt")
    assert "order of the first 30 moves is not on record" in invoke("postmortem", board).stderr


def test_bad_requests_are_refused_before_the_search(record, tmp_path):
    (illegal := tmp_path / "illegal.blksgf").write_text("(;GM[Blokus];1[c3])")
    for words, cause in (
        ((illegal,), "not a legal position"),
        ((BOARDS / "variant-3d.txt",), "cannot serve the 3d variant"),
        ((record, "-o", record, "--overwrite"), "is being read as an input"),
        ((record, "-o", illegal), "exists already"),
        ((record, "-o", tmp_path / "ending.h5"), "no format 'h5'"),
        ((BOARDS / "record-19x19.txt", "-o", tmp_path / "new.blksgf"), "Pentobi"),
        ((record, "--game", 1), "no game 1"),
    ):
        assert cause in invoke("postmortem", *words, expect=2).stderr


def test_a_real_game_is_refuted_long_before_its_end():
    game = read_position(shared("data/pentobi/classic_full_game.blksgf"))
    gap = Gap.at_a_glance(game)
    assert (len(game.moves), gap.first_impossible) == (66, 49)

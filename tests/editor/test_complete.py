"""Complete, from the button to the engine and back."""

import json
import threading

import pytest
from playwright.sync_api import expect

from gpusearch.api.finding import Solution
from gpusearch.devices.hardware import Hardware
from gpusearch.editor import completion
from gpusearch.editor.app import create_app
from gpusearch.editor.given import Given
from gpusearch.editor.wire import from_json, to_json
from gpusearch.errors import GpusearchError
from gpusearch.rules.legality import in_turn_order
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.verdict import objections
from gpusearch.runtime.status import Status
from tests import referee
from tests.editor.driver import PERFECT
from tests.support import invoke, parse_positions, read_position

COMPILING = {"timeout": 600_000}


def outcome(position, problem=None, **question):
    given = Given([position], problem=problem, seed=1, hardware=Hardware("cpu", 1))
    question |= {"rules": position.rules.to_json(), **to_json(position)}
    answer = create_app(given).test_client().post("/api/complete", json=question)
    return json.loads(answer.text.splitlines()[-1]) | {"rules": question["rules"]}


def board(text, **hints):
    return next(parse_positions(text.replace(" ", "\n").encode(), **hints))


def test_the_board_is_completed_around_stamped_pieces(edit, tmp_path):
    editor = edit()
    editor["family"].select_option("C4")
    editor.put("I5", "c20")
    given = editor.pieces()
    editor["complete"].click()
    expect(editor["outcome"]).to_contain_text("Completed with C4", **COMPILING)
    expect(editor["verdict"]).to_have_text("A perfect game")
    expect(editor["symmetry"]).to_have_text("C4")
    assert set(given) < set(editor.pieces())
    assert not referee.fault(editor.save("text", tmp_path).read_text().split(), False)
    editor["undo"].click()
    assert editor.pieces() == given


def test_a_dead_end_is_proved_and_the_proof_goes_when_the_board_changes(edit, tmp_path):
    # The domino fits along the bottom, but yellow has taken the only corner that leads there.
    (file := tmp_path / "walled.txt").write_text("B.....\n.YY...\n......\n.....Y\n")
    editor = edit(file, colours=2, max_size=2)
    editor.press("c")
    expect(editor["outcome"]).to_contain_text("There is no completion", **COMPILING)
    editor.drag(editor.square("b3"), editor.middle(editor["tray"]))
    expect(editor["outcome"]).to_be_hidden()
    editor.press("c")
    expect(editor["verdict"]).to_have_text("A perfect game")


@pytest.mark.parametrize("ending", ["cancel", "edit", "leave"])
def test_a_search_shows_its_progress_and_ends_with_the_pages_interest(edit, monkeypatch, ending):
    ended = threading.Event()

    def endless(problem, progress, cancelled, **options):
        progress(Status(steps=1234, seconds=15, started=True))
        while not cancelled():
            ended.wait(0.02)
        ended.set()
        return Solution(None, False, None)

    monkeypatch.setattr(completion, "solve", endless)
    editor = edit()
    editor["complete"].click()
    expect(editor["outcome"]).to_have_text("Searching: 15 s, 1,234 steps.")
    expect(editor["progress"]).to_have_attribute("value", "0.25")
    assert not ended.is_set()
    if ending == "leave":
        editor.page.close()
    else:
        editor["cancel"].click() if ending == "cancel" else editor.put("1", "a20")
        expect(editor["outcome"]).to_contain_text("Cancelled")
        expect(editor["complete"]).to_be_visible()
    assert ended.wait(60)


def test_running_out_of_time_claims_no_proof():
    report = outcome(Position(ruleset(board="21x17")), seconds=0.001)
    assert (report["outcome"], "there may be one" in report["message"]) == ("unknown", True)


def test_a_puzzle_takes_only_its_own_pieces_even_when_some_are_down():
    game = in_turn_order(read_position(PERFECT))
    start, begun = (Position(game.rules, game.moves[:n], n) for n in (8, 9))
    wanted = [game.piece(game.moves[n]) for n in (8, 12)]
    puzzle = pose(game.rules, start=start, pieces={"blue": wanted})
    answer = from_json(outcome(begun, puzzle))
    assert not list(objections(puzzle, answer))
    assert set(begun.moves) < set(answer.moves)


def test_the_command_lines_constraints_hold():
    rules = ruleset(board="12x12", max_size=3)
    problem = pose(rules, "C1", opener="V3", hole=range(60, 66), monomino_last=True)
    assert not list(objections(problem, from_json(outcome(Position(rules), problem))))


@pytest.mark.parametrize(
    ("position", "family", "reason"),
    [
        (board("BB.... ...... .BB... ......", max_size=2), "C1", "Mend the broken rules"),
        (read_position(PERFECT), "C1", "Every piece is down"),
        (Position(ruleset(board="8x8")), "C1", "Too few squares"),
        (Position(ruleset(board="18x20")), "C4", "needs a turn of 90 degrees"),
    ],
)
def test_a_hopeless_request_gets_its_reason(position, family, reason):
    report = outcome(position, family=family)
    assert (report["outcome"], reason in report["message"]) == ("refused", True)


def test_a_failing_device_is_reported(monkeypatch):
    def failing(*args, **options):
        raise GpusearchError("The GPU has gone.")

    monkeypatch.setattr(completion, "solve", failing)
    assert outcome(Position(ruleset()))["message"] == "The GPU has gone."


def test_browsing_a_runs_games(edit, tmp_path):
    run = tmp_path / "run.h5"
    invoke("run", "--games", 3, "--seed", 1, "--threads", 1, "--backend", "cpu", "-o", run)
    boards = invoke("export", run, "--format", "text").stdout.strip().split("\n\n")
    editor = edit(run)
    expect(editor["last-game"]).to_have_text("of 0\N{EN DASH}2")
    editor.press("] ] ]")
    expect(editor["game"]).to_have_value("2")
    assert editor.save("text", tmp_path).read_text().strip() == boards[2] != boards[0]

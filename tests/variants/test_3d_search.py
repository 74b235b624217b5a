"""The search for Blokus 3D, its check, and the commands that serve it."""

from xml.etree import ElementTree

import numpy as np
import pytest

import gpusearch
from gpusearch.check.games import solves
from gpusearch.engines.cubes.worker import CubeWorker
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.verdict import objections
from gpusearch.tasks.find import Find
from tests.support import answer, invoke, is_perfect

NUMBERS = np.arange(4, dtype=np.uint64)


def job_of(**options):
    return Job.new(Find(), pose(ruleset("3d", **options)), Settings(), 1)


def finished(worker):
    worker.give(NUMBERS)
    return worker.advance(seconds=np.inf)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    file = tmp_path_factory.mktemp("3d") / "tower.h5"
    invoke("run", "--variant", "3d", "--colours", 2, "--games", 3, "--seed", 1, "-o", file)
    return file


@pytest.mark.parametrize(
    "options",
    [
        *({"colours": n} for n in (2, 3, 4)),
        *({"structure": name} for name in ("steps", "pyramid")),
    ],
    ids=str,
)
def test_a_game_fills_the_structure_by_the_plain_rules(options):
    job = job_of(**options)
    game = finished(CubeWorker(job)).games[0]
    position = Position.from_placements(job.problem.rules, job.problem.turns, game)
    assert is_perfect(position) and not position.empty()


@pytest.mark.parametrize("structure", ["tower", "pyramid"])
def test_the_check_agrees_with_the_plain_rules(structure):
    job, chance = job_of(structure=structure, colours=2), np.random.default_rng(1)
    problem, table = job.problem, job.problem.rules.placements
    games = np.repeat(finished(CubeWorker(job)).games, 40, axis=0)
    for game in games[::2]:  # two moves change places
        first = chance.integers(len(game) - 2)
        pair = [first, first + chance.integers(1, 3)]
        game[pair] = game[pair[::-1]]
    for game in games[1::2]:  # a piece goes elsewhere
        move = chance.integers(len(game))
        game[move] = chance.choice(np.flatnonzero(table.piece == table.piece[game[move]]))
    positions = (Position.from_placements(problem.rules, problem.turns, game) for game in games)
    plain = [not any(objections(problem, position)) for position in positions]
    assert solves(job, np.zeros(len(games), np.uint64), games).tolist() == plain
    assert 0 < sum(plain) < len(plain)


def test_a_restart_ends_alike_on_another_worker():
    job = job_of()
    first, second = CubeWorker(job, allowance=7), CubeWorker(job, allowance=3)
    first.give(NUMBERS[:1])
    assert not len(first.advance(seconds=0).rows)
    second.restore(first.checkpoint())
    second.give(NUMBERS[1:])
    moved, whole = second.advance(seconds=np.inf), finished(CubeWorker(job))
    assert moved.rows.tolist() == whole.rows.tolist()
    assert moved.games.tolist() == whole.games.tolist()


def test_a_trace_moves_a_piece_a_step():
    batch = finished(CubeWorker(job_of(), traced=range(1, 3), allowance=7))
    assert list(batch.traces) == [1, 2]
    for number, steps, deepest, _ in batch.rows[1:3].tolist():
        depths = [0, *batch.traces[number].tolist()]
        assert (len(depths) - 1, max(depths)) == (steps, deepest)
        assert set(np.abs(np.diff(depths))) == {1}


def test_parts_merge_into_the_whole(tmp_path):
    def part(name, *options):
        return answer("run", "--variant", "rumis", "--seed", 1, "-o", tmp_path / name, *options)

    whole = part("whole.h5", "--restarts", 6, "--threads", 2)
    early = part("early.h5", "--restarts", 2, "--threads", 1)
    late = part("late.h5", "--restarts", 4, "--first-restart", 2, "--threads", 1)
    merged = answer("merge", late["file"], early["file"], "-o", tmp_path / "merged.h5")
    assert merged["signature"] == whole["signature"]
    assert merged["distinct"] == whole["games"] > 0


def test_a_run_and_its_text_read_alike(run, tmp_path):
    invoke("export", run, "--limit", 2, "-o", text := tmp_path / "games.txt")
    assert answer("verify", run, text, "--structure", "tower", "--max-size", 4)["perfect"] == 5
    assert answer("score", text, "--game", 1) == answer("score", run, "--game", 1)
    assert sum(answer("score", run)["scores"]) == 20
    assert answer("moves", run)["count"] == 0
    for file in (run, text):
        shown = invoke("show", file).stdout
        assert "Layer 4" in shown and "Perfect: 22 pieces, 0 empty" in shown
        refusal = invoke("show", file, "--structure", "steps", expect=2).stderr
        assert "contradicts --structure" in refusal


def test_the_picture_shows_the_tower_from_two_corners(run):
    svg = ElementTree.fromstring(invoke("export", run, "--format", "svg", "-o", "-").stdout)
    faces = [path for path in svg if path.get("class") == "face"]
    assert len(faces) == 2 * (5 * 4 + 5 * 4 + 4 * 4)


def test_a_file_of_heights_is_built_and_resumed(tmp_path):
    (heights := tmp_path / "heights.txt").write_text("2 2 2\n2 1 0\n")
    options = ["--colours", 1, "--max-size", 3, "--seed", 1, "-o", tmp_path / "run.h5", "--resume"]
    for games in (1, 2):
        assert answer("run", "--structure", heights, "--games", games, *options)["games"] == games
    assert "contradicts" in invoke("run", "--structure", "wall", *options, expect=2).stderr


def test_the_library_indexes_cubes_by_layer_row_and_column():
    problem = gpusearch.Problem(structure="steps")
    (game,) = gpusearch.find_games(problem, games=1, seed=1, threads=1)
    assert game.board.shape == (5, 8, 4) and sum(game.scores) == 32
    assert all(game.board[cube] == move.colour for move in game.moves for cube in move.squares)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--backend cuda", "CPU only"),
        ("--family C2", "--family C2 cannot serve"),
        ("--opener I4", "--opener cannot serve"),
        ("--strategy refill", "--strategy refill cannot serve"),
        ("--board 5x5", "--structure shapes"),
        ("--structure wall", "Too few cubes"),
        ("--structure castle", "tower, wall, steps, pyramid or a file"),
    ],
)
def test_what_a_search_cannot_do_is_said(options, complaint, tmp_path):
    command = ["run", "--variant", "3d", "-o", tmp_path / "run.h5", *options.split()]
    assert complaint in invoke(*command, expect=2).stderr

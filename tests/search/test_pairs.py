"""Options in pairs: a command is refused with its reason, or what it stores passes `verify`."""

import json
import random
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import pytest
from click.testing import CliRunner

from gpusearch.cli import main
from tests.support import answer, invoke

COMMANDS = {
    "run": "run --restarts 12 --budget 1500",
    "sweep 1": "sweep --openers 1 --attempts 1 --budget 500",
    "sweep 2": "sweep --openers 2 --attempts 1 --budget 500",
    "walk": "walk game.txt --games 6 --budget 1500",
    "walk away": "walk game.txt --games 6 --budget 1500 --minimise-symmetry",
    "count": "count --restarts 3 --budget 1000",
    "sample": "sample --games 3 --budget 1000 --keep-all",
}
# Few pieces, so that games are found within these budgets.
TABLES = {
    "four": "--board 8x8 --max-size 3",
    "three": "--board 7x6 --colours 3 --max-size 3",
    "two": "--board 6x6 --colours 2 --max-size 3",
    "reseated": "--board 6x6 --seats f6,f1 --max-size 3",
    "one": "--board 5x4 --colours 1 --max-size 3",
    "two pieces": "--board 4x4 --max-size 2",
    "duo": "--variant duo --max-size 4",
    "junior": "--variant junior --max-size 3",
    "trigon": "--variant trigon --max-size 4",
    "3d": "--variant 3d --colours 2 --max-size 3",
}
OPTIONS = [
    ["--family C1", "--family C2", "--family Cs", "--family C4"],
    ["--opener 2", "--opener 1"],
    ["--hole disc", "--hole central", "--hole hole.txt"],
    ["--monomino-last"],
    ["--start start.txt", "--start marked.txt", "--pieces 1,2"],
    ["--balance-openers"],
    ["--strategy backtrack", "--strategy refill"],
    ["--spare-corners empty", "--spare-corners free"],
    ["--piece-order shuffled", "--placement-order random", "--temperature 900"],
]
FACTORS = [list(COMMANDS), list(TABLES), *OPTIONS]
# A refusal hides the other pairs in its line, so a pair is tried in ever less company.
COMPANIONS = (3, 1, 0, 0)


def write_inputs(table):
    """A game on this table, its first pieces, and some of its empty squares as a hole."""
    options = *TABLES[table].split(), "--family", "C1", "--backend", "cpu", "--threads", 1
    free = [] if table == "3d" else ["--spare-corners", "free"]
    invoke("run", *options, *free, "--games", 1, "--seed", 1, "-o", "game.h5")
    game = invoke("export", "game.h5").stdout
    Path("game.txt").write_text(game)
    start = game.translate(str.maketrans("YRG", "..."))
    first = game.index(".")
    Path("start.txt").write_text(start)
    Path("marked.txt").write_text(start[:first] + "#" + start[first + 1 :])
    Path("hole.txt").write_text(game[:first] + "#" + game[first + 1 :])


def outcome(command, table, options):
    line = f"{COMMANDS[command]} {TABLES[table]} {' '.join(options)}"
    rest = "--backend cpu --threads 1 --seed 1 --time 0.1s -o run.h5 --overwrite --json"
    result = CliRunner().invoke(main, f"{line} {rest}".split(), catch_exceptions=False)
    if result.exit_code == 2:
        assert "Error: " in result.stderr, line
        return "refused"
    assert "Error" not in result.stderr, f"{line}\n{result.stderr}"
    games = json.loads(result.stdout)["games"]
    assert answer("verify", "run.h5")["perfect"] == games, line
    return "games" if games else "none"


def test_every_pair_is_refused_or_verified(tmp_path, monkeypatch):
    for table in TABLES:
        (tmp_path / table).mkdir()
        monkeypatch.chdir(tmp_path / table)
        write_inputs(table)
    dice, covered, outcomes = random.Random(1), set(), Counter()
    pairs = [pair for factors in combinations(FACTORS, 2) for pair in product(*factors)]
    for pair in dice.sample(pairs, len(pairs)):
        for companions in COMPANIONS:
            if pair in covered:
                break
            others = dice.sample(OPTIONS, companions)
            line = [
                next((value for value in pair if value in factor), dice.choice(factor))
                for factor in FACTORS
                if factor not in OPTIONS or factor in others or set(pair) & set(factor)
            ]
            monkeypatch.chdir(tmp_path / line[1])
            outcomes[result := outcome(line[0], line[1], line[2:])] += 1
            covered.update(combinations(line, 2) if result != "refused" else ())
    assert outcomes["games"] > 50 and len(covered) > len(pairs) / 2


@pytest.mark.parametrize(("table", "impossible"), [("four", 6), ("two pieces", 1), ("junior", 0)])
def test_a_sweep_never_pins_early_a_single_square_that_comes_last(tmp_path, table, impossible):
    line = f"{COMMANDS['sweep 2']} {TABLES[table]} --monomino-last --backend cpu --seed 1"
    assert answer(*line.split(), "-o", tmp_path / "run.h5")["impossible"] == impossible


def test_a_walk_cannot_balance_openers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs("four")
    line = f"{COMMANDS['walk away']} {TABLES['four']} --balance-openers"
    assert "leave out --balance-openers" in invoke(*line.split(), expect=2).stderr

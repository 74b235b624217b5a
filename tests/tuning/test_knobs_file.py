"""Files of knobs, as people edit them."""

import json

import pytest

import gpusearch
from gpusearch.api.knobs import knobs_text, laid_over
from gpusearch.jobs.settings import Settings
from tests.support import answer, invoke

WANTED = Settings(temperature=40, corner_bonus=150, budget=10**6)
CLEAN = "temperature = 40\ncorner_bonus = 150\nbudget = 1000000\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, encoding="utf-8"):
        (tmp_path / "knobs.toml").write_bytes(text.encode(encoding))
        return "knobs.toml"

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-16"),
        (CLEAN, "utf-8-sig"),
        ("# caf\xe9\n[knobs]\n" + CLEAN, "cp1252"),
        ("Temperature = 40.0  # = 1.000\n--corner-bonus = '150'\nbudget = 1e6", "utf-8"),
        (f"```toml\n{CLEAN.replace('1000000', '“1,000,000”')}```", "utf-8"),
        (knobs_text(WANTED.chosen(), ["a name\nbudget = 1\x1b"]), "utf-8"),
        (json.dumps(WANTED.chosen(), indent=2), "utf-8"),
        (json.dumps({"gain": 1.5, "knobs": WANTED.chosen()}), "utf-16"),
    ],
)
def test_forms_that_mean_the_same(file, text, encoding):
    assert laid_over(file(text, encoding), Settings()) == WANTED


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("temprature = 4", "Did you mean temperature"),
        ("temperature = 4000", "from 0 to 1,000, not 4000"),
        ("temperature = 0.5", "whole number"),
        ("temperature = true", "whole number"),
        ("temperature = [1]", "whole number"),
        ("temperature: 4", "key = value"),
        ("budget = 30.000", "thousands or decimals"),
        ("strategy = refill", "in quotes"),
        ("strategy = 'fast'", "one of auto, backtrack, refill"),
        ("balance_openers = 'no'", "true or false"),
        ("board = '12x13'", "part of the problem"),
        ("time = 5", "Give it as --time"),
        ("Corner-Bonus = 2", "given twice"),
    ],
)
def test_mistakes_name_the_file_the_line_and_the_cause(file, line, complaint):
    said = invoke("run", "--knobs", file(f"corner_bonus = 1\n{line}\n"), expect=2).stderr
    assert "knobs.toml: line 2: " in said and complaint in said


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("No gain is sure.\n--strategy refill --budget 300\n", "These are flags"),
        ('{"budget": 3,}', "neither TOML nor JSON"),
        ('{"budget": 0}', "budget is a whole number"),
    ],
)
def test_saved_output_that_is_no_file_of_knobs(file, text, complaint):
    said = invoke("run", "--knobs", file(text), expect=2).stderr
    assert "knobs.toml: " in said and complaint in said


def test_all_that_tune_returns_serves_as_knobs():
    assert laid_over({"gain": 1.5, "knobs": WANTED.chosen()}, Settings()) == WANTED


def test_a_complaint_tells_which_knobs_came_from_the_file(file):
    knobs = "--knobs", file("strategy = 'backtrack'\ntries = 7\nbudget = 9")
    for command in ("optimise", "--minimise", "holes"), ("run", "--rules", "soma"):
        assert "comes from --knobs" in invoke(*command, *knobs, expect=2).stderr
    resumed = "run", "--restarts", 1, "--threads", 1, "-o", "run.h5", "--resume"
    invoke(*resumed, "--budget", 50)
    said = invoke(*resumed, *knobs, "--budget", 8, expect=2).stderr
    assert "Error: --budget (stored: 50) and --knobs contradict run.h5" in said


def test_flags_win_and_a_named_strategy_drops_the_knobs_of_the_other(file):
    knobs = file("strategy = 'refill'\n" + CLEAN)
    assert laid_over(knobs, Settings(temperature=0)).temperature == 0
    assert laid_over(knobs, Settings(strategy="backtrack")) == Settings(
        strategy="backtrack", corner_bonus=150, budget=10**6
    )


def test_a_file_a_dictionary_and_flags_run_the_same_search(file):
    common = "run", "--restarts", 3, "--seed", 1, "--threads", 1, "--budget", 50
    by_file = answer(*common, "--knobs", file(CLEAN))["signature"]
    assert by_file == answer(*common, "--temperature", 40, "--corner-bonus", 150)["signature"]
    with gpusearch.run(knobs=WANTED.chosen(), restarts=3, seed=1, threads=1, budget=50) as run:
        assert run.signature == by_file
    invoke(*common, "--knobs", "knobs.toml", "-o", "knobs.toml", "--overwrite", expect=2)


@pytest.mark.parametrize(
    "command", [("sweep", "--openers", 1), ("optimise", "--minimise", "holes"), ("run",)]
)
def test_each_search_with_knobs_reads_the_file(command):
    assert "Cannot read gone.toml" in invoke(*command, "--knobs", "gone.toml", expect=2).stderr

"""Jobs that between them reach every branch of the kernels, and a way to compare their results."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from unittest.mock import Mock

import numpy as np

from gpusearch.devices.cpu.processor import CpuProcessor
from gpusearch.engines.population.worker import PopulationWorker
from gpusearch.formats.reading import read_rules
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.task import Task
from gpusearch.rules.lattices.cube import Structure
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.tasks.estimate import Estimate
from gpusearch.tasks.exhaust import Exhaust
from gpusearch.tasks.find import Find
from gpusearch.tasks.optimise import Optimise
from gpusearch.tasks.walk import Walk
from tests.counting.plain import CONSTRAINED, full
from tests.large_sets import many_copies, many_shapes, own_variant, pierced

NUMBERS = range(12)
WISHES = {square: square % 5 - 1 for square in range(30, 100, 3)}
SMALL = {"board": "12x12", "max_size": 4}
WIDEST_FLOOR = Structure.from_heights([[2] * 16] * 15 + [[2] * 15 + [16]])
BORROWING = {"borrowing": 90, "borrow_penalty": 100, "small_lifts": 50}
FRONT = BORROWING | {"front_cost": 300, "front_end": 10, "front_small": 90, "outward_pull": 50}
REGION = {"variant": own_variant(pierced(13, (0, 2), (2, 12), (12, 10), (10, 0))), "max_size": 4}


def job(strategy, rules=None, kind="search", extra=None, knobs=None, **options):
    settings = Settings(**{"strategy": strategy, "budget": 120, **(knobs or {})})
    task = Task.from_json(kind, extra or {})
    return Job.new(task, pose(ruleset(**rules or {}), **options), settings, 2**63 + 5)


def built_for(work):
    """The rules and tables for which the job's worker has its kernel compiled."""
    processor = Mock(**{"kernel.side_effect": NotImplementedError})
    with suppress(NotImplementedError):
        work.engine.worker(work, processor)
    return processor.kernel.call_args.args[1:]


def results(worker, numbers=NUMBERS, launches=10**6):
    """Each restart's row, game and trace, by number."""
    worker.give(np.array(numbers, np.uint64))
    found = {}
    for _ in range(launches):
        if not worker.busy:
            break
        batch = worker.advance()
        games = {}
        for number, game in zip(batch.game_numbers.tolist(), batch.games.tolist(), strict=True):
            games[number] = games.get(number, []) + game  # a subtree has several
        for index, (number, *row) in enumerate(batch.rows.tolist()):
            assert number not in found
            trace = batch.traces.get(number)
            row += [values[index] for _, values in sorted(batch.values.items())]
            found[number] = row, games.get(number), None if trace is None else trace.tolist()
    return found


def run(job, processor, numbers=NUMBERS, allowance=97):
    """With a fixed allowance, launches end in mid-restart whatever the machine's speed."""
    return results(job.engine.worker(job, processor, numbers, allowance), numbers)


def handed_between(job, gpu, first_launches, **options):
    """The results of a GPU and a CPU that take turns, and how often checkpoints passed."""
    found, saved, handed_over = {}, {}, 0
    turns = (gpu, first_launches), (CpuProcessor(), 2), (gpu, 1), (CpuProcessor(), 10**6)
    for processor, launches in turns:
        worker = job.engine.worker(job, processor, **options)
        worker.restore(saved)
        found |= results(worker, sorted({*NUMBERS} - {*found, *saved}), launches)
        saved = worker.checkpoint()
        handed_over += bool(saved)
    return found, handed_over


@cache
def on_cpu(job, numbers=NUMBERS):
    return run(job, CpuProcessor(), numbers, allowance=10**6)


def weighed(job, processor):
    """A count's rows, and each game with its weight."""
    worker = PopulationWorker(job, processor)
    worker.give(np.arange(4, dtype=np.uint64))
    rows, games = set(), {}
    while worker.busy:
        batch = worker.advance()
        rows.update(batch.rows.tolist())
        found = zip(batch.games.tolist(), batch.log_weights.tolist(), strict=True)
        games.update(zip(batch.game_numbers.tolist(), found, strict=True))
    return rows, games


def a_game(**options):
    easy = job("refill", SMALL, knobs={"budget": 10**5}, **options)
    return easy.problem, next(game for _, game, _ in on_cpu(easy).values() if game)


def from_a_start(strategy, keep, puzzle=False):
    problem, game = a_game(family="C1")
    whole = Position.from_placements(problem.rules, problem.turns, game)
    start = Position(problem.rules, whole.moves[:keep])
    following = {move.colour + 1: [whole.piece(move)] for move in whole.moves[keep : keep + 3]}
    return job(strategy, SMALL, start=start, pieces=following if puzzle else None)


def walk(minimise=False, family="C1", **options):
    problem, game = a_game(family="C4", **options)
    return Job.new(
        Walk(tuple(game), minimise), replace(problem, family=family), Settings(budget=60), 1
    )


def optimiser(goal, rules=SMALL, budget=150, origin=None, knobs=None, **options):
    way, measure = goal.split()
    task = Optimise(**{way: measure}, origin=origin)
    settings = Settings(budget=budget, **knobs or {})
    return Job.new(task, pose(ruleset(**rules), **options), settings, 3)


def optimiser_from_a_game():
    _, game = a_game(family="C4", opener="L4")
    return optimiser("maximise home", origin=tuple(game), family="C2", opener="L4")


def filtered(*where, rules=SMALL, **options):
    return job("refill", rules, extra={"where": where}, **options)


def solid(knobs=None, **rules):
    return job("backtrack", {"variant": "3d", **rules}, knobs=knobs)


def _searches(strategy):
    search = partial(partial, job, strategy)
    tiny_trigon = {"variant": "trigon", "max_size": 4}
    cases = {family: search(family=family) for family in ("C4", "D2", "C2", "Cs", "C1")}
    cases |= {f"small {family}": search(SMALL, family=family) for family in list(cases)}
    cases |= {
        "an opener": search(SMALL, opener="L4"),
        "four openers": search(SMALL, opener="L4,O,V3,2"),
        "balanced openers": search(SMALL, family="C2", knobs={"balance_openers": True}),
        "shuffled": search(SMALL, knobs={"piece_order": "shuffled"}),
        "disc": search(hole="disc"),
        "central hole": search({"board": "8x8", "max_size": 3}, hole="central"),
        "blocked squares": search(SMALL, hole=[5, 17, 77]),
        "a cover": search(SMALL, family="C2", cover=[52, 65, 66, 78]),
        "left and right": search(SMALL, family="Cs", hole=[41, 42], cover=[53, 54]),
        "monomino last": search(SMALL, family="Cs", monomino_last=True),
        "region": search(REGION, family="C2"),
        "a start": partial(from_a_start, strategy, keep=13),
        "a puzzle": partial(from_a_start, strategy, keep=20, puzzle=True),
        "odd board": search({"board": "19x19"}, family="C2"),
        "largest board": search({"board": "24x24"}, family="C1"),
        "three colours": search({"board": "13x8", "colours": 3, "max_size": 4}),
        "one colour": search({"board": "14x15", "colours": 1, "without": "X,I5"}),
        "cramped": search({"board": "6x6", "max_size": 3}, family="C1", knobs={"budget": 300}),
        "duo": search({"variant": "duo"}),
        "junior": search({"variant": "junior"}),
        "duo C1": search({"variant": "duo"}, family="C1"),
        "junior C1": search({"variant": "junior"}, family="C1"),
        "trigon3 C1": search({"variant": "trigon3"}, family="C1"),
        "trigon": search({"variant": "trigon"}),
        "small trigon": search(tiny_trigon, family="C1"),
        "trigon3": search({"variant": "trigon3", "max_size": 5}, family="C3"),
        "sweep": search(SMALL, kind="sweep", extra={"openers": 3}),
    }
    return {f"{name} {strategy}": case for name, case in cases.items()}


ANY_PROBLEM = built_for(job("backtrack", SMALL))
CASES = {
    **_searches("backtrack"),
    **_searches("refill"),
    "a front": partial(job, "refill", SMALL, knobs=FRONT, family="C1", opener="L4,V3,2,1"),
    "a front round a central hole": partial(
        job, "refill", SMALL, knobs=FRONT | {"budget": 700}, family="C2", hole="central"
    ),
    "a front on triangles": partial(
        job, "refill", {"variant": "trigon3"}, knobs=FRONT, family="C3"
    ),
    "random placements": partial(job, "backtrack", knobs={"placement_order": "random"}),
    "3d tower": partial(solid, {"budget": 70}),
    "3d pyramid": partial(solid, {"budget": 35, "placement_noise": 1000}, structure="pyramid"),
    "3d on the widest floor": partial(solid, {"budget": 12}, structure=WIDEST_FLOOR),
    "3d with one try": partial(solid, {"tries": 1}, colours=1),
    "monomino last, strict order": partial(
        job, "backtrack", SMALL, knobs={"order_noise": 0}, monomino_last=True
    ),
    "walk": walk,
    "filter by holes and openers": partial(
        filtered, "holes<=12", "largest_hole>3", "central_share<1", "openers!=L4", family="C1"
    ),
    "filter by colours": partial(
        filtered,
        *("home>0.7", "match>0", "quarter_turn_match>0", "inner_empty>0", "different_openers>0"),
        family="C2",
        target=WISHES,
    ),
    "filter on triangles": partial(
        filtered, "holes>3", "openers!=1", rules={"variant": "trigon", "max_size": 4}, family="C2"
    ),
    "optimise to the bound": partial(optimiser, "minimise holes", family="C4"),
    "optimise a match": partial(optimiser, "maximise match", family="Cs", target=WISHES),
    "borrow beside a drawn hole": partial(
        optimiser, "maximise match", knobs=BORROWING, family="Cs", target=WISHES
    ),
    "optimise from a game": optimiser_from_a_game,
    "finish with few squares": partial(
        optimiser, "minimise squares", {"board": "12x12"}, 60, family="Cs", finished=True
    ),
    "finish with a lead": partial(
        optimiser, "maximise lead", budget=40, family="C1", finished=True, hole=[65], cover=[77]
    ),
    "optimise on a region": partial(optimiser, "maximise home", REGION, 40),
    "finish on a region": partial(optimiser, "minimise pieces", REGION, 10, finished=True),
    "finish on triangles": partial(
        optimiser, "minimise pieces", {"variant": "trigon3", "max_size": 5}, 10, finished=True
    ),
    "walk with a half turn": partial(walk, family="C2"),
    "walk with a cover": partial(walk, cover=[65, 52]),
    "walk from symmetry": partial(walk, minimise=True),
    "walk with the monomino last": partial(walk, monomino_last=True, opener="L4"),
}
COUNTS = {
    f"{name} count": partial(Job.new, Estimate(), problem, Settings(budget=200), 5)
    for name, problem in {
        **CONSTRAINED,
        "classic": pose(ruleset(), "C4"),
        "junior": pose(ruleset("junior"), "C2"),
        "trigon": pose(ruleset("trigon", max_size=4), "C2"),
    }.items()
}
# With most seeds no restart this short reaches a game, and so no weight would be compared.
COUNTS["full count"] = partial(Job.new, Estimate(), full("D2"), Settings(budget=500), 11)


def exhausting(problem, keep=5):
    return Job.new(Exhaust(keep), problem(), Settings(), 0)


def shipped(name, **options):
    return pose(ruleset(read_rules(name)), **options)


# A GPU splits their subtrees, which have no trace.
TREES = {
    **{
        f"{name}, exact": partial(exhausting, partial(CONSTRAINED.get, name))
        for name in CONSTRAINED
    },
    "soma, exact": partial(exhausting, partial(shipped, "soma")),
    "6x10, exact": partial(exhausting, partial(shipped, "pentominoes-6x10")),
    "pinwheels, exact": partial(exhausting, lambda: pose(ruleset(board="11x11", max_size=4), "C4")),
    "many games, exact": partial(exhausting, lambda: pose(ruleset(board="8x8", max_size=3), "C2")),
    "a packing": lambda: Job.new(Find(), shipped("pentominoes-6x10"), Settings(budget=300), 2**63),
}


def _large(task, variant, family, budget, **knobs):
    return Job.new(task, pose(ruleset(variant()), family), Settings(budget=budget, **knobs), 3)


# These stand apart, since every set of pieces is one more build for each kind of check.
LARGE = {
    "many shapes refill": partial(_large, Find(), partial(many_shapes, 2), "C2", 500, **FRONT),
    "many copies refill": partial(_large, Find(("openers = p-3",)), many_copies, "C1", 100),
    "many shapes optimise": partial(
        _large, Optimise(maximise="inner_empty"), partial(many_shapes, 1), "C1", 30, **BORROWING
    ),
    "many shapes count": partial(_large, Estimate(), partial(many_shapes, 1), "C1", 100),
}
EVERY_CASE = CASES | COUNTS | TREES | LARGE


@cache
def weighed_on_cpu(job):
    return weighed(job, CpuProcessor())


def equals_the_cpu(job, processor, numbers=NUMBERS):
    if job.task.kind == "count":
        return weighed(job, processor) == weighed_on_cpu(job)
    return run(job, processor, numbers) == on_cpu(job, numbers)

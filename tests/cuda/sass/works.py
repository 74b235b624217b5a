"""The work whose instructions are counted: a job, and how many of its first restarts."""

from functools import partial

from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from gpusearch.tasks.estimate import Estimate
from gpusearch.tasks.find import Find
from gpusearch.tasks.optimise import Optimise
from gpusearch.tasks.walk import Walk
from tests.cuda.cases import TREES
from tests.support import DATA, read_position


def search(family=None, variant="classic"):
    return Job.new(Find(), pose(ruleset(variant), family), Settings(), 1)


def walk():
    problem = pose(ruleset(), "C1")
    task = Walk.starting_at(read_position(DATA / "games" / "cold-C1.txt"), problem, False)
    return Job.new(task, problem, Settings(budget=500), 1)


def count():
    return Job.new(Estimate(), pose(ruleset(), "C4"), Settings(budget=2000), 1)


def optimiser(measure, **options):
    return Job.new(Optimise(measure), pose(ruleset(), "C1", **options), Settings(budget=500), 1)


WORKS = {
    "C4": (search, 100),
    "C1": (partial(search, "C1"), 20),
    "Trigon": (partial(search, variant="trigon"), 20),
    "3D": (partial(search, variant="3d"), 20),
    "Walk": (walk, 4),
    "Optimise": (partial(optimiser, "holes"), 4),
    "Finish": (partial(optimiser, "squares", finished=True), 4),
    "Count": (count, 2),
    "Packing": (TREES["6x10, exact"], 8),
    "Exact": (TREES["pinwheels, exact"], 1),
}
SEARCHES = "C4", "C1", "Trigon", "3D"  # the works whose games are worth a rate

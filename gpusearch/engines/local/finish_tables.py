"""What the search for games that have ended reads, besides the tables of every search."""

from itertools import product
from typing import Any

import numpy as np

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.local.weights import exponential
from gpusearch.jobs.job import Job
from gpusearch.rules.problem import Problem

# In hundredths of a square, as the knobs are. A step makes up to `extra_moves` more than it
# lifts, and a chain goes back to its best game after `patience` steps without any.
_WEIGHTS = {
    "live_cost": 764,
    "loose_cost": 600,
    "block_gain": 150,
    "extra_moves": 2,
    "patience": 800,
}
_NEIGHBOURS = (0, -1), (-1, 0), (0, 1), (1, 0)  # in the order of a list number's bits


def fill_finish(tables: Any, job: Job) -> None:
    problem, rules = job.problem, job.problem.rules
    encoding = Encoding(rules)
    for name, weight in _WEIGHTS.items():
        tables[name] = weight
    tables["finished"], tables["hand_size"] = True, len(rules.hand)
    tables["jitter"] = exponential(job.settings.placement_noise or 0)
    tables["singles"] = sum(1 << n for n, name in enumerate(rules.hand) if rules.sizes[name] == 1)
    costs = tables["measure_costs"]
    tables["square_costs"] = (
        costs[k.MEASURE_SQUARES] * len(problem.images) + costs[k.MEASURE_LEAD] * tables["sides"]
    )
    for symmetry, image in enumerate(problem.images):
        squares, images = np.array(list(image.squares.items())).T
        tables["image_spots"][symmetry, encoding.spot(squares)] = encoding.spot(images)
    _fill_options(tables, encoding)
    _fill_turns(tables, problem)


def _fill_options(tables: Any, encoding: Encoding) -> None:
    rules, counts = encoding.rules, tables["option_counts"]
    for entry in sorted(range(len(rules.hand)), key=lambda entry: rules.sizes[rules.hand[entry]]):
        for number in range(tables["first_shape"][entry], tables["end_shape"][entry]):
            _, cells, kind = rules.placements.shapes[number]
            for y, x in cells:
                needs = sum(((y + v, x + h) in cells) << n for n, (v, h) in enumerate(_NEIGHBOURS))
                points_down = encoding.triangles and not (kind + y + x) % 2
                for opened in (each for each in range(16) if each & needs == needs):
                    listed = opened | points_down << 4
                    tables["options"][listed, counts[listed]] = number, entry, len(cells), y, x, 0
                    counts[listed] += 1


def _fill_turns(tables: Any, problem: Problem) -> None:
    """The kernel tests free colours alone, so a move must come sooner for each of their images."""
    for (one, passer), (other, mover) in product(enumerate(problem.free_colours), repeat=2):
        for symmetry, image in enumerate(problem.images):
            moving = image.colours[mover]
            sooner = all(each.colours[moving] < each.colours[passer] for each in problem.images)
            tables["moves_sooner"][one, other, symmetry] = sooner

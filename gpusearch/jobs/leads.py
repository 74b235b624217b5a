"""The pieces that a restart must play first, in order.

A job has a list of leads, and restart `n` takes lead `n % len(leads)`. In a sweep a lead is a cell,
so `n // len(leads)` is the cell's attempt, and later attempts get larger budgets.
"""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.job import Job
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.posing import possible_openers
from gpusearch.rules.ruleset import Ruleset

MAX_LEAD = 4
NO_PIECE = 255
ATTEMPTS_PER_DOUBLING = 8


@lru_cache(maxsize=4)
def cells(rules: Ruleset, length: int) -> NDArray[np.uint8]:
    """A sweep's cells, a row each: different pieces, by number, of which the first can open."""
    number = {name: n for n, name in enumerate(rules.sizes)}
    first = [number[name] for name in possible_openers(rules)]
    later = [number[name] for name in dict.fromkeys(rules.hand)]
    lists = [cell for cell in product(first, *[later] * (length - 1)) if len(set(cell)) == length]
    return np.array(lists, np.uint8).reshape(-1, length)


@lru_cache(maxsize=4)
def leads(job: Job) -> NDArray[np.uint8]:
    """Piece numbers by lead, colour and move, padded with NO_PIECE. Free colours alone count."""
    problem, rules = job.problem, job.problem.rules
    names = list(rules.sizes)
    pinned = [[name] if name else [] for name in problem.openers]
    if job.settings.balance_openers:
        for colour in problem.free_colours:
            last = {MONOMINO} if problem.monomino_last else set()
            held = set(problem.to_place(colour)) - last
            opened = any(
                move.colour == colour and set(move.squares) & set(rules.starts[colour])
                for move in problem.presets
            )
            if not pinned[colour] and not opened:
                pinned[colour] = [name for name in possible_openers(rules, colour) if name in held]
    choices = [[names.index(name) for name in openers] or [NO_PIECE] for openers in pinned]
    lengths = [len(openers) for openers in choices]
    digits = np.unravel_index(np.arange(np.prod(lengths)), lengths, order="F")
    table = np.full((len(digits[0]), rules.colours, MAX_LEAD), NO_PIECE, np.uint8)
    for colour, openers in enumerate(choices):
        # Every combination comes up, and adding blue's digit keeps short runs balanced too.
        turn = digits[colour] + (digits[0] if colour else 0)
        table[:, colour, 0] = np.take(openers, turn, mode="wrap")
    if job.kind == "sweep":
        swept = cells(rules, job.extra["openers"])
        table = np.repeat(table[:1], len(swept), axis=0)
        table[:, 0, : swept.shape[1]] = swept
    return table

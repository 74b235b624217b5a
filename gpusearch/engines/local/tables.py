"""A job as the numbers that the kernels of this engine read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.common.tables import problem_tables
from gpusearch.engines.local.engine import Local
from gpusearch.engines.local.weights import fill_weights
from gpusearch.errors import InputError
from gpusearch.jobs.batch import MAX_TRACE_STEPS
from gpusearch.jobs.job import Job
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem, family_images

_TRACE_BYTES = 2**26


def job_tables(job: Job, traced: range) -> NDArray[np.void]:
    """The problem's tables, and how to search it."""
    problem, engine = job.problem, job.engine
    assert isinstance(engine, Local)
    if engine.origin:
        origin = Position.from_placements(problem.rules, problem.turns, engine.origin)
        array = problem_tables(problem, origin.moves)
        if engine.minimise_symmetry:
            _fill_quarter_turn(array[0], problem)
    else:
        array = problem_tables(problem)
    tables = array[0]
    fill_weights(tables, job, given_stay=not engine.origin)
    if job.spared:
        tables["territory"] &= ~Encoding(problem.rules).rows(job.spared)
    tables["seed"], tables["budget"] = job.seed, job.settings.budget
    tables["leads"] = len(job.leads)
    tables["attempts_per_doubling"] = engine.attempts_per_doubling or 2**63
    tables["first_traced"], tables["traced"] = traced.start, len(traced)
    longest = MAX_TRACE_STEPS if engine.attempts_per_doubling else int(tables["budget"])
    tables["trace_steps"] = min(longest, MAX_TRACE_STEPS, _TRACE_BYTES // max(len(traced), 1))
    return array


def lead_entries(job: Job, tables: np.void) -> NDArray[np.uint8]:
    """The job's leads as entries of the free colours, flattened."""
    problem, rules = job.problem, job.problem.rules
    pieces, encoding = job.leads, Encoding(rules)
    entries = np.full((len(pieces), k.COLOURS, k.MAX_LEAD), k.NO_PIECE, np.uint8)
    for free, colour in enumerate(problem.free_colours):
        moves = tables["opening"]["moves"][free]
        held = [entry for entry in range(len(rules.hand)) if moves[entry] == k.HELD]
        opened = [
            entry
            for entry in np.flatnonzero(moves < k.BOXED)
            if set(rules.placements.squares_of(encoding.placement(moves[entry])))
            & set(rules.starts[colour])
        ]
        entry_of = np.full(k.NO_PIECE + 1, k.NO_PIECE, np.uint8)
        for entry in held + opened:  # of two copies, one on the start square wins
            entry_of[list(rules.sizes).index(rules.hand[entry])] = entry
        entries[:, free] = entry_of[pieces[:, colour]]
    return entries.ravel()


def _fill_quarter_turn(tables: Any, problem: Problem) -> None:
    try:
        turn = family_images(problem.rules, "C4")[1]
    except InputError:
        raise InputError(
            "Minimising symmetry needs a quarter turn: four colours on a square board."
        ) from None
    Encoding(problem.rules).fill_image(tables, 1, turn.symmetry)
    tables["next_colour"][: k.COLOURS], tables["minimise"] = turn.colours, True

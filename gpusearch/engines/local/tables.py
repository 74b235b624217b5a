"""A job as the numbers that the kernels of this engine read."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.common.launch import trace_steps
from gpusearch.engines.common.tables import problem_tables
from gpusearch.engines.local.engine import Local
from gpusearch.engines.local.finish_tables import fill_finish
from gpusearch.engines.local.fit_tables import fill_fits
from gpusearch.engines.local.measure_tables import fill_measures
from gpusearch.engines.local.weights import fill_weights
from gpusearch.jobs.batch import MAX_TRACE_STEPS
from gpusearch.jobs.job import Job
from gpusearch.rules.position import Move, Position
from gpusearch.rules.problem import Problem


def job_tables(job: Job, traced: range) -> NDArray[np.void]:
    """The problem's tables, and how to search it."""
    problem, engine = job.problem, job.engine
    assert isinstance(engine, Local)
    origin = Position(problem.rules)
    if engine.origin:
        origin = Position.from_placements(problem.rules, problem.turns, engine.origin)
    is_walk = engine.kernel == "walk"  # it begins on its origin, where others lay that out
    array = problem_tables(problem, origin.moves if is_walk else _fixed_moves(problem, origin))
    tables = array[0]
    tables["origin"] = k.HELD
    fill_weights(tables, job, given_stay=not is_walk)
    if job.settings.strategy == "refill":
        fill_fits(tables, problem.rules)
    if engine.origin and not is_walk:
        _fill_origin(tables, problem, origin)
    fill_measures(tables, problem, engine)
    if problem.finished:
        fill_finish(tables, job)
    if job.spared:
        tables["territory"] &= ~Encoding(problem.rules).rows(job.spared)
    tables["seed"], tables["budget"] = job.seed, job.settings.budget
    tables["leads"] = len(job.leads)
    tables["attempts_per_doubling"] = engine.attempts_per_doubling or 2**63
    tables["first_traced"], tables["traced"] = traced.start, len(traced)
    longest = MAX_TRACE_STEPS if engine.attempts_per_doubling else int(tables["budget"])
    tables["trace_steps"] = trace_steps(longest, traced)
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
        for entry in held + opened:  # among copies, one on the start square wins
            entry_of[list(rules.sizes).index(rules.hand[entry])] = entry
        entries[:, free] = entry_of[pieces[:, colour]]
    return entries.ravel()


def _fixed_moves(problem: Problem, origin: Position) -> tuple[Move, ...]:
    """The given pieces, and those openers of the origin that the problem names."""
    named = (origin.moves_of(colour)[:1] for colour, name in enumerate(problem.openers) if name)
    return tuple(dict.fromkeys(chain(problem.presets, *named)))


def _fill_origin(tables: Any, problem: Problem, origin: Position) -> None:
    rules, encoding = problem.rules, Encoding(problem.rules)
    for free, colour in enumerate(problem.free_colours):
        fixed, moves = tables["opening"]["moves"][free], tables["origin"][free]
        for index, move in enumerate(origin.moves_of(colour)):
            if (word := encoding.move(rules.placements.find(move.squares))) not in fixed:
                piece = origin.piece(move)
                entries = (n for n, name in enumerate(rules.hand) if name == piece)
                entry = max(n for n in entries if fixed[n] == moves[n] == k.HELD)
                moves[entry] = word
                if problem.finished:  # where the order of turns matters
                    tables["rank"][free, entry] = k.RANK_STEP * (len(moves) - index)

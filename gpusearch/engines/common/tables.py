"""A job as the numbers that the kernels read. No problem needs a kernel of its own."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.local.weights import fill_weights
from gpusearch.errors import InputError
from gpusearch.jobs.batch import MAX_TRACE_STEPS
from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import ATTEMPTS_PER_DOUBLING, leads
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Move, Position
from gpusearch.rules.problem import Problem, family_images, rings

_TRACE_BYTES = 2**26


def problem_tables(problem: Problem, given: Iterable[Move] | None = None) -> NDArray[np.void]:
    """One record of board, pieces and symmetry, with `given` or else the presets on the board."""
    rules = problem.rules
    encoding = Encoding(rules)
    array = np.zeros(1, k.layout(rules.board.lattice).Tables)
    tables = array[0]
    tables["height"], tables["width"] = rules.board.height, rules.board.width + encoding.shift
    tables["colours"], tables["images"] = len(problem.free_colours), len(problem.images)
    tables["game_moves"] = len(problem.turns)
    tables["shared_starts"] = rules.variant.shared_starts
    tables["central_hole"] = problem.central_hole
    tables["last_slot"] = rules.hand.index(MONOMINO) if problem.monomino_last else -1
    encoding.fill_shapes(tables, [image.symmetry for image in problem.images])
    for number, image in enumerate(problem.images):
        encoding.fill_image(tables, number, image.symmetry)
    _fill_boards(tables, problem, encoding)
    _fill_opening(tables, problem, encoding, problem.presets if given is None else given)
    return array


def job_tables(job: Job, traced: range) -> NDArray[np.void]:
    """The problem's tables, and how to search it."""
    problem = job.problem
    if job.kind == "walk":
        origin = Position.from_placements(problem.rules, problem.turns, job.extra["origin"])
        array = problem_tables(problem, origin.moves)
        if job.extra.get("minimise_symmetry"):
            _fill_quarter_turn(array[0], problem)
    else:
        array = problem_tables(problem)
    tables = array[0]
    fill_weights(tables, job)
    if job.spared:
        tables["territory"] &= ~Encoding(problem.rules).rows(job.spared)
    tables["seed"], tables["budget"] = job.seed, job.settings.budget
    tables["leads"] = len(leads(job))
    tables["attempts_per_doubling"] = ATTEMPTS_PER_DOUBLING if job.kind == "sweep" else 2**63
    tables["first_traced"], tables["traced"] = traced.start, len(traced)
    longest = MAX_TRACE_STEPS if job.kind == "sweep" else int(tables["budget"])
    tables["trace_steps"] = min(longest, MAX_TRACE_STEPS, _TRACE_BYTES // max(len(traced), 1))
    return array


def lead_slots(job: Job, tables: np.void) -> NDArray[np.uint8]:
    """The job's leads as slots of the free colours, flattened."""
    problem, rules = job.problem, job.problem.rules
    pieces, encoding = leads(job), Encoding(rules)
    slots = np.full((len(pieces), k.COLOURS, k.MAX_LEAD), k.NO_PIECE, np.uint8)
    for free, colour in enumerate(problem.free_colours):
        moves = tables["opening"]["moves"][free]
        held = [slot for slot in range(len(rules.hand)) if moves[slot] == k.HELD]
        opened = [
            slot
            for slot in np.flatnonzero(moves < k.BOXED)
            if set(rules.placements.squares_of(encoding.placement(moves[slot])))
            & set(rules.starts[colour])
        ]
        slot_of = np.full(k.NO_PIECE + 1, k.NO_PIECE, np.uint8)
        for slot in held + opened:  # of two copies, one on the start square wins
            slot_of[list(rules.sizes).index(rules.hand[slot])] = slot
        slots[:, free] = slot_of[pieces[:, colour]]
    return slots.ravel()


def _fill_boards(tables: Any, problem: Problem, encoding: Encoding) -> None:
    rules, board = problem.rules, problem.rules.board
    tables["usable"] = encoding.rows(problem.usable)
    tables["kept_empty"] = encoding.rows(set(board.squares) - problem.usable)
    tables["inland"] = encoding.rows(set(board.squares) - board.rim)
    tables["centre"] = encoding.rows(next(iter(rings(rules))))
    in_play = [starts for starts, hand in zip(rules.starts, problem.hands, strict=True) if hand]
    for free, colour in enumerate(problem.free_colours):
        reserved = set().union(*in_play) - set(rules.starts[colour])
        tables["starts"][free] = encoding.rows(rules.starts[colour])
        tables["territory"][free] = encoding.rows(problem.usable - reserved)
        for number, image in enumerate(problem.images):
            turns = np.flatnonzero(problem.turns == image.colours[colour])
            tables["turns"][number, free, : len(turns)] = turns


def _fill_opening(tables: Any, problem: Problem, encoding: Encoding, given: Iterable[Move]) -> None:
    rules, opening = problem.rules, tables["opening"]
    position = Position(rules, tuple(given))
    opening["empty"] = encoding.rows(problem.usable - position.covered())
    opening["moves"] = k.BOXED
    for free, colour in enumerate(problem.free_colours):
        opening["own"][free] = encoding.rows(position.covered(colour))
        moves = opening["moves"][free]
        for name in problem.hands[colour]:
            slot = rules.hand.index(name)
            moves[slot + (moves[slot] != k.BOXED)] = k.HELD
        for move in position.moves:
            if move.colour == colour:
                # Of two single squares the first slot comes last, so it is the last to be filled.
                slots = [s for s, name in enumerate(rules.hand) if name == position.piece(move)]
                slot = max(s for s in slots if moves[s] == k.HELD)
                moves[slot] = encoding.move(rules.placements.find(move.squares))


def _fill_quarter_turn(tables: Any, problem: Problem) -> None:
    try:
        turn = family_images(problem.rules, "C4")[1]
    except InputError:
        raise InputError(
            "Minimising symmetry needs a quarter turn: four colours on a square board."
        ) from None
    Encoding(problem.rules).fill_image(tables, 1, turn.symmetry)
    tables["next_colour"][: k.COLOURS], tables["minimise"] = turn.colours, True

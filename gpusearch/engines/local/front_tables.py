"""Where the front stands at each level, and what it may leave behind."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.problem import Problem

_MOST_LEVELS = 200  # the rest of the table is for the squares near the front
_NEAR_SQUARES = 16
_GAPS_BEHIND = 0.4  # the share of the spare squares that the front may use up


def fill_front(tables: Any, problem: Problem, knobs: SimpleNamespace) -> None:
    encoding, order = Encoding(problem.rules), _order(problem)
    step = math.ceil(len(order) / _MOST_LEVELS)  # squares a level
    last = (len(order) - problem.spare - max(knobs.front_end, 1)) // step
    if last <= 0:
        return
    tables["last_level"], tables["front_width"] = last, math.ceil(_NEAR_SQUARES / step)
    tables["levels"][encoding.spot(np.array(order))] = np.arange(len(order)) // step
    passed = [encoding.rows(order[n * step : (n + 1) * step]) for n in range(k.FRONT_LEVELS - 1)]
    tables["fronts"][1:] = np.bitwise_or.accumulate(passed)

    levels = np.minimum(np.arange(k.FRONT_LEVELS), last)
    gaps = 0 if problem.central_hole else int(problem.spare * _GAPS_BEHIND * 100)
    small = sum(tables["sizes"][tables["small_entries"][: tables["small_count"]]])
    tables["most_gaps"] = gaps * levels // (100 * last)
    tables["most_small"] = 1 + small * tables["colours"] * knobs.front_small * levels // (
        100 * last
    )


def _order(problem: Problem) -> list[Square]:
    """The usable squares, as the front passes them."""
    board = problem.rules.board
    return sorted(problem.usable, key=lambda square: (-board.remoteness(square), square))

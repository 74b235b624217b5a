"""Where the front stands at each level, and what it may leave behind."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.jobs.job import Job

_MOST_LEVELS = 200  # the rest of the table is for the squares near the front
_NEAR_SQUARES = 20
_GAPS_BEHIND = 40  # the percentage of the spare squares that the front may use up


def fill_front(tables: Any, job: Job, knobs: SimpleNamespace) -> bool:
    """False if the board is too small for a front."""
    problem, encoding = job.problem, Encoding(job.problem.rules)
    free = problem.usable - problem.given.covered()
    order = sorted(free, key=lambda square: (-problem.rules.board.remoteness(square), square))
    step = max(math.ceil(len(order) / _MOST_LEVELS), 1)  # squares a level
    last = (len(order) - problem.spare - max(knobs.front_end, 1)) // step
    if last <= 0:
        return False
    tables["last_level"], tables["front_width"] = last, math.ceil(_NEAR_SQUARES / step)
    tables["levels"][encoding.spot(np.array(order))] = np.arange(len(order)) // step
    passed = [encoding.rows(order[n * step : (n + 1) * step]) for n in range(k.FRONT_LEVELS - 1)]
    tables["fronts"][1:] = np.bitwise_or.accumulate(passed)

    levels = np.minimum(np.arange(k.FRONT_LEVELS), last)
    gaps = 0 if problem.central_hole else problem.spare
    small = (
        tables["colours"] * tables["sizes"][tables["small_entries"][: tables["small_count"]]].sum()
    )
    tables["most_gaps"] = gaps * _GAPS_BEHIND * levels // (100 * last)
    tables["most_small"] = 1 + small * knobs.front_small * levels // (100 * last)

    # A hole would take in every piece that is left over, and the front needs some in hand.
    release = last - problem.spare // step
    if problem.central_hole and job.engine.kernel == "refill" and release > 0:
        # A piece covers its images without a look, so a square is reserved with all of its own.
        middle = set(order[len(order) - problem.spare :])
        whole = (s for s in middle if all(image.squares[s] in middle for image in problem.images))
        tables["reserved"] = encoding.rows(list(whole))
        tables["opening"]["empty"] &= ~tables["reserved"]
        tables["release_level"] = release
    return True

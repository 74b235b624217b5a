"""Fresh visits to positions near a game: what can be counted where games cannot.

Time spent near a game would reward a chain that has frozen there. So after a restart's first visit
to some distance, another counts only if every piece has been on the board since, and several have
moved. Neither a piece that never fits nor two that take turns in one gap can earn any.
"""

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common.layout import HELD
from gpusearch.engines.local.cohort import Nearest

DISTANCES = 48
FURTHEST = DISTANCES - 1  # which stands for all that are further, and so tells nothing
LEAST_MOVED = 6  # more pieces than one step lifts, as a rule
_NEVER = -1


class Visits:
    """Follows the slots of a cohort from launch to launch."""

    def __init__(self, slots: int, pieces: int) -> None:
        self._launch = 0
        self._restart = np.zeros(slots, np.uint64)
        self._last_down = np.zeros((slots, pieces), np.int32)  # launches, as is the next
        self._last_visit = np.full((slots, DISTANCES), _NEVER, np.int32)
        self._visited = np.zeros((slots, DISTANCES, pieces), np.int32)

    def fresh(self, nearest: Nearest) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The member and the distance of each fresh visit. Games are not among them."""
        self._launch += 1
        self._last_visit[nearest.restart != self._restart] = _NEVER
        self._restart = nearest.restart
        slots = np.flatnonzero(nearest.distance > 0)
        moves, distance = nearest.moves[slots], np.minimum(nearest.distance[slots], FURTHEST)
        self._last_down[slots] = down = np.where(
            moves == HELD, self._last_down[slots], self._launch
        )
        last = self._last_visit[slots, distance]
        moved = np.count_nonzero(moves != self._visited[slots, distance], axis=1)
        is_fresh = (last == _NEVER) | ((down.min(axis=1) >= last) & (moved >= LEAST_MOVED))
        slots, distance = slots[is_fresh], distance[is_fresh]
        self._last_visit[slots, distance] = self._launch
        self._visited[slots, distance] = moves[is_fresh]
        return nearest.member[slots], distance

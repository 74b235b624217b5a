"""Where a launch leaves its results. A worker has two: it fills one while the other is copied."""

import threading
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.processor import Buffer, Processor
from gpusearch.jobs.batch import ROW, Batch, Shipment
from gpusearch.jobs.ranges import rising_order


class Outbox:
    def __init__(
        self, processor: Processor, result: np.dtype[np.void], room: int, moves: int
    ) -> None:
        self._results = processor.buffer(np.zeros(room, result))
        self._games = processor.buffer(np.zeros(room * moves, np.uint16))
        self._moves = moves
        self._sent: Shipment | None = None

    def emptied(self) -> tuple[Buffer, Buffer]:
        """The buffers of results and games, once the last shipment no longer needs them."""
        if self._sent:
            self._sent.fetch()
        self._sent = None
        return self._results, self._games

    def send(self, rows: int, games: int) -> Shipment:
        results, placements = self._results.send(rows), self._games.send(games * self._moves)
        gathered = cache(lambda: _gathered(results(), placements().reshape(games, self._moves)))
        lock = threading.Lock()

        def fetch() -> Batch:
            with lock:
                return gathered()

        self._sent = Shipment(rows, games, fetch)
        return self._sent


def _gathered(results: NDArray[np.void], games: NDArray[np.uint16]) -> Batch:
    """The one copy that the host needs also puts the restarts in order."""
    results = results.take(rising_order(results["number"]))
    rows = np.zeros(len(results), ROW)
    for field in ROW.names or ():
        rows[field] = results[field]
    return Batch(rows, games.take(results["game"][results["outcome"] == k.SOLVED], axis=0))

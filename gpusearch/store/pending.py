"""What a writer has been given for one job since its last commit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.batch import ROW, Batch, Best
from gpusearch.jobs.job import Job
from gpusearch.jobs.ranges import Ranges
from gpusearch.store.interleave import Block, in_order, joined, picked
from gpusearch.store.layout import ROW_COLUMNS
from gpusearch.store.share import Share


class Pending:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.bytes = 0
        self.checkpoints: dict[int, bytes] | None = None
        self.notes: dict[str, NDArray[Any]] = {}
        self._rows: list[Block] = []
        self._games: list[Block] = []
        self._weighted = False
        self._traces: dict[int, NDArray[np.uint8]] = {}
        self._best: Best | None = None
        self.add(Batch(np.zeros(0, ROW), np.zeros(0, np.uint16)))

    def add(self, batch: Batch) -> None:
        numbers, weights = batch.game_numbers, batch.log_weights
        games = np.array(batch.games, np.uint16).reshape(len(numbers), len(self.job.problem.turns))
        self._weighted |= weights is not None
        weights = np.zeros(len(numbers)) if weights is None else np.array(weights, np.float64)
        self._games.append((numbers, games, weights.reshape(len(numbers))))
        self._rows.append(tuple(batch.rows[name].copy() for name in ("number", *ROW_COLUMNS)))
        self._traces.update(batch.traces)
        self._best = max(filter(None, (self._best, batch.best)), default=None)
        self.bytes += batch.rows.nbytes + games.nbytes + sum(map(len, batch.traces.values()))

    def share(self, saved: Ranges) -> Share:
        """All of it in order, without the restarts that are `saved` already."""
        rows, games = in_order(joined(self._rows)), in_order(joined(self._games))
        ranges = Ranges.of(rows[0])
        if ranges & saved:
            ranges -= saved
            rows, games = (picked(block, ranges.holds(block[0])) for block in (rows, games))
        self._rows, self._games = [rows], [games]
        arrays = {
            "ranges": ranges.edges,
            **dict(zip(ROW_COLUMNS, rows[1:], strict=True)),
            "game_restarts": games[0],
            "games": games[1],
            **({"log_weights": games[2]} if self._weighted else {}),
            **_joined("trace", self._traces),
            **({} if self.checkpoints is None else _joined("checkpoint", self.checkpoints)),
            **{f"notes/{name}": note[None] for name, note in self.notes.items()},
        }
        steps, most = int(rows[1].sum()), int(rows[1].max(initial=0))
        return Share(self.job, arrays, len(games[0]), steps, most, self._best, tuple(self.notes))


def _joined(kind: str, pieces: Mapping[int, Any]) -> dict[str, NDArray[Any]]:
    return {
        f"{kind}_restarts": np.array(list(pieces), np.uint64),
        f"{kind}_ends": np.cumsum([len(piece) for piece in pieces.values()], dtype=np.uint64),
        f"{kind}s": np.frombuffer(b"".join(map(bytes, pieces.values())), np.uint8),
    }

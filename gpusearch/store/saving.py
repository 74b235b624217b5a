"""Laying jobs out in a new HDF5 file, block by block."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpusearch.rules.problem import Problem
from gpusearch.store.atomic import new_hdf5
from gpusearch.store.interleave import Block
from gpusearch.store.layout import CHUNK_BYTES, FORMAT, FORMAT_VERSION
from gpusearch.store.parts import PART_SUFFIX
from gpusearch.store.signature import JobSignature
from gpusearch.store.stored import Advance, StoredJob, unwatched, watched

# Every dataset goes through gzip for the sake of its checksum, which unlike Fletcher's also
# notices a chunk that has turned to zeros. Level 0 only copies.
_COPY, _QUICK, _TIGHT = 0, 1, 6


@dataclass(frozen=True)
class Contents:
    id: str
    jobs: Sequence[StoredJob]
    sessions: Sequence[dict[str, Any]]
    complete: bool

    @property
    def work(self) -> int:
        """What `save` will report to its `advance` in all."""
        return sum(stored.restarts + stored.games for stored in self.jobs)


def save(
    path: Path,
    contents: Contents,
    drafts: Path,
    confirm: Callable[[], None],
    advance: Advance = unwatched,
) -> None:
    """Replaces `path` atomically. A part lacks the tables and signatures of a run file."""
    is_part = path.suffix == PART_SUFFIX
    with new_hdf5(path, drafts, confirm) as (file, check):

        def step(count: int) -> None:
            check()
            advance(count)

        file.attrs.update(
            format=_text(FORMAT),
            format_version=FORMAT_VERSION,
            id=_text(contents.id),
            complete=np.uint8(contents.complete),
        )
        _put(file, "sessions", np.array([json.dumps(each) for each in contents.sessions], "S"))
        jobs, tables = file.create_group("jobs"), dict[object, h5py.Dataset]()
        for index, stored in enumerate(contents.jobs):
            group = jobs.create_group(str(index))
            group.attrs["job"] = _text(json.dumps(stored.job.to_json()))
            signature = None if is_part else JobSignature()
            _save_rows(group, stored, signature, step)
            _save_games(group, stored, signature, step)
            _save_extras(group, stored, step)
            if not is_part:
                group.attrs["signature"] = _text(str(signature))
                _save_tables(group, stored.job.problem, tables)


def _save_rows(
    group: h5py.Group, stored: StoredJob, signature: JobSignature | None, step: Advance
) -> None:
    _put(group, "ranges", stored.ranges.edges.reshape(-1, 2))
    most, total = max(share.most_steps for share in stored.shares), 0
    # Packing rows is the dearest thing here, so it is left for the file that is kept.
    shape, level = (stored.restarts,), _QUICK if signature else _COPY
    columns = _Columns(
        _create(group, "steps", shape, np.min_scalar_type(most), level),
        _create(group, "deepest", shape, np.uint8, level),
        _create(group, "outcome", shape, np.uint8, level),
    )
    for block in watched(stored.row_columns(), step):
        columns.append(block[1:])
        total += int(block[1].sum(dtype=np.uint64))
        if signature:
            signature.add_rows(block)
    group.attrs.update(total_steps=np.uint64(total), most_steps=np.uint64(most))


def _save_games(
    group: h5py.Group, stored: StoredJob, signature: JobSignature | None, step: Advance
) -> None:
    shape, moves = (stored.games,), len(stored.job.problem.turns)
    columns = _Columns(
        _create(group, "game_restarts", shape, np.uint64, _QUICK if signature else _COPY),
        _create(group, "games", (*shape, moves), np.uint16, _COPY),
        *([_create(group, "log_weights", shape, np.float64, _COPY)] if stored.weighted else []),
    )
    for block in watched(stored.game_columns(), step):
        columns.append(block)
        if signature:
            signature.add_games(block)


def _save_extras(group: h5py.Group, stored: StoredJob, step: Advance) -> None:
    if best := stored.best:
        record = {name: np.asarray(value).tolist() for name, value in best._asdict().items()}
        group.attrs["best"] = _text(json.dumps(record))
    if stored.traced:
        lengths = {n: at.stop - at.start for n, (_, at) in stored.trace_extents.items()}
        _save_joined(group, "trace", lengths, map(stored.trace, lengths), step)
    # In a part, an empty list of checkpoints withdraws those of the parts before it.
    if any(share.has("checkpoints") for share in stored.shares):
        states = stored.checkpoints
        lengths = {number: len(state) for number, state in states.items()}
        joined = np.frombuffer(b"".join(states.values()), np.uint8)
        _save_joined(group, "checkpoint", lengths, [joined], step)
    for name, note in stored.notes.items():
        _put(group, f"notes/{name}", note[None], _COPY)  # a scalar could have no checksum
        step(0)


def _save_joined(
    group: h5py.Group, kind: str, lengths: dict[int, int], pieces: Iterable[Any], step: Advance
) -> None:
    _put(group, f"{kind}_restarts", np.array(list(lengths), np.uint64))
    _put(group, f"{kind}_ends", np.cumsum(list(lengths.values()), dtype=np.uint64))
    column = _Columns(_create(group, f"{kind}s", (sum(lengths.values()),), np.uint8, _QUICK))
    for piece in pieces:
        column.append((piece,))
        step(0)


def _save_tables(group: h5py.Group, problem: Problem, tables: dict[object, h5py.Dataset]) -> None:
    """What it takes to draw a game without gpusearch. Jobs on one board share a table."""
    board, placements = problem.rules.board, problem.rules.placements
    _put(group, "turns", problem.turns)
    if placements in tables:
        group["placement_squares"] = tables[placements]
        return
    squares = placements.squares.astype(np.min_scalar_type(board.size))
    # Down a column the squares mostly count up, which packs to a few percent.
    tables[placements] = group.create_dataset(
        "placement_squares", data=squares, chunks=(len(squares), 1), **_filters(_TIGHT)
    )
    tables[placements].attrs["board_shape"] = board.shape


class _Columns:
    """Datasets that are filled side by side, from the top."""

    def __init__(self, *datasets: h5py.Dataset) -> None:
        self._datasets, self._filled = datasets, 0

    def append(self, block: Block) -> None:
        rows = slice(self._filled, self._filled + len(block[0]))
        for dataset, column in zip(self._datasets, block, strict=True):
            dataset[rows] = column.astype(dataset.dtype, copy=False)
        self._filled = rows.stop


def _put(group: h5py.Group, name: str, values: ArrayLike, level: int = _QUICK) -> None:
    array = np.asarray(values)
    _create(group, name, array.shape, array.dtype, level)[...] = array


def _create(
    group: h5py.Group, name: str, shape: tuple[int, ...], dtype: DTypeLike, level: int
) -> h5py.Dataset:
    if not math.prod(shape):
        return group.create_dataset(name, shape, dtype)
    # Chunks of equal length, because the last one takes its full room however little it holds.
    pieces = math.ceil(math.prod(shape) * np.dtype(dtype).itemsize / CHUNK_BYTES)
    chunks = (math.ceil(shape[0] / pieces), *shape[1:])
    return group.create_dataset(name, shape, dtype, chunks=chunks, **_filters(level))


def _filters(level: int) -> dict[str, Any]:
    return {"compression": "gzip", "compression_opts": level, "shuffle": level != _COPY}


def _text(text: str) -> np.bytes_:
    """A string of fixed length: HDF5 keeps the others where no checksum covers them."""
    return np.bytes_(text.encode())

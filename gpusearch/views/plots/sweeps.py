"""A sweep's cells, by the first two pieces that they pin."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.image import AxesImage
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from gpusearch.analysis.study import Study
from gpusearch.analysis.sums import Floats
from gpusearch.jobs.batch import Outcome
from gpusearch.jobs.job import MAX_RESTART, Job
from gpusearch.store.stored import StoredJob
from gpusearch.tasks.sweep import CellState, Sweep, cell_states, job_cells
from gpusearch.views.boards import palette
from gpusearch.views.plots.matrices import table
from gpusearch.views.plots.panels import SERIES, Panel, colour_bar
from gpusearch.words import counted

_COLOURS = {
    CellState.SOLVED: SERIES[0],
    CellState.IMPOSSIBLE: palette.INK,
    CellState.OPEN: SERIES[4],
}


def sweep(study: Study) -> Iterator[Panel]:
    for file, stored in study.jobs:
        if not isinstance((job := stored.job).task, Sweep):
            continue
        counts, pinned = cell_counts(stored), job_cells(job).shape[1]
        title = f"{file}: {job.problem.family}, {counted(pinned, 'opener')}"
        if pinned <= 2:
            yield Panel(title, partial(_draw_cells, stored, counts), 4.8 if pinned == 2 else 2.2)
            continue
        for state in _COLOURS:
            if state == CellState.SOLVED or counts[state].any():
                yield Panel(title, partial(_draw_shares, job, counts, state), 4.7)


def cell_counts(stored: StoredJob) -> Floats:
    """By state, first piece and second piece."""
    states = cell_states(stored)
    return np.array([_by_pieces(stored.job, states == state) for state in CellState])


def cell_steps(stored: StoredJob) -> Floats:
    """By first and second piece, the steps of every attempt up to a cell's first game."""
    count = len(job_cells(stored.job))
    steps, solving = np.zeros(count), np.full(count, MAX_RESTART)
    for rows in stored.row_blocks():  # in the order of their numbers
        numbers, solved = rows["number"].astype(np.int64), rows["outcome"] == Outcome.SOLVED
        np.minimum.at(solving, numbers[solved] % count, numbers[solved])
        needed = numbers <= solving[numbers % count]
        steps += np.bincount(numbers % count, rows["steps"] * needed, count)
    return _by_pieces(stored.job, steps)


def _by_pieces(job: Job, values: NDArray[Any]) -> Floats:
    """The cells' values, summed by first and second piece. A sweep of one opener has one row."""
    pieces = len(job.problem.rules.sizes)
    pinned = job_cells(job).T[:2].astype(np.intp)
    shape = (pieces,) * len(pinned)
    sums = np.bincount(np.ravel_multi_index(tuple(pinned), shape), values, pieces ** len(pinned))
    return sums.astype(float).reshape(-1, pieces)


def _draw_cells(stored: StoredJob, counts: Floats, axes: Axes) -> None:
    solved, job = counts[CellState.SOLVED] > 0, stored.job
    steps = np.where(solved, np.maximum(cell_steps(stored), 1), np.nan)
    scale = LogNorm(steps[solved].min(initial=100), steps[solved].max(initial=1000))
    shades = [palette.blend(SERIES[0], palette.PAPER, 0.8), SERIES[0]]
    blues = LinearSegmentedColormap.from_list("steps", shades)
    image = _matrix(axes, job, counts, steps, colours=blues, norm=scale)
    rows, columns = _swept(counts)
    for state, marker in ((CellState.IMPOSSIBLE, "x"), (CellState.OPEN, "o")):
        down, across = np.nonzero(counts[state][rows][:, columns])
        axes.scatter(across, down, 22, _COLOURS[state], marker=marker)
    solved_cells, impossible, unsettled = (f"{counts[state].sum():,.0f}" for state in _COLOURS)
    tally = f"{solved_cells} solved, {impossible} impossible (crosses), {unsettled} open (dots)"
    colour_bar(axes, image, f"steps to solve\n{tally}", format=EngFormatter(sep=""))


def _draw_shares(job: Job, counts: Floats, state: CellState, axes: Axes) -> None:
    total = counts.sum(axis=0)
    shares = np.where(total, 100 * counts[state] / np.maximum(total, 1), np.nan)
    colours = LinearSegmentedColormap.from_list("shares", [palette.PAPER, _COLOURS[state]])
    # The other states are rare, and one cell among hundreds must still show.
    least = 10 / total.max()
    scale = Normalize(0, 100) if state == CellState.SOLVED else LogNorm(least, 100)
    image = _matrix(axes, job, counts, np.maximum(shares, least), colours=colours, norm=scale)
    amount = f"{counts[state].sum():,.0f} of {total.sum():,.0f}"
    colour_bar(axes, image, f"% of cells {state.name.lower()} ({amount})", format="%g")


def _swept(counts: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and the columns that hold a cell."""
    return np.flatnonzero(counts.sum(axis=(0, 2))), np.flatnonzero(counts.sum(axis=(0, 1)))


def _matrix(axes: Axes, job: Job, counts: Floats, values: Floats, **style: Any) -> AxesImage:
    names, (rows, columns) = np.array(list(job.problem.rules.sizes)), _swept(counts)
    pairs = job_cells(job).shape[1] > 1
    firsts = names[rows].tolist() if pairs else []
    image = table(axes, values[rows][:, columns], firsts, names[columns].tolist(), **style)
    axes.hlines(np.arange(1, len(rows)) - 0.5, *axes.get_xlim(), palette.BOARD, linewidth=0.5)
    axes.vlines(np.arange(1, len(columns)) - 0.5, *axes.get_ylim(), palette.BOARD, linewidth=0.5)
    axes.set(xlabel="second piece" if pairs else "first piece", ylabel="first piece" * pairs)
    return image

"""A sweep's cells, by the first two pieces that they pin."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm, Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from gpusearch.analysis.study import Study
from gpusearch.analysis.sums import Floats
from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import cells
from gpusearch.search.sweep import CellState, cell_states
from gpusearch.store.stored import StoredJob
from gpusearch.views import palette
from gpusearch.views.plots.matrices import table
from gpusearch.views.plots.panels import SERIES, Panel, colour_bar

_COLOURS = {
    CellState.SOLVED: SERIES[0],
    CellState.IMPOSSIBLE: palette.INK,
    CellState.OPEN: SERIES[4],
}


def sweep(study: Study) -> Iterator[Panel]:
    for file, stored in study.jobs:
        if (job := stored.job).kind != "sweep":
            continue
        counts, pinned = cell_counts(stored), job.extra["openers"]
        title = f"{file}: {job.problem.family}, {pinned} opener{'s' * (pinned > 1)}"
        if pinned <= 2:
            yield Panel(title, partial(_draw_states, job, counts), 4.3 if pinned == 2 else 1.6)
            continue
        for state in _COLOURS:
            if state == CellState.SOLVED or counts[state].any():
                yield Panel(title, partial(_draw_shares, job, counts, state), 4.5)


def cell_counts(stored: StoredJob) -> Floats:
    """By state, first piece and second piece. A sweep of one opener has one row."""
    rules = stored.job.problem.rules
    pinned, pieces = cells(rules, stored.job.extra["openers"]).T[:2], len(rules.sizes)
    counts = np.zeros((len(CellState), pieces if len(pinned) == 2 else 1, pieces))
    np.add.at(counts, (cell_states(stored), pinned[0] if len(pinned) == 2 else 0, pinned[-1]), 1)
    return counts


def _draw_states(job: Job, counts: Floats, axes: Axes) -> None:
    colours = ListedColormap([_COLOURS[state] for state in CellState])
    states = np.where(counts.any(axis=0), counts.argmax(axis=0), np.nan)
    _matrix(axes, job, counts, states, colours=colours, vmin=0, vmax=len(CellState) - 1)
    keys = [
        Patch(color=colour, label=f"{counts[state].sum():,.0f} {state.name.lower()}")
        for state, colour in _COLOURS.items()
    ]
    below = (0.5, -0.13 if len(states) > 1 else -2.6)
    axes.legend(handles=keys, loc="upper center", bbox_to_anchor=below, ncols=3, handlelength=1)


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


def _matrix(axes: Axes, job: Job, counts: Floats, values: Floats, **style: Any) -> AxesImage:
    names, swept = np.array(list(job.problem.rules.sizes)), counts.any(axis=0)
    rows, columns = swept.any(axis=1), swept.any(axis=0)
    pairs = len(rows) > 1
    firsts = names[rows].tolist() if pairs else []
    image = table(axes, values[rows][:, columns], firsts, names[columns].tolist(), **style)
    axes.hlines(np.arange(1, rows.sum()) - 0.5, *axes.get_xlim(), palette.BOARD, linewidth=0.5)
    axes.vlines(np.arange(1, columns.sum()) - 0.5, *axes.get_ylim(), palette.BOARD, linewidth=0.5)
    axes.set(xlabel="second piece" if pairs else "first piece", ylabel="first piece" * pairs)
    return image

"""Plots of how long restarts take, and of what each budget yields."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from gpusearch.analysis.budget_figures import search_words
from gpusearch.analysis.budgets import BudgetCurve
from gpusearch.analysis.restarts import Pool
from gpusearch.analysis.study import Study
from gpusearch.analysis.tally import Interval
from gpusearch.views.boards import palette
from gpusearch.views.plots.charts import band
from gpusearch.views.plots.panels import SERIES, Panel, legend, per_cent
from gpusearch.words import counted

_NO_GAME = "no restart was solved"


def budget(study: Study) -> Iterator[Panel]:
    for pool in study.pools:
        yield Panel(_title(pool, study), partial(_draw_success, pool.curve))
        yield Panel(_title(pool, study), partial(_draw_yield, pool.curve))


def survival(study: Study) -> Iterator[Panel]:
    for pool in study.pools:
        yield Panel(_title(pool, study), partial(_draw_survival, pool.curve), 3.5)


def _title(pool: Pool, study: Study) -> str:
    first, *others = dict.fromkeys(each.file for each in pool.members)
    family = pool.members[0].job.problem.family
    return f"{first}{' and others' * bool(others)}: {family}, {search_words(pool, study.pools)}"


def _restarts(curve: BudgetCurve) -> str:
    return counted(int(curve.watched[0]), "restart")


def _draw_success(curve: BudgetCurve, axes: Axes) -> None:
    _against_steps(axes, curve, curve.success, f"solved, of {_restarts(curve)}")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(per_cent)


def _draw_yield(curve: BudgetCurve, axes: Axes) -> None:
    per_million = Interval(*(1e6 * part for part in curve.games_per_step))
    _against_steps(axes, curve, per_million, "games per million steps")
    axes.set_ylim(bottom=0)
    if curve.best is None or curve.best_range is None:
        axes.set_ylim(top=4 * per_million.high[-1])  # the bound is of use only at long budgets
        _verdict(axes, _NO_GAME)
        return
    axes.set_ylim(top=1.25 * per_million.high[per_million.value > 0].max())
    if curve.restarting_pays:
        axes.axvspan(*curve.best_range, ymax=0.88, color=SERIES[1], alpha=0.12, linewidth=0)
        axes.axvline(curve.best, ymax=0.88, color=SERIES[1], linewidth=1, linestyle="--")
        _verdict(axes, f"best near {curve.best:,} steps")
    else:
        _verdict(axes, "no sign that restarting sooner pays")


def _draw_survival(curve: BudgetCurve, axes: Axes) -> None:
    solved = curve.success
    left = Interval(*(np.round(1 - part, 12) for part in (solved.value, solved.high, solved.low)))
    shown = _against_steps(axes, curve, left, "no game yet")
    steps, lowest = curve.budgets[shown], left.value[left.value > 0].min(initial=1)
    if curve.dry.any():
        style = {"color": SERIES[2], "linewidth": 1.3, "linestyle": ":", "gid": "series"}
        axes.plot(steps, curve.running[shown], label="still running", **style)  # type: ignore[arg-type]
        lowest = curve.running[curve.running > 0].min(initial=1)
    if (cut := curve.cut[shown] > 0).any():
        marks = {"color": palette.INK, "markersize": 8, "gid": "series", "label": "cut off"}
        axes.plot(steps[cut], left.value[shown][cut], "|", **marks)  # type: ignore[arg-type]
    if curve.best is None:
        axes.text(0.5, 0.5, _NO_GAME, color=SERIES[1], ha="center", transform=axes.transAxes)
    elif curve.restarting_pays:
        best = {"gid": "series", "label": f"best budget, {curve.best:,}"}
        axes.axvline(curve.best, color=SERIES[1], linewidth=1, linestyle="--", **best)  # type: ignore[arg-type]
    axes.set(xlabel="steps", ylabel=f"share of {_restarts(curve)}")
    if lowest < 0.1:
        axes.set(yscale="log", ylim=(lowest / 2, 1.3))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(per_cent)
    legend(axes, 2)


def _against_steps(axes: Axes, curve: BudgetCurve, found: Interval, label: str) -> slice:
    """Draws from a little before the quickest game, and returns which budgets those are."""
    quickest = curve.budgets[(curve.games > 0).argmax()]
    shown = slice(np.searchsorted(curve.budgets, quickest // 2), None)
    band(axes, curve.budgets[shown], found.at(shown), 0, label)
    axes.set(xscale="log", xlabel="budget, in steps", ylabel=label)
    narrow = curve.budgets[-1] < 100 * curve.budgets[shown][0]
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid()
    return shown


def _verdict(axes: Axes, text: str) -> None:
    axes.text(0.98, 0.98, text, color=SERIES[1], ha="right", va="top", transform=axes.transAxes)

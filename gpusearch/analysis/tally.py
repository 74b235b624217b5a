"""Sums over any number of games in flat memory, and 95% intervals for any figure made of them.

Consecutive games are summed in batches, which merge in pairs as they fill. An interval comes from
leaving out one batch at a time. Batches, unlike single games, allow for neighbours in a file being
alike, as those of a walk are.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from gpusearch.analysis.sums import Figures, Floats, Sums, summed
from gpusearch.measuring.games import Games
from gpusearch.measuring.measured import Measured
from gpusearch.rules.ruleset import Ruleset

MAX_BATCHES = 64
ENOUGH_GAMES = 100  # effective ones; fewer give mostly noise
Z = 1.959964  # 95% of a normal distribution lies within this many deviations


class Interval(NamedTuple):
    """Arrays of one shape. NaN stands for no value, or for too few games to give an interval."""

    value: Floats
    low: Floats
    high: Floats

    def at(self, index: Any) -> "Interval":
        return Interval(*(np.asarray(part[index]) for part in self))

    def clipped(self, least: float = 0, most: float = np.inf) -> "Interval":
        return Interval(*(np.clip(part, least, most) for part in self))

    def to_json(self) -> dict[str, Any] | None:
        if np.isnan(self.value).all():
            return None
        plain = (np.where(np.isfinite(part), part, np.array(None)).tolist() for part in self)
        return dict(zip(self._fields, plain, strict=True))

    def text(self, form: str = ".3f") -> str:
        if np.isnan(self.value):
            return "does not apply"
        value, low, high = (format(float(part), form) for part in self)
        return f"{value} ({low} to {high})" if np.isfinite(self.high) else value


class Tally:
    """Add every game before asking for a figure. Only those of a sample have intervals."""

    def __init__(self, rules: Ruleset, is_sample: bool = True) -> None:
        self.rules, self.is_sample = rules, is_sample
        self.games = 0
        self.examples: list[Games] = []  # the first game of each batch
        self._batches: list[Sums] = []
        self._batch_games = 1

    def add(self, measured: Measured, weights: Floats) -> None:
        done = 0
        while done < len(weights):
            if self.games == MAX_BATCHES * self._batch_games:
                self._batches = list(map(_added, self._batches[::2], self._batches[1::2]))
                self._batch_games *= 2
                del self.examples[1::2]
            begun = self.games % self._batch_games
            count = min(self._batch_games - begun, len(weights) - done)
            sums = summed(measured, slice(done, done + count), weights)
            if begun:
                sums = _added(self._batches.pop(), sums)
            else:
                self.examples.append(measured.games[np.array([done])])
            self._batches.append(sums)
            self.games, done = self.games + count, done + count

    @cached_property
    def figures(self) -> Figures:
        return self._weighted(np.ones((1, len(self._batches))))[0]

    @property
    def draws(self) -> float:
        """The independent games that these are worth, or NaN if they were not drawn at all."""
        return self.figures.effective_games if self.is_sample else np.nan

    @cached_property
    def replicates(self) -> list[Figures]:
        """The figures without each batch in turn."""
        return self._weighted(1 - np.eye(len(self._batches)))

    def share(self, figure: Callable[[Figures], ArrayLike]) -> Interval:
        """For a share of games. Batches that all agree, say on 0, do not make it certain."""
        value, low, high = estimate(figure, self).clipped(0, 1)
        least = wilson(value, self.draws)
        return Interval(value, np.fmin(low, least.low), np.fmax(high, least.high))

    def lift(self, kind: str) -> Interval:
        """`Figures.lift`. A contact too rare to have been seen may still be as common as chance."""
        value, low, high = estimate(lambda figures: figures.lift(kind), self).clipped()
        figures = self.figures
        # A symmetric game repeats a contact for each colour.
        unseen = self.rules.colours * wilson(0, self.draws).high
        with np.errstate(divide="ignore", invalid="ignore"):
            return Interval(value, low, np.maximum(high, value + unseen / figures.chance(kind)))

    def _weighted(self, weights: Floats) -> list[Figures]:
        names = list(self._batches[0])
        sums = [np.tensordot(weights, [batch[n] for batch in self._batches], 1) for n in names]
        rows = zip(*sums, strict=True)
        return [Figures(self.rules, dict(zip(names, row, strict=True))) for row in rows]


def _added(one: Sums, other: Sums) -> Sums:
    return {name: one[name] + other[name] for name in one}


def estimate(figure: Callable[..., ArrayLike], *tallies: Tally) -> Interval:
    """`figure` takes the `Figures` of each tally. The tallies must be independent."""
    whole = [tally.figures for tally in tallies]
    with np.errstate(divide="ignore", invalid="ignore"):
        value = np.asarray(figure(*whole), float)
        variance = np.zeros_like(value)
        for k, tally in enumerate(tallies):
            without = [figure(*whole[:k], part, *whole[k + 1 :]) for part in tally.replicates]
            variance += np.var(np.array(without, float), axis=0) * (len(without) - 1)
        # A few heavy games can leave fewer independent values than there are batches.
        values = np.min([(len(tally.replicates), tally.draws) for tally in tallies])
        reach = np.sqrt(variance) * (stdtrit(values - 1, 0.975) if values > 1.5 else np.nan)
    return Interval(value, value - reach, value + reach)


def wilson(share: ArrayLike, trials: ArrayLike) -> Interval:
    """Wilson's score interval."""
    p, n = np.asarray(share, float), np.asarray(trials, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        middle = (n * p + Z**2 / 2) / (n + Z**2)
        reach = Z * np.sqrt(n * p * (1 - p) + Z**2 / 4) / (n + Z**2)
    return Interval(p, np.clip(middle - reach, 0, p), np.clip(middle + reach, p, 1))

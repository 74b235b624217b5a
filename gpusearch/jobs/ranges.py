"""Sets of restart numbers. A run is one long range, and a sweep may be a million short ones."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.uint64]
_SPARSEST = 32  # numbers spanned for each one given, beyond which sorting them is quicker


class Ranges:
    """An immutable set with `|`, `&`, `-`, `in` and `len`. Iterating gives each `range` in turn."""

    def __init__(self, edges: ArrayLike = ()) -> None:
        """`edges` rise strictly: a start, its stop (the first number left out), the next start."""
        self.edges: Numbers = np.asarray(edges, np.uint64).reshape(-1)
        self.starts, self.stops = self.edges[::2], self.edges[1::2]

    @classmethod
    def span(cls, start: int, stop: int) -> "Ranges":
        return cls([start, stop] if start < stop else [])

    @classmethod
    def of(cls, numbers: ArrayLike) -> "Ranges":
        """The set of these numbers, which may come in any order and may repeat."""
        rising = np.asarray(numbers, np.uint64)
        if not len(rising):
            return cls()
        if (rising[1:] < rising[:-1]).any():
            rising = np.sort(rising, kind="stable")
        breaks = np.flatnonzero(np.diff(rising) > 1)
        firsts, lasts = rising[np.r_[0, breaks + 1]], rising[np.r_[breaks, -1]]
        return cls(np.column_stack([firsts, lasts + 1]))

    @property
    def size(self) -> int:
        """As `len`, which Python limits to 2**63 - 1."""
        return int(self._before[-1])

    @property
    def start(self) -> int:
        """The lowest number, or 0 if there is none."""
        return int(self.edges[0]) if self else 0

    @property
    def stop(self) -> int:
        """One more than the highest number, or 0 if there is none."""
        return int(self.edges[-1]) if self else 0

    def holds(self, numbers: ArrayLike) -> NDArray[np.bool_]:
        """For each number, whether it is in the set."""
        passed = np.searchsorted(self.edges, np.asarray(numbers, np.uint64), side="right")
        return np.asarray(passed % 2 == 1)

    def numbers(self, first: int = 0, last: int | None = None) -> Numbers:
        """What the slice `[first:last]` of all the numbers, in rising order, would hold."""
        part = self.sliced(first, last)
        numbers = np.arange(part.size, dtype=np.uint64)
        lengths = (part.stops - part.starts).astype(np.intp)
        numbers += np.repeat(part.starts - part._before[:-1], lengths)
        return numbers

    def sliced(self, first: int = 0, last: int | None = None) -> "Ranges":
        """The set of `numbers(first, last)`."""
        last = self.size if last is None else min(last, self.size)
        if first >= last:
            return Ranges()
        low, high = np.searchsorted(self._before, np.array([first, last - 1], np.uint64), "right")
        edges = self.edges[2 * low - 2 : 2 * high].copy()
        edges[0] += np.uint64(first) - self._before[low - 1]
        edges[-1] -= self._before[high] - np.uint64(last)
        return Ranges(edges)

    def __or__(self, other: "Ranges") -> "Ranges":
        return self._combined(other, np.logical_or)

    def __and__(self, other: "Ranges") -> "Ranges":
        return self._combined(other, np.logical_and)

    def __sub__(self, other: "Ranges") -> "Ranges":
        return self._combined(other, np.greater)

    def __contains__(self, number: int) -> bool:
        return 0 <= number < self.stop and bool(self.holds(number))

    def __iter__(self) -> Iterator[range]:
        return map(range, self.starts.tolist(), self.stops.tolist())

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return bool(len(self.edges))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranges) and np.array_equal(self.edges, other.edges)

    def __repr__(self) -> str:
        return f"Ranges({self.edges})"

    def __str__(self) -> str:
        shown = [
            f"{span.start:,}" + (f" to {span[-1]:,}" if span[-1] > span.start else "")
            for span in Ranges(self.edges[:6])
        ]
        more = len(self.starts) - len(shown)
        return "; ".join(shown + [f"and {more:,} more"] * bool(more)) or "none"

    @cached_property
    def _before(self) -> Numbers:
        """How many numbers come before each range, and then how many there are in all."""
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.stops - self.starts)])

    def _combined(self, other: "Ranges", keep: np.ufunc) -> "Ranges":
        """Walks along the edges of both sets, and keeps those at which the answer changes."""
        edges = np.concatenate([self.edges, other.edges])
        order = np.argsort(edges, kind="stable")  # linear, since both halves are sorted
        edges, ours = edges[order], order < len(self.edges)
        inside = keep(np.logical_xor.accumulate(ours), np.logical_xor.accumulate(~ours))
        settled = np.ones(len(edges), bool)  # an edge of both sets counts once, after both
        settled[:-1] = edges[:-1] != edges[1:]
        return Ranges(edges[settled][np.diff(inside[settled], prepend=False)])


def rising_order(numbers: Numbers) -> NDArray[np.integer]:
    """As argsort. Numbers that lie close together and all differ need no comparing."""
    offsets = numbers - numbers.min(initial=2**64 - 1)
    span = int(offsets.max(initial=0)) + 1
    if span < min(_SPARSEST * len(numbers), 2**31):
        order = np.full(span, -1, np.int32)
        order[offsets.view(np.int64)] = np.arange(len(numbers), dtype=np.int32)
        order = order[order >= 0]
        if len(order) == len(numbers):
            return order
    return np.argsort(numbers, kind="stable")

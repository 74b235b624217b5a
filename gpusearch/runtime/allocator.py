"""Which worker has which restart numbers. Each takes the lowest that are left.

A GPU finishes far more restarts than a CPU thread, but each of them far more slowly. So where both
work, the lowest unfinished numbers, for which a result waits, go to the threads: those that a GPU
has had for a while are handed over, with their states.
"""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np

from gpusearch.jobs.ranges import Ranges

BACKLOG_GAMES = 2**18  # that all workers together may be ahead of the host
_LEAST_ASSIGNMENT = 2**14  # that the backlog may cut one to; it fills any GPU
_RECENT_CALLS = 3  # a restart that is still there after these is a long one
_AWAITED_PER_THREAD = 2  # one to run, and one that is ready for when it ends
_FLOOD = 2**13  # restarts in a GPU's batch; beside more, the host needs the threads' cores

States = dict[int, bytes]


@dataclass(eq=False)
class Assignee:
    """A worker, as the allocator and the scheduler know it."""

    name: str
    ready: bool = False
    slots: int = 0  # 0 if it cannot hand restarts over
    held: Ranges = field(default_factory=Ranges)  # assigned, and not yet received by the host
    recent: deque[Ranges] = field(default_factory=lambda: deque(maxlen=_RECENT_CALLS))
    ended: int = 0  # restarts in its last batch
    posted: int = 0  # batches that the host has not received
    stalled: bool = False  # whether it had to wait for the host after its last batch
    lost: BaseException | None = None  # why one of them did not arrive

    @property
    def overdue(self) -> Ranges:
        return self.held - _union(self.recent)


class Allocator:
    """Hold `change` for every use. `states` are checkpoints to go on from."""

    def __init__(self, states: States) -> None:
        self.change = threading.Condition()
        self.assignees: list[Assignee] = []
        self.states = dict(states)
        self.wanted, self._todo = Ranges(), Ranges()

    def offer(self, wanted: Ranges, done: Ranges) -> None:
        self.wanted, self._todo = wanted, wanted - done - _union(h.held for h in self.assignees)
        self.change.notify_all()

    def available(self, assignee: Assignee) -> Ranges:
        if assignee in self._relief:
            return Ranges() if self._flooded else self._todo
        return self._todo - self._awaited() if self._relief else self._todo

    def assign(self, assignee: Assignee, capacity: int, is_idle: bool) -> tuple[Ranges, States]:
        """Restarts to begin, and restarts to go on with."""
        todo, relief = self.available(assignee), self._relief
        peers = [other for other in self.assignees if (other in relief) == (assignee in relief)]
        # Near the end the assignments shrink, so that nobody idles while another has a queue.
        idle = 0 if is_idle else sum(not other.held for other in peers if other is not assignee)
        share = -(-max(todo.size - idle, 0) // (2 * len(peers) - 1))
        # While the host is behind, small batches keep more of its stages busy at once.
        most = max(BACKLOG_GAMES // len(peers) // (8 if assignee.stalled else 1), _LEAST_ASSIGNMENT)
        assigned = todo.sliced(0, min(max(capacity, is_idle), share, most))
        self._todo -= assigned
        assignee.held |= assigned
        assignee.recent.append(assigned)
        states = {number: self.states[number] for number in among(self.states, assigned)}
        return assigned - Ranges.of(list(states)) if states else assigned, states

    def misplaced(self, assignee: Assignee) -> Ranges:
        """The long restarts that this assignee should give up: for a thread, or for lower ones."""
        if not (assignee.slots and self._relief) or self._flooded:
            return Ranges()
        overdue, awaited = assignee.overdue, self._awaited()
        return overdue - awaited if assignee in self._relief else overdue & awaited

    def take_back(self, assignee: Assignee, numbers: Ranges, states: States) -> None:
        assignee.held -= numbers
        self._todo |= numbers & self.wanted
        self.states |= states
        self.change.notify_all()

    def finish(self, assignee: Assignee, numbers: Ranges) -> None:
        assignee.held -= numbers
        for number in among(self.states, numbers):
            del self.states[number]

    @property
    def _relief(self) -> list[Assignee]:
        """The CPU threads that work beside GPUs."""
        beside = any(assignee.slots > 1 for assignee in self.assignees)
        return [assignee for assignee in self.assignees if beside and assignee.slots == 1]

    @property
    def _flooded(self) -> bool:
        return any(assignee.slots > 1 and assignee.ended > _FLOOD for assignee in self.assignees)

    def _awaited(self) -> Ranges:
        relief = self._relief
        held = (
            assignee.held if assignee in relief else assignee.overdue for assignee in self.assignees
        )
        count = 0 if self._flooded else _AWAITED_PER_THREAD * len(relief)
        return ((self._todo | _union(held)) & self.wanted).sliced(0, count)


def among(states: States, numbers: Ranges) -> list[int]:
    if not (states and numbers):
        return []
    saved = np.fromiter(states, np.uint64, len(states))
    return list(saved[numbers.holds(saved)].tolist())


def _union(sets: Iterable[Ranges]) -> Ranges:
    return reduce(or_, sets, Ranges())

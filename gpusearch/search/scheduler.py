"""A thread for each worker. Each takes the lowest numbers left, and posts batches to the host."""

import atexit
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np

from gpusearch.backends.worker import Worker
from gpusearch.errors import GpusearchError, InputError
from gpusearch.jobs.batch import Batch
from gpusearch.jobs.ranges import Ranges

BACKLOG = 8  # batches that one worker may be ahead of the host
FIRST_CHECKPOINT_SECONDS = 5.0  # then twice as long each time, up to the next
CHECKPOINT_SECONDS = 60.0
_GRACE_SECONDS = 1.5  # for a worker to end its call after a stop
_YOUNG_CALLS = 2  # a restart no older than this is cheaper to redo than to save

States = dict[int, bytes]
Delivery = tuple[Batch, Ranges]


@dataclass(eq=False)
class _Hand:
    name: str
    held: Ranges = field(default_factory=Ranges)  # dealt, and not yet received by the host
    room: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(BACKLOG))
    ready: bool = False


class Scheduler:
    """Its public methods belong to one thread, the host. `states` are checkpoints to go on from."""

    def __init__(self, states: States, say: Callable[[str], None]) -> None:
        self.states = dict(states)
        self.checkpoints = 0  # how often `states` has been refreshed
        self.began: float | None = None  # when the first worker was ready
        self.failure: GpusearchError | None = None  # of the last worker, if none is left
        self._untold: list[GpusearchError] = []
        self._say = say
        self._wanted, self._todo = Ranges(), Ranges()
        self._hands: list[_Hand] = []
        self._hired = 0
        self._stalled = 0.0
        self._stopping = False
        self._change = threading.Condition()
        # A batch, a checkpoint, or how a thread ended. Each hand's `room` bounds it.
        self._post: queue.SimpleQueue[tuple[_Hand, Batch | States | BaseException | None]]
        self._post = queue.SimpleQueue()

    @property
    def workers(self) -> int:
        return len(self._hands)

    @property
    def stalled(self) -> float:
        """The seconds for which the average worker has waited for the host."""
        return self._stalled / max(self._hired, 1)

    def hire(self, name: str, make: Callable[[], Worker]) -> None:
        hand = _Hand(name)
        self._hands.append(hand)
        self._hired += 1
        threading.Thread(target=self._thread, args=(hand, make), daemon=True).start()
        self._tell_failures()

    def offer(self, wanted: Ranges, done: Ranges) -> None:
        """Set the numbers to be run. `done` has all that was received of them."""
        if wanted is not self._wanted:
            with self._change:
                taken = reduce(or_, (hand.held for hand in self._hands), done)
                self._wanted, self._todo = wanted, wanted - taken
                self._change.notify_all()

    def receive(self, timeout: float) -> Delivery | None:
        """The next batch, or None if the time passes or something else comes."""
        try:
            hand, item = self._post.get(timeout=max(timeout, 0))
        except queue.Empty:
            return None
        if isinstance(item, Batch):
            hand.room.release()
            numbers = Ranges.of(item.rows["number"])
            with self._change:
                hand.held -= numbers
                for number in _among(self.states, numbers):
                    del self.states[number]
            return item, numbers
        if isinstance(item, dict):
            with self._change:
                self.states |= item
            self.checkpoints += bool(item)
        else:
            self._dismiss(hand, item)
        return None

    def stop(self) -> None:
        """Ask the threads to checkpoint and end."""
        with self._change:
            self._stopping = True
            self._change.notify_all()
        for hand in self._hands:
            hand.room.release(2)

    def drain(self) -> Iterator[Delivery]:
        """Stop, and receive all that is left. A worker that is compiling or hangs is left out."""
        self.stop()
        deadline = time.monotonic() + _GRACE_SECONDS
        while not self._post.empty() or (
            time.monotonic() < deadline and any(hand.ready for hand in self._hands)
        ):
            if delivery := self.receive(deadline - time.monotonic()):
                yield delivery

    def _dismiss(self, hand: _Hand, error: BaseException | None) -> None:
        with self._change:
            self._hands.remove(hand)
            self._todo |= hand.held & self._wanted
            self._change.notify_all()
        if error is None:
            return
        if isinstance(error, InputError) or not isinstance(error, GpusearchError | MemoryError):
            raise error
        why = str(error) or "It ran out of memory."
        self.failure = GpusearchError(
            f"{hand.name} {'failed' if hand.ready else 'is refused'}. {why}"
        )
        self._untold.append(self.failure)
        self._tell_failures()

    def _tell_failures(self) -> None:
        """Until someone can take over, a failure may yet be the error that ends the run."""
        while self._untold and self._hands and not self._stopping:
            self._say(f"{self._untold.pop(0)} The others take over its restarts.")

    def _thread(self, hand: _Hand, make: Callable[[], Worker]) -> None:
        def finish() -> None:  # a process that ends beneath a running kernel or compiler may crash
            self.stop()
            thread.join()

        thread, ending = threading.current_thread(), None
        atexit.register(finish)
        try:
            worker = make()
            self.began, hand.ready = self.began or time.monotonic(), True
            self._drive(hand, worker)
        except BaseException as error:
            ending = error
        self._post.put((hand, ending))
        atexit.unregister(finish)

    def _drive(self, hand: _Hand, worker: Worker) -> None:
        young: deque[Ranges] = deque(maxlen=_YOUNG_CALLS)
        interval = FIRST_CHECKPOINT_SECONDS
        due = time.monotonic() + interval
        while not self._stopping:
            fresh, states = self._deal(hand, worker.appetite, wait=not worker.busy)
            young.append(fresh)
            if states:
                worker.restore(states)
            if fresh:
                worker.give(fresh.numbers())
            if worker.busy:
                self._deliver(hand, worker.advance())
            if worker.busy and (self._stopping or time.monotonic() >= due):
                states = worker.checkpoint()
                for number in _among(states, reduce(or_, young)):
                    del states[number]
                self._post.put((hand, states))
                interval = min(2 * interval, CHECKPOINT_SECONDS)
                due = time.monotonic() + interval

    def _deal(self, hand: _Hand, appetite: int, wait: bool) -> tuple[Ranges, States]:
        with self._change:
            self._change.wait_for(lambda: self._todo or self._stopping or not wait)
            if self._stopping:
                return Ranges(), {}
            # Near the end the deals shrink, so that nobody idles while another has a queue.
            idle = 0 if wait else sum(not other.held for other in self._hands if other is not hand)
            share = -(-max(self._todo.size - idle, 0) // (2 * len(self._hands) - 1))
            count = min(max(appetite, wait), share)
            dealt, self._todo = self._todo.sliced(0, count), self._todo.sliced(count)
            hand.held |= dealt
            states = {number: self.states[number] for number in _among(self.states, dealt)}
        return dealt - Ranges.of(list(states)) if states else dealt, states

    def _deliver(self, hand: _Hand, batch: Batch) -> None:
        self._post.put((hand, batch))
        if not hand.room.acquire(blocking=False):
            began = time.monotonic()
            hand.room.acquire()
            self._stalled += time.monotonic() - began


def _among(states: States, numbers: Ranges) -> list[int]:
    if not (states and numbers):
        return []
    saved = np.fromiter(states, np.uint64, len(states))
    return list(saved[numbers.holds(saved)].tolist())

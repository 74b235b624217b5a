"""A thread for each worker, and a pool that fetches and checks their batches for the host."""

import atexit
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from operator import or_
from typing import NamedTuple

from gpusearch.backends.worker import SlottedWorker, Worker
from gpusearch.cores import spare_cpus
from gpusearch.errors import GpusearchError, InputError
from gpusearch.jobs.batch import Batch, Shipment
from gpusearch.jobs.ranges import Ranges
from gpusearch.search.dealer import BACKLOG_GAMES, Dealer, Hand, States, among

BACKLOG = 8  # batches that one worker may be ahead of the host
FIRST_CHECKPOINT_SECONDS = 5.0  # then twice as long each time, up to the next
CHECKPOINT_SECONDS = 60.0
_ROWS_PER_GAME = 8  # that cost the host as much
_GRACE_SECONDS = 1.5  # for a worker to end its call after a stop
_YOUNG_CALLS = 2  # a restart no older than this is cheaper to redo than to save

Delivery = tuple[Batch, Ranges]


class _Posted(NamedTuple):
    games: int  # with its rows counted in
    delivery: Future[Delivery | None]  # None if the device failed to send it


class Scheduler:
    """Its public methods belong to one thread, the host. `states` are checkpoints to go on from.

    `check` runs in other threads, and `receive` raises its errors.
    """

    def __init__(
        self, states: States, check: Callable[[Batch], None], say: Callable[[str], None]
    ) -> None:
        self.checkpoints = 0  # how often `states` has been refreshed
        self.began: float | None = None  # when the first worker was ready
        self.failure: GpusearchError | None = None  # of the last worker, if none is left
        self._untold: list[GpusearchError] = []
        self._check, self._say = check, say
        self._dealer = Dealer(states)
        self._hands, self._change = self._dealer.hands, self._dealer.change
        self._hired = self._backlog = 0
        self._stalled = 0.0
        self._stopping = False
        self._pool = ThreadPoolExecutor(spare_cpus(), "gpusearch-fetching")
        # A batch, a checkpoint, or how a thread ended. The backlog bounds it.
        self._post: queue.SimpleQueue[tuple[Hand, _Posted | States | BaseException | None]]
        self._post = queue.SimpleQueue()

    @property
    def workers(self) -> int:
        return len(self._hands)

    @property
    def states(self) -> States:
        with self._change:
            return dict(self._dealer.states)

    @property
    def stalled(self) -> float:
        """The seconds for which the average worker has waited for the host."""
        return self._stalled / max(self._hired, 1)

    def hire(self, name: str, make: Callable[[], Worker]) -> None:
        hand = Hand(name)
        with self._change:
            self._hands.append(hand)
        self._hired += 1
        threading.Thread(target=self._thread, args=(hand, make), daemon=True).start()
        self._tell_failures()

    def offer(self, wanted: Ranges, done: Ranges) -> None:
        """Set the numbers to be run. `done` has all that was received of them."""
        if wanted is not self._dealer.wanted:
            with self._change:
                self._dealer.offer(wanted, done)

    def receive(self, timeout: float) -> Delivery | None:
        """The next batch, or None if the time passes or something else comes."""
        try:
            hand, item = self._post.get(timeout=max(timeout, 0))
        except queue.Empty:
            return None
        if isinstance(item, _Posted):
            delivery = item.delivery.result()
            with self._change:
                self._dealer.finish(hand, delivery[1] if delivery else Ranges())
                self._backlog, hand.posted = self._backlog - item.games, hand.posted - 1
                self._change.notify_all()
            return delivery
        if isinstance(item, dict):
            with self._change:
                self._dealer.states |= item
            self.checkpoints += bool(item)
        else:
            self._dismiss(hand, item)
        return None

    def stop(self) -> None:
        """Ask the threads to checkpoint and end."""
        with self._change:
            self._stopping = True
            self._change.notify_all()

    def drain(self) -> Iterator[Delivery]:
        """Stop, and receive all that is left. A worker that is compiling or hangs is left out."""
        self.stop()
        deadline = time.monotonic() + _GRACE_SECONDS
        while not self._post.empty() or (
            time.monotonic() < deadline and any(hand.ready for hand in self._hands)
        ):
            if delivery := self.receive(deadline - time.monotonic()):
                yield delivery
        self.checkpoints += bool(self.states)  # some may have been handed over since the last

    def _dismiss(self, hand: Hand, error: BaseException | None) -> None:
        with self._change:
            self._hands.remove(hand)
            self._dealer.take_back(hand, hand.held, {})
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

    def _thread(self, hand: Hand, make: Callable[[], Worker]) -> None:
        def finish() -> None:  # a process that ends beneath a running kernel or compiler may crash
            self.stop()
            thread.join()

        thread, ending = threading.current_thread(), None
        atexit.register(finish)
        try:
            worker = make()
            hand.slots = worker.slots if isinstance(worker, SlottedWorker) else 0
            self.began, hand.ready = self.began or time.monotonic(), True
            self._drive(hand, worker)
        except BaseException as error:
            ending = error
        self._post.put((hand, ending))
        atexit.unregister(finish)

    def _drive(self, hand: Hand, worker: Worker) -> None:
        slotted = worker if isinstance(worker, SlottedWorker) else None
        young: deque[Ranges] = deque(maxlen=_YOUNG_CALLS)
        interval = FIRST_CHECKPOINT_SECONDS
        due = time.monotonic() + interval
        while not self._stopping:
            if slotted and worker.busy:
                self._hand_over(hand, slotted)
            fresh, states = self._deal(hand, worker.appetite, is_idle=not worker.busy)
            young.append(fresh)
            if states:
                worker.restore(states)
            if fresh:
                worker.give(fresh.numbers())
            if worker.busy:
                self._deliver(hand, slotted.launch() if slotted else Shipment.of(worker.advance()))
            if worker.busy and (self._stopping or time.monotonic() >= due):
                states = worker.checkpoint()
                for number in among(states, reduce(or_, young)):
                    del states[number]
                self._post.put((hand, states))
                interval = min(2 * interval, CHECKPOINT_SECONDS)
                due = time.monotonic() + interval

    def _hand_over(self, hand: Hand, worker: SlottedWorker) -> None:
        with self._change:
            misplaced = self._dealer.misplaced(hand)
        if released := worker.release(misplaced) if misplaced else {}:
            begun = {number: state for number, state in released.items() if state}
            with self._change:
                self._dealer.take_back(hand, Ranges.of(list(released)), begun)

    def _deal(self, hand: Hand, appetite: int, is_idle: bool) -> tuple[Ranges, States]:
        with self._change:
            while is_idle and not (self._stopping or hand.lost or self._dealer.available(hand)):
                if hand.ended:  # threads that rest beside this worker's flood may go on
                    hand.ended = 0
                    self._change.notify_all()
                else:
                    self._change.wait()
            if hand.lost:
                raise hand.lost
            return (Ranges(), {}) if self._stopping else self._dealer.deal(hand, appetite, is_idle)

    def _deliver(self, hand: Hand, shipment: Shipment) -> None:
        def has_room() -> bool:
            return self._stopping or (hand.posted < BACKLOG and self._backlog < BACKLOG_GAMES)

        games = shipment.games + shipment.rows // _ROWS_PER_GAME
        posted = _Posted(games, self._pool.submit(self._fetched, hand, shipment))
        with self._change:
            self._backlog, hand.posted = self._backlog + games, hand.posted + 1
            hand.ended = shipment.rows
            self._post.put((hand, posted))
            hand.stalled = not has_room()
            if hand.stalled:
                began = time.monotonic()
                self._change.wait_for(has_room)
                self._stalled += time.monotonic() - began

    def _fetched(self, hand: Hand, shipment: Shipment) -> Delivery | None:
        try:
            batch = shipment.fetch()
        except (GpusearchError, MemoryError) as error:
            hand.lost = error
            return None
        self._check(batch)
        return batch, Ranges.of(batch.rows["number"])

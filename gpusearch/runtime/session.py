"""One call of a command that searches: open the file, search, and leave the file in good order."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from gpusearch.errors import InputError
from gpusearch.formats.destination import promised_format
from gpusearch.jobs.batch import Batch, Best
from gpusearch.jobs.job import WEIGHED_KINDS
from gpusearch.jobs.limits import (
    COUNT_RESTARTS,
    COUNT_SECONDS,
    DEFAULT_GAMES,
    DEFAULT_RESTARTS,
    DEFAULT_TRACES,
)
from gpusearch.jobs.ranges import Ranges
from gpusearch.notices import notify
from gpusearch.rules.position import Position
from gpusearch.runtime.plan import Plan, Prefix, Race, Stop
from gpusearch.runtime.proof import Prover, is_completion, is_toy
from gpusearch.runtime.request import Request, fresh_name
from gpusearch.runtime.search import Search, empty_batch
from gpusearch.runtime.status import Status, Watcher
from gpusearch.store.reader import open_run
from gpusearch.store.stored import StoredJob
from gpusearch.store.writer import RunWriter

FOLD_UNITS = 1000
_LAST_FOLD_SECONDS = 0.5  # after a signal, a longer fold is left to the next call
_PROVED_MERIT = 2**62  # a completion from the exhaustive search beats any near miss


@dataclass(frozen=True)
class Summary:
    """The counts are those of the whole file."""

    file: Path
    restarts: int
    games: int
    steps: int
    seconds: float
    signature: str | None  # None if the fold was left for later: it would take as long
    complete: bool
    game: Position | None  # the job's first


class Session:
    """Checks an order and claims its file. Then run `search`, and `finish`.

    `planner` is for jobs whose restarts are not one span of numbers.
    """

    def __init__(
        self,
        order: Request,
        watcher: Watcher,
        planner: Callable[[StoredJob], Plan] | None = None,
    ) -> None:
        self.order, self._watcher = order, watcher
        with ExitStack() as opened:
            new = None if order.resume else order.new_job()
            path = order.output or fresh_name(new or order.new_job(), order.first_restart)
            if promised_format(path) not in (None, "h5") and not order.resume:
                notify(f"{path} will be an HDF5 run file. `gpusearch export` writes other formats.")
            self.writer = writer = opened.enter_context(
                RunWriter(path, resume=order.resume, overwrite=order.overwrite, say=watcher.say)
            )
            held = writer.jobs
            job = order.resumed_job([s.job for s in held]) if held else new or order.new_job()
            if order.calibrate and not held:
                job = order.calibrate(job, order.hardware, watcher)
            self.job = job
            stored = writer.stored(job)
            self.held = Status(
                sum(s.restarts for s in held),
                sum(s.games for s in held),
                sum(s.steps for s in held),
                stored.best,
            )
            self.stop = self._stop(endless=planner is not None)
            self.first = 0 if planner else self._first(stored, held)
            plan = planner(stored) if planner else self._prefix(stored)
            workers = opened.enter_context(closing(order.hardware.workers(job, watcher.say)))
            traces = DEFAULT_TRACES if order.traces is None else order.traces
            self.search = Search(
                job,
                plan,
                workers,
                watcher,
                self.stop.seconds,
                writer,
                range(self.first, self.first + traces),
                stored.checkpoints,
                replace(self.held),
                Prover(job.problem, job.spared) if self._wants_proof() else None,
            )
            if held and all(s.job.key != job.key for s in held):
                watcher.say(f"The search has changed since {path} was begun, so a new job starts.")
            if not (order.stop or planner) and self._last_stop:
                reached = writer.complete and bool(self.stop.restarts or self.stop.games)
                more = " Give a higher limit to extend the run." * reached
                watcher.say(f"Keeping to the last call's {_limits(self.stop)}.{more}")
            writer.session.update(job=job.key, first_restart=self.first, stop=asdict(self.stop))
            self._note_workers()
            writer.begin(job)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._opened.__exit__(*error)

    def finish(self, advance: Callable[[int], None] = lambda count: None) -> Summary:
        """`advance` follows the fold, which comes to FOLD_UNITS in all."""
        search, writer = self.search, self.writer
        self._note_workers()
        if search.plan.keeps is not None:
            writer.trim(self.job, search.plan.keeps)
        if search.impossible:
            writer.session["impossible"] = True
        if search.prover and search.prover.example and not search.status.games:
            writer.add(self.job, self._as_best(search.prover.example))
        deadline = float("inf") if search.complete else time.monotonic() + _LAST_FOLD_SECONDS
        told = 0

        def cancelled() -> bool:
            nonlocal deadline
            if self._watcher.cancelled():
                deadline = min(deadline, time.monotonic() + _LAST_FOLD_SECONDS)
            return time.monotonic() > deadline

        def progress(done: int, total: int) -> None:
            nonlocal told
            units = FOLD_UNITS * done // max(total, 1)
            advance(units - told)
            told = units

        folded = writer.fold(search.complete, cancelled, progress)
        seconds = search.elapsed
        with open_run(writer.path) as run:
            stored = next(s for s in run.jobs if s.job.key == self.job.key)
            return Summary(
                writer.path,
                run.restarts,
                run.games,
                run.steps,
                seconds,
                run.signature() if folded else None,
                run.complete,
                stored.game(0).position() if stored.games and folded else None,
            )

    def _stop(self, endless: bool) -> Stop:
        """With none given, the last call's conditions hold on."""
        if self.order.stop or endless:
            return self.order.stop
        if self._last_stop:
            return self._last_stop
        if self.job.kind in ("walk", "sample"):
            return Stop(games=DEFAULT_GAMES)
        if self.job.kind == "count":
            return Stop(COUNT_RESTARTS, None, COUNT_SECONDS)
        return Stop(DEFAULT_RESTARTS, 1 if self.job.problem.is_puzzle else None)

    @property
    def _last_call(self) -> dict[str, Any]:
        return (self.writer.earlier_sessions or [{}])[-1]

    @property
    def _last_stop(self) -> Stop:
        return Stop(**self._last_call.get("stop", {}))

    def _first(self, stored: StoredJob, held: list[StoredJob]) -> int:
        def first_of(each: StoredJob) -> int | None:
            calls = self.writer.earlier_sessions
            firsts = [call["first_restart"] for call in calls if call.get("job") == each.job.key]
            return min(firsts + [each.ranges.start] * bool(each.ranges), default=None)

        asked, own = self.order.first_restart, first_of(stored)
        # A new revision may find the old one's games again, so it goes on where that one ended.
        older = [
            s
            for s in held
            if s.job.key != self.job.key
            and (s.job.problem, s.job.seed) == (self.job.problem, self.job.seed)
        ]
        firsts = [first for first in (own, *map(first_of, older)) if first is not None]
        if firsts and asked not in (None, min(firsts)):
            raise InputError(
                f"--first-restart contradicts {self.order.output}, which begins at restart "
                f"{min(firsts):,}. Leave it out, or write another file and merge the two."
            )
        return max([asked or 0, *(s.ranges.stop for s in older)]) if own is None else own

    def _prefix(self, stored: StoredJob) -> Plan:
        """The stop conditions are totals, toward which the file's other jobs count."""
        restarts, games = self.stop.restarts, self.stop.games
        if restarts is not None:
            restarts = max(restarts - (self.held.restarts - stored.restarts), 0)
        # A prefix might leave out games that a race has stored, so a race stays one.
        calls = self.writer.earlier_sessions
        race = games is not None and (self.order.race or any(call.get("race") for call in calls))
        if games is not None:
            games -= self.held.games - stored.games
            # Only a call that overshot this very target is trimmed. A lower one must lose nothing.
            overshot = self._last_call.get("trims_to") == self.stop.games and not race
            if games <= 0 or (stored.games >= games and not overshot):
                return Plan(Ranges(), stored.ranges)
            self.writer.session.update({"race": True} if race else {"trims_to": self.stop.games})
        found = (block.numbers for block in stored.game_blocks())
        return (Race if race else Prefix)(self.first, restarts, games, stored.ranges, found)

    def _wants_proof(self) -> bool:
        """For what awaits a verdict, and for a run that could otherwise never end."""
        if self.job.kind in WEIGHED_KINDS:
            return True
        unbounded = self.stop.games is not None and self.stop.restarts is None
        problem = self.job.problem
        toy = is_toy(problem) and self.order.stop.restarts is None
        return self.job.kind == "search" and (is_completion(problem) or unbounded or toy)

    def _note_workers(self) -> None:
        self.writer.session.update(
            backend=self.search.workers.backend, devices=[self.search.workers.label]
        )

    def _as_best(self, game: Position) -> Batch:
        table = game.rules.placements
        placements = tuple(table.find(move.squares) or 0 for move in game.moves)
        best = Best(_PROVED_MERIT, tuple(int(move.colour) for move in game.moves), placements)
        self.search.status.best = best
        return replace(empty_batch(self.job), best=best)


def _limits(stop: Stop) -> str:
    """As options."""
    seconds = stop.seconds and f"{stop.seconds:g}s"
    values = {"--restarts": stop.restarts, "--games": stop.games, "--time": seconds}
    return " ".join(f"{option} {value}" for option, value in values.items() if value)

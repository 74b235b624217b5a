"""The parts of a run that is being written, joined in the background so that they stay few.

As in counting, FAN_IN parts of one size make one of the next. A row is rewritten once for each
size, and a week of commits leaves fewer than FAN_IN parts of each of five sizes.
"""

import math
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby

from gpusearch.store.audit import audit
from gpusearch.store.parts import Part
from gpusearch.store.reader import open_part
from gpusearch.store.saving import Contents
from gpusearch.store.segment import Segment
from gpusearch.store.stored import by_job
from gpusearch.store.target import Target

FAN_IN = 16
_THREADS = 3  # so that small parts do not pile up behind a join that takes minutes


class Compactor:
    """One thread at a time may call it. Its own threads only read old parts and write new ones."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._parts: dict[Part, Segment] = {}
        self._joins: dict[tuple[Part, ...], Future[Part]] = {}
        self._pool = ThreadPoolExecutor(_THREADS, "gpusearch-compaction")
        self._cancel = threading.Event()

    @property
    def segments(self) -> list[Segment]:
        """Oldest first."""
        return [self._parts[part] for part in sorted(self._parts)]

    @property
    def commits(self) -> int:
        return max((part.last for part in self._parts), default=0)

    def adopt(self, part: Part) -> None:
        self._parts[part] = open_part(self._target.folder, part)

    def tend(self) -> None:
        """Takes in the joins that have ended, or raises their error, and starts those now due."""
        for old in [old for old, join in self._joins.items() if join.done()]:
            self._take_in(old)
        busy = {part for old in self._joins for part in old}
        for size, alike in groupby(sorted(self._parts), lambda p: None if p in busy else _size(p)):
            row = tuple(alike)
            for end in range(FAN_IN, len(row) + 1, FAN_IN) if size is not None else ():
                old = row[end - FAN_IN : end]
                self._joins[old] = self._pool.submit(self._join, old, [self._parts[p] for p in old])

    def halt(self) -> None:
        """Abandons the joins that are under way."""
        self._cancel.set()
        for old in list(self._joins):
            if self._joins[old].exception():  # the old parts are all still there
                del self._joins[old]
            else:
                self._take_in(old)
        self._cancel.clear()

    def clear(self) -> list[Part]:
        """Closes every part, and leaves their files."""
        self.halt()
        parts = list(self._parts)
        while self._parts:
            self._parts.popitem()[1].close()
        return parts

    def _take_in(self, old: tuple[Part, ...]) -> None:
        self.adopt(self._joins.pop(old).result())
        for part in old:
            self._parts.pop(part).close()
        self._target.discard(old)

    def _join(self, old: tuple[Part, ...], segments: list[Segment]) -> Part:
        new = old[0]._replace(last=old[-1].last)
        audit(segment for segment in segments if segment.edited)
        shares = [share for segment in segments for share in segment.shares]
        # Games that are in a spool stay there, so their shares are joined apart.
        jobs = by_job(s for s in shares if s.chunks) + by_job(s for s in shares if not s.chunks)
        contents = Contents(new.id, jobs, segments[-1].sessions, segments[-1].complete)
        self._target.save(self._target.folder / new.name, contents, cancelled=self._cancel.is_set)
        return new


def _size(part: Part) -> int:
    return int(math.log(part.last - part.first + 1.5, FAN_IN))

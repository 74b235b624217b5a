"""Work beside the search, such as a proof, which is dropped when it is no longer wanted."""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from gpusearch.notices import notify

Result = TypeVar("Result")
_THREAD_NAME = "gpusearch-proof"
_QUIET_SECONDS = 1.0


class Background(Generic[Result]):
    """Work in a thread of its own, which is given a way to ask whether it is cancelled."""

    def __init__(self, work: Callable[[Callable[[], bool]], Result]) -> None:
        self._cancelled = threading.Event()
        self.future: Future[Result] = Future()
        threading.Thread(target=self._run, args=(work,), name=_THREAD_NAME, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, work: Callable[[Callable[[], bool]], Result]) -> None:
        try:
            self.future.set_result(work(self._is_cancelled))
        except BaseException as error:
            self.future.set_exception(error)

    def _is_cancelled(self) -> bool:
        return self._cancelled.is_set() or not threading.main_thread().is_alive()


def is_any_working() -> bool:
    """After a moment in which work that has been cancelled can end."""
    for thread in _threads():
        thread.join(_QUIET_SECONDS)
    return bool(_threads())


@atexit.register
def _wait_for_the_compiler() -> None:
    """It cannot be interrupted, and would crash if Python shut down around it."""
    if is_any_working():
        notify("Waiting for the exhaustive search to compile. This is needed once.")
    for thread in _threads():
        thread.join()


def _threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]

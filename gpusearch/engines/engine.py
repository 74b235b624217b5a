"""What the devices ask of an algorithm. Importing an engine's class must not import numba."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, cast

import numpy as np

from gpusearch.engines.common.layout import layout_for
from gpusearch.engines.processor import Processor
from gpusearch.engines.worker import Worker
from gpusearch.jobs.job import Job
from gpusearch.rules.ruleset import Ruleset


class Engine(ABC):
    kernel: str  # the name of its file and function, in its folder and in `kernels/`
    worker_class: ClassVar[str]  # by name, since importing it loads numba
    # Whether a restart is a single line of search, with a trace and a budget that it may use up.
    # Otherwise it fills a GPU, and a thread beside that would only make the run wait.
    is_serial: ClassVar[bool] = True

    @property
    @abstractmethod
    def revision(self) -> int:
        """It rises with any change to what a seed finds, which voids checkpoints and replays."""

    def tables_type(self, rules: Ruleset) -> np.dtype[np.void] | None:
        """That of the kernel's first argument, if other rules may take another compilation."""
        return cast(np.dtype[np.void], layout_for(rules).Tables)

    def steps_so_far(self, job: Job, checkpoint: bytes) -> int | None:
        """Those that an unfinished restart has taken, if its checkpoint tells."""
        return None

    def worker(
        self,
        job: Job,
        processor: Processor,
        traced: range = range(0),
        allowance: int | None = None,
    ) -> Worker:
        """Restarts in `traced` come with their traces. `allowance` fixes the steps of a launch."""
        made: Worker = pkgutil.resolve_name(self.worker_class)(job, processor, traced, allowance)
        return made


def numba_kernel(name: str) -> Callable[..., None]:
    (file,) = Path(__file__).parent.glob(f"*/{name}.py")
    module = pkgutil.resolve_name(f"{__package__}.{file.parent.name}.{name}:")
    function: Callable[..., None] = getattr(module, name)
    return function

"""What goes wrong with a GPU, in words that say what to do about it."""

import re

from gpusearch.errors import GpusearchError

UPDATE_DRIVER = "Update the NVIDIA driver."
USE_SPAWN = "Start child processes with multiprocessing's spawn method, or use threads."
RESUME = "Go on with --resume; if it happens again, run `gpusearch doctor` or use --backend cpu."
# By CUDA's error code. The runtime and the driver number these alike.
_REMEDIES = {
    2: "Free some of its memory, or choose another GPU with --devices.",
    3: f"If this process was forked, CUDA did not survive that. {USE_SPAWN}",
    35: UPDATE_DRIVER,
    46: "Another process holds it exclusively; choose another GPU with --devices.",
    100: "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.",
    222: "The compiler is newer than the driver: unset CUPY_COMPILE_WITH_PTX or update the driver.",
    702: "A display's watchdog stopped it; choose a GPU that drives no display with --devices.",
    803: "The driver's libraries and kernel module differ; restart the machine.",
}


class GpuError(GpusearchError):
    """A GPU cannot be used. `cause` is a clause and `remedy` a sentence."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return f"{self.cause[0].upper()}{self.cause[1:]}. {self.remedy}"


def summary(error: BaseException) -> str:
    """The most telling line of an error, which may hold a compiler's whole log."""
    while error.__cause__:
        error = error.__cause__
    lines = [line.strip() for line in str(error).splitlines() if re.search(r"\w", line)]
    telling = [line for line in lines if "error" in line.lower()] or lines
    return telling[0][:240].rstrip(".") if telling else type(error).__name__


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "status", None) == 2


def known_remedy(error: BaseException) -> str | None:
    return _REMEDIES.get(2 if is_out_of_memory(error) else getattr(error, "status", 0))

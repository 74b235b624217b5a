"""When a call ends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stop:
    """The first condition met ends a run. On a resume the counts are totals, and time is not."""

    restarts: int | None = None
    games: int | None = None
    seconds: float | None = None

    def __bool__(self) -> bool:
        return self != Stop()

    def __str__(self) -> str:
        """As options."""
        seconds = self.seconds and f"{self.seconds:g}s"
        values = {"--restarts": self.restarts, "--games": self.games, "--time": seconds}
        return " ".join(f"{option} {value}" for option, value in values.items() if value)

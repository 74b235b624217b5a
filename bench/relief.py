"""Is a GPU ever the slower choice? Few long restarts, on models of two threads and of a GPU.

Each model sleeps through recorded restarts behind the real scheduler and workers. A thread has the
speed that was measured in recording them, and each of the GPU's 4,224 slots a sixteenth of that.

    python bench/relief.py [--restarts 60] [--trials 8]
"""

import tempfile
import time
from pathlib import Path

from common import answer, options_for, print_table

from gpusearch.jobs.stop import Stop
from tests.search.replaying import GPU_SLOTS, Recording, Replayer, replayed_run

PROBLEM = "--board", "19x19", "--family", "C1"
THREADS, SLOT_SHARE = 2, 1 / 16
SETUPS = {"cpu": (0, False), "auto": (1, False), "cpu --race": (0, True), "auto --race": (1, True)}


def seconds(folder, recording, speed, stop, gpus, race, shift):
    workers = [Replayer(recording, GPU_SLOTS, speed * SLOT_SHARE, shift) for _ in range(gpus)]
    workers += [Replayer(recording, 1, speed, shift) for _ in range(THREADS)]
    began = time.perf_counter()
    replayed_run(folder / "run.h5", recording, workers, stop, race=race)
    return time.perf_counter() - began


def row(folder, recording, speed, stop, trials):
    """Each trial begins at another recorded restart, as another seed would."""
    shifts = [trial * len(recording.rows) // trials for trial in range(trials)]
    times = {
        name: [seconds(folder, recording, speed, stop, *workers, shift) for shift in shifts]
        for name, workers in SETUPS.items()
        if stop.games or not workers[1]
    }
    means = [f"{sum(times[name]) / trials:.2f}" if name in times else "" for name in SETUPS]
    worst = max(auto / cpu for auto, cpu in zip(times["auto"], times["cpu"], strict=True))
    asked = f"--games {stop.games}" if stop.games else f"--restarts {stop.restarts}"
    return f"`{asked}`", *means, f"{worst:.2f}"


def main():
    options = options_for(__doc__, restarts=(60, "to record"), trials=(8, None))
    with tempfile.TemporaryDirectory() as name:
        folder, hardware = Path(name), ("--backend", "cpu", "--threads", 1)
        path, limit = folder / "recorded.h5", ("--restarts", options.restarts, "--seed", 1)
        found = answer("run", *PROBLEM, *hardware, *limit, "-o", path)
        recording, speed = Recording.of(path), found["steps"] / found["seconds"]
        seconds(folder, recording, 1e12, Stop(1), 0, False, 0)  # loads the compiled check
        stops = Stop(games=1), Stop(restarts=6)
        print_table(
            f"Mean seconds; {found['games']} of {found['restarts']} recorded restarts have games.",
            ["Stop", *SETUPS, "Worst auto / cpu"],
            (row(folder, recording, speed, stop, options.trials) for stop in stops),
        )


if __name__ == "__main__":
    main()

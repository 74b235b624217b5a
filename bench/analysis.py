"""Times `stats`, `export` and `report` on many games, and shows that memory stays flat.

python bench/analysis.py [--games 100000] [--family C4]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS_PER_GAME = 10 / 100_000


def timed(*words: object) -> tuple[dict, float, float, float]:
    """A command's JSON, its wall and CPU seconds, and its peak memory in MB."""
    command = [sys.executable, "-m", "gpusearch", *map(str, words), "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"gpusearch {words[0]} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.perf_counter() - began
    return json.loads(output), seconds, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--family", default="C4")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        few, many = Path(name, "few.h5"), Path(name, "many.h5")
        sizes = {few: max(options.games // 5, 1), many: options.games}
        for file, games in sizes.items():
            timed("run", "--family", options.family, "--games", games, "--seed", 1, "-o", file)
        timed("report", few, "-o", Path(name, "compiled.html"))
        print(f"{'command':10}{'games':>10}{'seconds':>9}{'CPU s':>8}{'MB':>6}")
        for command, file, *more in [
            ("stats", few),
            ("stats", many),
            ("export", many, "-o", Path(name, "games.csv")),
            ("report", many, "-o", Path(name, "report.html")),
        ]:
            answer, seconds, cpu, megabytes = timed(command, file, *more)
            if answer["games"] != sizes[file]:
                sys.exit(f"{command} saw {answer['games']} of {sizes[file]} games")
            print(f"{command:10}{sizes[file]:10,}{seconds:9.2f}{cpu:8.2f}{megabytes:6.0f}")
    print(f"The target for stats is {TARGET_SECONDS_PER_GAME * options.games:g} s.")


if __name__ == "__main__":
    main()

"""Start-up, and how time and memory grow with a run or a sweep. Run it on an idle machine.

python bench/scale.py [start] [runs] [sweeps]
"""

import json
import tempfile
from pathlib import Path
from statistics import median

from common import answer, call, parser_for, print_table


def start(output):
    commands = {
        "`--help`": ["--help"],
        "`run --games 1`": ["run", "--games", 1, *output],
        "`run --family C1 --games 1`": ["run", "--family", "C1", "--games", 1, *output],
        "`run --restarts 1e12 --time 5s`": ["run", "--restarts", "1e12", "--time", "5s", *output],
    }
    rows = (
        (title, f"{median(call(*words).seconds for _ in range(3)):.2f}")
        for title, words in commands.items()
    )
    print_table("From the shell, once compiled", ["Command", "Seconds"], rows)


def runs(output):
    def row(restarts):
        done = call("run", "--restarts", restarts, *output, "--json")
        found = json.loads(done.output)
        size, seconds = Path(found["file"]).stat().st_size, found["seconds"]
        figures = f"{seconds:.1f}", f"{1e6 * seconds / restarts:.1f}", f"{done.peak_mb:.0f}"
        return f"{restarts:,}", f"{found['games']:,}", *figures, f"{size / 1e6:.1f}"

    columns = ["Restarts", "Games", "Seconds", "µs a restart", "Peak MB", "File MB"]
    print_table("The default run", columns, map(row, (10**5, 10**6, 10**7)))


def sweeps(output):
    def row(openers):
        found = answer("sweep", "--openers", openers, "--time", "20m", *output)
        cells = (f"{found[key]:,}" for key in ("cells", "solved", "impossible", "open"))
        return openers, *cells, f"{found['seconds']:.1f}"

    columns = ["Openers", "Cells", "Solved", "Impossible", "Open", "Seconds"]
    print_table("Sweeps", columns, map(row, range(1, 5)))


def main():
    parts = {part.__name__: part for part in (start, runs, sweeps)}
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        output = "--seed", 1, "-o", Path(folder) / "scale.h5", "--overwrite"
        for strategy in ("backtrack", "refill"):  # compiles
            call("run", "--strategy", strategy, "--games", 1, *output)
        for name in chosen:
            parts[name](output)


if __name__ == "__main__":
    main()

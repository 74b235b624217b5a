"""Times `stats`, `export` and `report` on many games, and shows that memory stays flat.

python bench/analysis.py [--games 100000] [--family C4]
"""

import json
import sys
import tempfile
from pathlib import Path

from common import call, options_for, print_table

TARGET_SECONDS_PER_GAME = 10 / 100_000


def main() -> None:
    options = options_for(__doc__, games=(100_000, None), family=("C4", None))
    with tempfile.TemporaryDirectory() as name:
        few, many = Path(name, "few.h5"), Path(name, "many.h5")
        sizes = {few: max(options.games // 5, 1), many: options.games}
        for file, games in sizes.items():
            call("run", "--family", options.family, "--games", games, "--seed", 1, "-o", file)
        call("report", few, "-o", Path(name, "compiled.html"))

        def row(command, file, *more):
            done = call(command, file, *more, "--json", cwd=name)
            if (seen := json.loads(done.output)["games"]) != sizes[file]:
                sys.exit(f"{command} saw {seen} of {sizes[file]} games")
            return command, f"{seen:,}", *(f"{figure:.1f}" for figure in done[1:])

        works = [("stats", few), ("stats", many), ("export", many, "-o", "a.csv"), ("report", many)]
        columns = "Command", "Games", "Seconds", "CPU seconds", "Peak MB"
        print_table("Studying a run", columns, (row(*work) for work in works))
    print(f"The target for stats is {TARGET_SECONDS_PER_GAME * options.games:g} s.")


if __name__ == "__main__":
    main()

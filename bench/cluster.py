"""Two one-thread Dask workers on loopback, beside two local threads. Run it on an idle machine.

python bench/cluster.py [--restarts 4e5] [--turns 2]
"""

import sys
import tempfile
from pathlib import Path

from common import answer, options_for, print_table

from tests.search.cluster import LoopbackCluster


def main():
    given = options_for(__doc__, restarts=("4e5", None), turns=(2, None))
    with tempfile.TemporaryDirectory() as name, LoopbackCluster(Path(name)) as cluster:
        cluster.staff(2)
        run = "run", "--backend", "cpu", "-o", Path(name) / "run.h5", "--overwrite"
        answer(*run, "--restarts", "1e4", "--scheduler", cluster.address)  # loads the kernels

        def row(seed):
            work = *run, "--restarts", given.restarts, "--seed", seed
            local = answer(*work, "--threads", 2)
            spread = answer(*work, "--scheduler", cluster.address)
            if local["signature"] != spread["signature"]:
                sys.exit("The cluster's run differs from the local one.")
            here, there = local["seconds"], spread["seconds"]
            return seed, f"{here:.1f}", f"{there:.1f}", f"{here / there:.0%}"

        columns = ["Seed", "Two threads", "Two workers", "Share of local speed"]
        print_table("Seconds", columns, map(row, range(1, given.turns + 1)))


if __name__ == "__main__":
    main()

"""What the benchmarks share: running the command line as a user does, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))  # for the referee, the emulator and the cluster in tests/


class Call(NamedTuple):
    output: str
    seconds: float  # start-up included
    peak_mb: float


def call(*words):
    """Runs gpusearch in a process of its own, and ends the benchmark if that fails."""
    command = [sys.executable, "-m", "gpusearch", *map(str, words)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=messages)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if child.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{messages.read()}")
        return Call(output.read(), seconds, usage.ru_maxrss / 1024)


def answer(*words):
    return json.loads(call(*words, "--json").output)


def print_table(title, columns, rows):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)

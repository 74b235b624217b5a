"""`make gpu`, from end to end, on an emulated GPU."""

import os
import re
import subprocess
import sys

import pytest

from tests.cuda.emulator.machine import environment
from tests.cuda.sass.profile import profiled
from tests.cuda.sass.works import WORKS
from tests.support import ROOT

SMALL = "--works", "C4", "--seconds", "0.3", "--minutes", "60"
# Takes three options with their values, as the real one does, and then a command. Its tools do not
# differ, so it runs each command once.
SANITIZER = """#!/bin/sh
tool=$2; shift 6; said=$0.$(echo "$@" | cksum | tr ' ' -)
[ -e "$said" ] || "$@" > "$said" || { status=$?; cat "$said"; rm "$said"; exit $status; }
cat "$said"
if [ $tool = "$FAULTY_TOOL" ]; then echo "========= ERROR SUMMARY: 3 errors"; exit 1; fi
echo "========= ERROR SUMMARY: 0 errors"
"""
MISCOMPILING_CUPY = """import sys
from tests.cuda.emulator.fake_cupy import Device, FakeCupy
sys.modules[__name__] = FakeCupy([Device()], lambda text: text.replace("__popc(", "2 * __popc("))
"""


@pytest.fixture
def report(tmp_path):
    """Runs the script without Flask or Dask. Programs and modules in `tmp_path` come first."""
    for module in ("flask", "dask", "distributed"):
        (tmp_path / f"{module}.py").write_text(f"raise ImportError('no {module}')")
    (tmp_path / "compute-sanitizer").write_text(SANITIZER)
    (tmp_path / "compute-sanitizer").chmod(0o755)

    def run(*words, gpus=({},), expect=0, **variables):
        machine = environment(*gpus) | variables
        for name in ("PATH", "PYTHONPATH"):
            machine[name] = f"{tmp_path}{os.pathsep}{machine[name]}"
        command = [sys.executable, ROOT / "bench" / "gpu.py", *SMALL, *words]
        done = subprocess.run(command, env=machine, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (expect, False), done.stderr
        return done

    return run


def test_a_sound_gpu(report):
    profiled(WORKS["C4"][0](), 89, 1)  # if the model's tools are absent, it shows here
    cases = "crowded C4 backtrack", "C4 backtrack", "classic count"
    words = "--device", "1", "--works", "C4", "Bedlam", "--cases", *cases
    text = report(*words, gpus=[{}, {"name": "Second"}]).stdout
    assert re.search(r"\| Bedlam \| [1-9][\d,]+ \| [\d,]+ \|", text)
    assert text.startswith("### Second\n")
    assert "| Equality | 3 of 3 cases equal the CPU |" in text
    assert text.count("| 2 of 2 cases equal the CPU; ERROR SUMMARY: 0 errors |") == 3
    assert "sm_89 code on 2 multiprocessors" in text
    assert re.search(r"\| C4 \| [\d,]+ \| [\d,]+ \| \S* ?\| [\d,]+ \| [1-9][\d,]+ \(\w+", text)


@pytest.fixture
def no_model(tmp_path):
    (tmp_path / "cuda.py").write_text("raise ImportError")


def test_a_sanitizer_that_objects_and_no_tools_for_the_model(report, no_model):
    text = report("--cases", "C4 backtrack", expect=1, FAULTY_TOOL="racecheck").stdout
    [failure] = [line for line in text.splitlines() if "Failed" in line]
    assert "racecheck" in failure and "3 errors" in failure
    assert "| no model: NVRTC is not installed |" in text


def test_a_wrong_gpu_is_not_timed(report, no_model, tmp_path):
    (tmp_path / "cupy.py").write_text(MISCOMPILING_CUPY)
    text = report("--cases", "small C4 backtrack", expect=1).stdout
    assert "0 of 1 cases equal the CPU, but not: small C4 backtrack" in text
    assert "Games a second" not in text


def test_a_check_that_is_cut_short_is_no_pass(report, no_model):
    done = report("--minutes", "1e-9", expect=1)
    assert "| Equality | **Out of time.** 0 of " in done.stdout
    assert "Time ran out" in done.stderr


def test_no_gpu(report):
    done = report(gpus=[], expect=1)
    assert (done.stdout, "There is no GPU to check or time." in done.stderr) == ("", True)

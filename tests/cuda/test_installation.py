"""Our remedies, our Makefile and our extras leave one CuPy, and a compiler that suits it."""

import os
import shlex
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from gpusearch.devices.cuda import installation
from tests.support import ROOT, program, unavailable

CUDA_13 = "cupy-cuda13x", "nvidia-cuda-nvrtc", "nvidia-cuda-runtime"
CUDA_12 = "cupy-cuda12x", "nvidia-cuda-nvrtc-cu12", "nvidia-cuda-runtime-cu12"
PYTHON = "/my work/it's $HOME/python"


def pip_installs(major):
    wheels = f"cupy-cuda{major}x>=14", f"cuda-toolkit[nvrtc,cudart]=={major}.*"
    return [PYTHON, "-m", "pip", "install", *wheels]


@pytest.mark.parametrize(
    ("driver", "installed", "asked", "removed", "major"),
    [
        (13, (), None, (), 13),
        (13, CUDA_13, None, (), 13),
        (13, CUDA_13, 12, CUDA_13, 12),
        (12, CUDA_13, None, CUDA_13, 12),
        (13, CUDA_12, None, (), 12),
        (13, (*CUDA_12, *CUDA_13[1:]), 12, CUDA_13[1:], 12),
    ],
    ids=["nothing", "a repair", "an old GPU", "an old driver", "Colab", "NVRTC 13 left behind"],
)
def test_the_remedy(monkeypatch, tmp_path, driver, installed, asked, removed, major):
    for name in installed:
        (folder := tmp_path / f"{name.replace('-', '_')}-14.0.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 14.0\n")
    with monkeypatch.context() as machine:
        machine.setattr(installation, "driver_version", lambda: (driver, 0))
        machine.setattr(sys, "path", [str(tmp_path)])
        machine.setattr(sys, "executable", PYTHON)
        words = shlex.split(installation.install_command(asked))
    removal = [PYTHON, "-m", "pip", "uninstall", "-y", *removed, "&&"] if removed else []
    assert words == [*removal, *pip_installs(major)]


def test_the_names_are_those_of_the_wheels_that_the_toolkit_brings():
    toolkit = next(metadata.distributions(name="cuda-toolkit"), None)
    toolkit = toolkit or unavailable("cuda-toolkit is not installed")
    needs = [Requirement(line) for line in toolkit.requires]
    brought = [
        n.name for e in ("nvrtc", "cudart") for n in needs if n.marker.evaluate({"extra": e})
    ]
    assert tuple(brought) == (CUDA_12 if toolkit.version.startswith("12.") else CUDA_13)[1:]


@pytest.mark.parametrize(
    ("driver", "listed", "extra"),
    [("13.0", "", "cuda13"), ("12.4", "", "cuda12"), ("13.0", "cupy-cuda12x   14.0", "cuda12")],
)
def test_make_keeps_the_cupy_that_is_there(tmp_path, driver, listed, extra):
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / "pyproject.toml").touch()
    for name, output in {"python": listed, "nvidia-smi": f"CUDA Version: {driver}"}.items():
        (programs / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (programs / name).chmod(0o755)
    command = [program("make"), "--dry-run", "-f", ROOT / "Makefile", "install", "tools"]
    path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    planned = subprocess.check_output(command, cwd=tmp_path, env=path, text=True)
    assert f'".[{extra}]"' in planned
    assert f'".[dev,cluster,{extra}]"' in planned


@pytest.mark.parametrize(("platform", "wheels"), [("darwin", 0), ("linux", 5)])
def test_no_extra_asks_macos_for_cuda(platform, wheels):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [Requirement(n) for extra in project["optional-dependencies"].values() for n in extra]
    asked = [n.name for n in needs if not n.marker or n.marker.evaluate({"sys_platform": platform})]
    assert sum("cuda" in name for name in asked) == wheels

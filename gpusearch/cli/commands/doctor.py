import platform
from importlib.metadata import version
from typing import Any

import click

from gpusearch.cli.output import print_json, say
from gpusearch.cli.sections import subcommand
from gpusearch.version import __version__


@subcommand()
def command(as_json: bool) -> None:
    """Tell what hardware a search can use, and what to install.

    Each GPU compiles the kernels, runs a few restarts and must match the CPU.
    """
    findings = _findings()
    if as_json:
        print_json(findings)
        return
    for title, text in _lines(findings):
        click.echo(f"{title:<10} {text}")


def _findings() -> dict[str, Any]:
    from gpusearch.cores import usable_cpus
    from gpusearch.devices.cpu.processor import CpuProcessor
    from gpusearch.devices.cuda.failures import GpuError
    from gpusearch.devices.cuda.installation import cupy_builds, driver_version
    from gpusearch.devices.cuda.probe import probe

    try:
        gpus = probe(say=say)
        errors = [gpu.error for gpu in gpus if gpu.error]
    except GpuError as error:
        gpus, errors = [], [error]
    driver = driver_version()
    versions = {"gpusearch": __version__, "python": platform.python_version()}
    return {
        "backend": "cuda" if any(gpu.processor for gpu in gpus) else "cpu",
        "versions": versions | {name: version(name) for name in ("numpy", "numba", "h5py")},
        "cpu": {"name": CpuProcessor().label, "threads": usable_cpus()},
        "driver": "{}.{}".format(*driver) if driver else None,
        "cupy": cupy_builds(),
        "gpus": [
            {
                "index": gpu.index,
                "name": gpu.name,
                "capability": "{}.{}".format(*gpu.capability),
                "memory": gpu.memory,
                "usable": gpu.processor is not None,
            }
            for gpu in gpus
        ],
        "problems": [{"cause": error.cause, "remedy": error.remedy} for error in errors],
    }


def _lines(findings: dict[str, Any]) -> list[tuple[str, str]]:
    def listed(versions: dict[str, str]) -> str:
        return ", ".join(f"{name} {number}" for name, number in versions.items())

    lines = [
        ("Software", listed(findings["versions"])),
        ("CPU", "{name}; threads: {threads}".format(**findings["cpu"])),
        ("Driver", f"for CUDA {findings['driver']}" if findings["driver"] else "none"),
        ("CuPy", listed(findings["cupy"]) or "not installed"),
    ]
    for gpu in findings["gpus"]:
        verdict = "matches the CPU" if gpu["usable"] else "not usable"
        facts = f"{gpu['name']}, capability {gpu['capability']}, {gpu['memory'] / 2**30:.1f} GiB"
        lines.append((f"GPU {gpu['index']}", f"{facts}: {verdict}"))
    for problem in findings["problems"]:
        lines += [("Problem", problem["cause"]), ("Remedy", problem["remedy"])]
    return [*lines, ("Backend", findings["backend"])]

"""Each known way for a GPU set-up to fail ends in a line that says what to do."""

import multiprocessing
import shlex
import subprocess
import sys

import pytest

from gpusearch.devices.choice import choose_processors, usable_cpus
from gpusearch.devices.cuda import installation
from gpusearch.errors import GpusearchError, InputError
from tests.cuda.cases import CASES, on_cpu, run
from tests.cuda.emulator.fake_cupy import CUDARuntimeError, Device
from tests.cuda.emulator.machine import driver_environment, emulated_processor, install
from tests.cuda.nvrtc import real_cupy
from tests.support import ROOT, answer, gpusearch, invoke

JOB = CASES["small C4 backtrack"]()
PIP = f"{shlex.quote(sys.executable)} -m pip"


@pytest.fixture(autouse=True)
def builds(monkeypatch):
    """The distributions of CuPy that seem to be installed."""
    found = {"cupy-cuda13x": "14.2.0"}
    monkeypatch.setattr(installation, "cupy_builds", lambda: found)
    monkeypatch.setattr(installation, "_CUDA_13_WHEELS", ())  # whatever this environment has
    return found


def chosen(backend="auto", **options):
    said = []
    processors = choose_processors(backend, say=said.append, job=JOB, **options)
    return processors, [line for line in said if not line.startswith("Compiling")]


def assert_falls_back(cause, remedy):
    """`auto` takes the CPU and says why in one line; `cuda` refuses."""
    processors, [line] = chosen(threads=2)
    assert [processor.backend for processor in processors] == ["cpu", "cpu"]
    with pytest.raises(GpusearchError) as refusal:
        chosen("cuda")
    for text in (line, str(refusal.value)):
        assert cause in text
        assert remedy in text
        assert "\n" not in text


def failing(error):
    def fail(*args):
        raise error

    return fail


def test_every_gpu_by_default_and_devices_choose(monkeypatch):
    devices = [Device(name=name) for name in "ABC"]
    install(monkeypatch, *devices)
    processors, said = chosen(devices=[2, 1, 2])
    assert ([processor.label for processor in processors], said) == (["C", "B"], [])
    assert not devices[0].used
    assert [processor.label for processor in chosen("CUDA")[0]] == ["A", "B", "C"]
    assert len(chosen("cpu")[0]) == usable_cpus()


def test_a_bad_gpu_is_passed_over_unless_it_was_named(monkeypatch):
    install(monkeypatch, Device(fails_at=1), Device(name="sound"))
    [processor], [line] = chosen()
    assert processor.label == "sound"
    assert line.startswith("GPU 0")
    with pytest.raises(GpusearchError, match="GPU 0"):
        chosen(devices=[0, 1])


@pytest.mark.parametrize(
    "options", [{"backend": "opencl"}, {"threads": 0}, {"backend": "cpu", "devices": [0]}]
)
def test_bad_options(options):
    with pytest.raises(InputError, match=list(options)[-1]):
        chosen(**options)


def test_without_a_driver_cupy_is_never_imported():
    script = """if True:
        import sys
        from gpusearch.devices import choice
        from gpusearch.devices.cuda import installation
        installation.DRIVER_LIBRARY = "libabsent.so"
        choice.choose_processors(say=print)
        assert "cupy" not in sys.modules"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.stderr) == ("Using the CPU: no NVIDIA driver was found.\n", "")


@pytest.mark.parametrize(
    ("driver", "cause", "remedy"),
    [(11080, "only CUDA 11.8", "Update"), (12040, "too old for cupy-cuda13x", "cupy-cuda12x")],
)
def test_an_old_driver(monkeypatch, driver, cause, remedy):
    install(monkeypatch, Device(), driver=driver)
    assert_falls_back(cause, remedy)


def test_cupy_is_absent(monkeypatch, builds):
    install(monkeypatch, Device(), driver=12080)
    builds.clear()
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert_falls_back("CuPy is not installed", f'Run: {PIP} install "cupy-cuda12x')


def test_both_wheels_are_installed(monkeypatch, tmp_path):
    monkeypatch.undo()
    install(monkeypatch, Device())
    for name in ("cupy_cuda12x", "cupy_cuda13x"):
        (folder := tmp_path / f"{name}-14.0.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 14.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert_falls_back(
        "over each other", f"{PIP} uninstall -y cupy-cuda13x cupy-cuda12x && {PIP} install"
    )


@pytest.mark.parametrize(
    ("error", "arch", "cause", "remedy"),
    [
        (RuntimeError('Failure finding "libnvrtc.so.13"'), 86, "libnvrtc", "cuda-toolkit[nvrtc"),
        (CUDARuntimeError(222, "UNSUPPORTED_PTX_VERSION"), 86, "PTX_VERSION", "update the driver"),
        (Exception("nvrtc: error: invalid value for -arch\n\n"), 61, "-arch", "cupy-cuda12x"),
    ],
    ids=["no NVRTC", "PTX newer than the driver", "a GPU that CUDA 13 dropped"],
)
def test_compiling_fails(monkeypatch, error, arch, cause, remedy):
    cupy = install(monkeypatch, Device(arch=arch))
    cupy.RawKernel.kernel = property(failing(error))
    assert_falls_back(cause, remedy)


def test_counting_devices_raises_anything(monkeypatch):
    cupy = install(monkeypatch, Device())
    cupy.cuda.runtime.getDeviceCount = failing(OSError("strange"))
    assert_falls_back("strange", "nvidia-smi")


def test_hidden_and_unknown_devices(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    install(monkeypatch)
    assert_falls_back("CUDA_VISIBLE_DEVICES='3,5'", "nvidia-smi")
    install(monkeypatch, Device(), Device())
    for index in (2, -1):
        with pytest.raises(InputError, match=rf"no GPU {index}.*0 to 1.*VISIBLE_DEVICES='3,5'"):
            chosen(devices=[index])


def test_a_full_gpu_is_passed_over(monkeypatch):
    install(monkeypatch, Device(memory=1000))
    assert_falls_back("out of memory", "--devices")


def test_slots_are_halved_until_they_fit():
    device = Device(multiprocessors=1024, taken=2**30 - 8 * 2**20)
    assert run(JOB, emulated_processor(device)) == on_cpu(JOB)


def test_the_watchdog(monkeypatch):
    install(monkeypatch, Device(watchdog=100))
    assert_falls_back("watchdog", "drives no display")


def test_wrong_results_fail_the_self_check(monkeypatch):
    install(monkeypatch, Device(), edit=lambda source: source.replace("__popc(", "2 * __popc("))
    assert_falls_back("self-check", "report")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_spawn(monkeypatch):
    install(monkeypatch, Device())
    assert chosen()[0][0].backend == "cuda"
    context = multiprocessing.get_context("fork")
    child = context.Process(target=assert_falls_back, args=("forked", "spawn"))
    child.start()
    child.join()
    assert child.exitcode == 0


def test_the_real_cupy_with_a_useless_driver_and_no_home():
    real_cupy()
    environment = driver_environment() | {"HOME": "/dev/null/home"}
    environment.pop("CUPY_CACHE_DIR", None)
    assert "CUDA finds no GPU" in gpusearch("doctor", env=environment).stdout


def test_doctor(monkeypatch):
    install(monkeypatch, Device(name="Sound"), Device(name="Full", arch=120, memory=1000))
    findings = answer("doctor")
    assert (findings["backend"], findings["driver"]) == ("cuda", "13.0")
    gpus = [(gpu["name"], gpu["capability"], gpu["usable"]) for gpu in findings["gpus"]]
    assert gpus == [("Sound", "8.6", True), ("Full", "12.0", False)]
    assert "out of memory" in findings["problems"][0]["cause"]
    assert "Sound, capability 8.6, 1.0 GiB: matches the CPU" in invoke("doctor").stdout


def test_doctor_without_a_driver(monkeypatch):
    monkeypatch.setattr(installation, "DRIVER_LIBRARY", "libabsent.so")
    findings = answer("doctor")
    assert (findings["backend"], findings["driver"], findings["gpus"]) == ("cpu", None, [])
    assert "install its driver" in invoke("doctor").stdout


@pytest.mark.gpu
def test_doctor_passes_a_real_gpu(real_gpu, monkeypatch):
    monkeypatch.undo()
    assert answer("doctor")["gpus"][0]["usable"]

"""What a seed finds. A pure speed-up leaves these alone; any other change raises a revision."""

import os

import h5py
import pytest

from gpusearch.store.reader import open_run
from tests.support import answer, gpusearch

SIGNATURES = {
    "run --restarts 2000": "9f00032d3f0fb3844a91238bb0a81bb9",
    "run --family D2 --restarts 500": "52e113321e798736d15f62b7c83ad368",
    "run --family C4 --strategy refill --restarts 200": "2d41a296c71b4313244d2865871e2d12",
    "run --family C1 --restarts 50": "1427b84d6671bfa63312f61f3da7e744",
    "run --board 19x19 --family C2 --budget 20000 --restarts 8": "98cfd2d561bfb37ad414c1a70e042fef",
    "run --family D2 --hole disc --budget 20000 --restarts 8": "b6ad78be4c7ae5d149db34ad7a69ae55",
    "run --hole central --budget 20000 --restarts 8": "7c6e621011b0fbb199cf1e9e00f9d50c",
    "run --board 10x19 --colours 2 --restarts 8": "8afd68a5c11511db2a23beb1437a623a",
    "run --variant trigon --restarts 20": "fbccc5b5e91fed6f5b85df8038e739cb",
    "run --variant 3d --restarts 20": "896b4f1034bc5c099d37c29c8592643e",
    "sweep --openers 2": "33d237727c1820ef76898a76953a8580",
    "walk PINWHEEL --games 5": "4356d570aab827ea9f83dd4117b267f2",
    "walk PINWHEEL --games 5 --family C2": "749bf2f737fe65b6c6155de57d65bac0",
    "walk PINWHEEL --games 2 --minimise-symmetry --budget 2e4": "126b2dc83bbd002ea1a62253694cf5cc",
}
# Each with the checksum of its weights, which a signature leaves out.
WEIGHED = {
    "sample --family C4 --budget 5000 --games 4 --keep-all": (
        "06fc6c82564e89d9e7225e7da6dbaf13",
        "c4d732bcdc9655b15fc86dcaad7519f7",
    ),
    "sample --board 6x6 --colours 2 --max-size 3 --games 20": (
        "3b773bc6e43b91393939d2eda9abc123",
        "c86ecf43f4289b1538721293fee96a8d",
    ),
    "count --family C4 --budget 5000 --restarts 8": (
        "f0fad7daf2f461655535e35d838bc647",
        "3e2c2ea7bfea9bece5a4bd0791412387",
    ),
}


def outcome(folder, command):
    """The revision of the engine, and the signature."""
    words, origin = command.split(), folder / "pinwheel.h5"
    if "PINWHEEL" in words:
        words[1] = answer("run", "--games", 1, "--seed", 1, "-o", origin)["file"]
    found = answer(*words, "--seed", 1, "-o", folder / "run.h5")
    with open_run(found["file"]) as run:
        return run.jobs[0].job.revision, found["signature"]


@pytest.mark.parametrize("command", SIGNATURES)
def test_a_seed_finds_what_it_always_has(tmp_path, command):
    assert outcome(tmp_path, command) == (1, SIGNATURES[command])


@pytest.mark.parametrize("command", WEIGHED)
def test_a_seed_gives_the_weights_that_it_always_has(tmp_path, command):
    revision, signature = outcome(tmp_path, command)
    with h5py.File(tmp_path / "run.h5") as file:
        weights = file["jobs/0"].attrs["weights_checksum"].decode()
    assert (revision, signature, weights) == (1, *WEIGHED[command])


def test_a_cpu_without_vector_extensions_finds_the_same(tmp_path):
    command = "run --family C1 --restarts 50"
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    options = "--seed", 1, "--backend", "cpu", "-o", tmp_path / "run.h5"
    assert SIGNATURES[command] in gpusearch(*command.split(), *options, env=plain).stdout

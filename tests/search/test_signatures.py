"""What a seed finds. A pure speed-up leaves these alone; any other change raises a revision."""

import os

import h5py
import numpy as np
import pytest

from gpusearch.store.reader import open_run
from tests.support import answer, gpusearch

AT_REVISION_1 = {
    "run --restarts 2000": "9f00032d3f0fb3844a91238bb0a81bb9",
    "run --family D2 --restarts 500": "52e113321e798736d15f62b7c83ad368",
    "run --variant 3d --restarts 20": "896b4f1034bc5c099d37c29c8592643e",
    "walk PINWHEEL --games 5": "4356d570aab827ea9f83dd4117b267f2",
    "walk PINWHEEL --games 5 --family C2": "749bf2f737fe65b6c6155de57d65bac0",
    "walk PINWHEEL --games 2 --minimise-symmetry --budget 2e4": "126b2dc83bbd002ea1a62253694cf5cc",
}
AT_REVISION_2 = {
    "run --family C4 --strategy refill --restarts 200": "2d41a296c71b4313244d2865871e2d12",
    "run --family C1 --restarts 50": "03d09d8e0b96fe62be0c8e5c2c994384",
    "run --board 19x19 --family C2 --budget 20000 --restarts 8": "0e15901c4a59c9b6b9c2b2ce56a0257d",
    "run --board 19x19 --family C1 --budget 1e5 --restarts 4": "ffacefbda93b7bc85a966aa66327ad47",
    "run --family D2 --hole disc --budget 20000 --restarts 8": "f945196b6fa184441d8c5bd97c1d165c",
    "run --hole central --budget 20000 --restarts 8": "777bd2812a35904d142810867cb03139",
    "run --hole central --family C1 --budget 1e5 --restarts 2": "8845f77c765d81f627b616b2015fe938",
    "run --board 10x19 --colours 2 --restarts 8": "708c86246ee75b8dfa32482159f9a95f",
    "run --variant trigon --restarts 20": "fbccc5b5e91fed6f5b85df8038e739cb",
    "sweep --openers 2": "33d237727c1820ef76898a76953a8580",
}
SIGNATURES = AT_REVISION_1 | AT_REVISION_2
# Each with the checksum of its weights, which a signature leaves out.
WEIGHED = {
    "sample --family C4 --budget 5000 --games 4 --keep-all": (
        "06fc6c82564e89d9e7225e7da6dbaf13",
        "df2873b88b9364945b8e6c0631979eaa",
    ),
    "sample --board 6x6 --colours 2 --max-size 3 --games 20": (
        "3b773bc6e43b91393939d2eda9abc123",
        "dedc2613bf0bd974ea4191776d10086a",
    ),
    "count --family C4 --budget 5000 --restarts 8": (
        "f0fad7daf2f461655535e35d838bc647",
        "b61c04ee841be4fb536d7236e2148ee9",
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


def weights_checksum(folder):
    with h5py.File(folder / "run.h5") as file:
        return file["jobs/0"].attrs["weights_checksum"].decode()


@pytest.mark.parametrize("command", SIGNATURES)
def test_a_seed_finds_what_it_always_has(tmp_path, command):
    revision = 1 if command in AT_REVISION_1 else 2
    assert outcome(tmp_path, command) == (revision, SIGNATURES[command])


@pytest.mark.parametrize("command", WEIGHED)
def test_a_seed_gives_the_weights_that_it_always_has(tmp_path, command):
    revision, signature = outcome(tmp_path, command)
    assert (revision, signature, weights_checksum(tmp_path)) == (2, *WEIGHED[command])


def test_the_weights_are_the_same_without_numpys_vector_code(tmp_path):
    """With floats, a weight differs only now and then, so this takes thousands."""
    command = "count --board 8x8 --max-size 3 --family C4 --restarts 4000"
    usual = outcome(tmp_path, command)[1], weights_checksum(tmp_path)
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    options = "--seed", 1, "--backend", "cpu", "-o", tmp_path / "run.h5", "--overwrite"
    assert usual[0] in gpusearch(*command.split(), *options, env=plain).stdout
    assert weights_checksum(tmp_path) == usual[1]


def test_a_cpu_without_vector_extensions_finds_the_same(tmp_path):
    command = "run --family C1 --restarts 50"
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    options = "--seed", 1, "--backend", "cpu", "-o", tmp_path / "run.h5"
    assert SIGNATURES[command] in gpusearch(*command.split(), *options, env=plain).stdout

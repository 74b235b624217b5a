"""What a seed finds. A pure speed-up leaves these alone; any other change raises REVISION."""

import os

import pytest

from gpusearch.jobs.job import REVISION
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
    "count --family C4 --budget 5000 --restarts 8": "f0fad7daf2f461655535e35d838bc647",
}


@pytest.mark.parametrize("command", SIGNATURES)
def test_a_seed_finds_what_it_always_has(tmp_path, command):
    found = answer(*command.split(), "--seed", 1, "-o", tmp_path / "run.h5")
    assert (REVISION, found["signature"]) == (1, SIGNATURES[command])


def test_a_cpu_without_vector_extensions_finds_the_same(tmp_path):
    command = "run --family C1 --restarts 50"
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    options = "--seed", 1, "--backend", "cpu", "-o", tmp_path / "run.h5"
    assert SIGNATURES[command] in gpusearch(*command.split(), *options, env=plain).stdout

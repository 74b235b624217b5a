"""Whatever the bytes, a reader gives positions that the rules can judge, or an InputError."""

import contextlib
import random

import pytest

from gpusearch.errors import InputError
from gpusearch.formats.blksgf import to_blksgf
from gpusearch.formats.text import to_text
from gpusearch.rules.legality import faults
from tests.formats.samples import ROWS, random_game, text
from tests.support import DATA, parse_positions

SCRAPS = [
    *(bytes([byte]) for byte in b'BYRG.-_0149#,;|\t \n\r"()[]\\a\0\xff'),
    *(b"\n\n", b",,,,\n", b"AE[a20]", b"PL[]", b"A1[]", b";1[,]", b"(;", "\u0663\xb2\xdf".encode()),
    *(b"X", b"+", b"-1", b"1.0", b"[[", b"]]", b'{"board":', b"}", b"  note", b",note"),
]
HINTS = [
    {},
    {},
    {"unfinished": True},
    {"board": "20x20"},
    {"variant": "duo"},
    {"variant": "trigon"},
    {"colours": 2},
]
SEEDS = {
    "letters": lambda: text(ROWS),
    "small": lambda: "B.Y\n...\nG.R\n",
    "sheet": lambda: text(f"{n},{','.join(r).replace('.', '')}" for n, r in enumerate(ROWS)),
    "small sheet": lambda: "B,,Y\n,,\nG,,R\n",
    "hexagon": lambda: to_text(random_game("trigon")),
    "array": lambda: str(random_game("duo").grid()),
    "JSON": lambda: '{"board": [[1, 0, 2], [0, null, 0], ["g", 0, "red"]], "moves": [[1, 2]]}',
    "showboard": lambda: (DATA / "boards" / "showboard.txt").read_text(),
    "record": lambda: "(;GM[Blokus]C[hi]A1[a20][b19,c19]PL[2];2[t20](;3[t1];AE[t1])(;3[s1,t1]))",
}


def mutated(data, dice):
    for _ in range(dice.randint(1, 5)):
        at, length = dice.randint(0, len(data)), dice.choice([0, 0, 1, 1, 3, 21, 200])
        scrap = dice.choice([b"", dice.choice(SCRAPS), dice.choice(SCRAPS), data[at - 30 : at]])
        data = data[:at] + scrap + data[at + length :]
    return data


@pytest.mark.parametrize("kind", SEEDS)
def test_mutations(kind, rounds=400):
    dice, seed, read = random.Random(kind), SEEDS[kind]().encode(), 0
    for _ in range(rounds):
        with contextlib.suppress(InputError):
            for position in parse_positions(mutated(seed, dice), **dice.choice(HINTS)):
                read += 1
                next(faults(position), None)
                to_text(position)
                to_blksgf(position)
    assert 0 < read < rounds

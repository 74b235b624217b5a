"""How many different boards there are among any number of games, in bounded memory.

A board's fingerprint is the sum of a random 128-bit key for each coloured square. Among 10**12
games, the chance that two different boards share one is below 10**-14.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache
from typing import IO

import numpy as np
from numpy.typing import NDArray

from gpusearch.rules.ruleset import COLOUR_NAMES, Ruleset
from gpusearch.store.stored import GameBlock

Prints = NDArray[np.uint64]  # two words for each board
IN_MEMORY = 2**22  # more fingerprints than this are sorted into temporary files first
_PILES = 64


def count_distinct(blocks: Iterable[GameBlock]) -> int:
    return _count(map(_fingerprints, blocks))


def _count(stream: Iterator[Prints], depth: int = 0) -> int:
    held, count = [np.zeros((0, 2), np.uint64)], 0
    with ExitStack() as stack:
        piles: list[IO[bytes]] = []
        for prints in stream:
            held.append(prints)
            count += len(prints)
            if count > IN_MEMORY:
                held = [_unique(np.concatenate(held))]
                if len(held[0]) > IN_MEMORY // 2:
                    piles = piles or [
                        stack.enter_context(tempfile.TemporaryFile()) for _ in range(_PILES)
                    ]
                    _deal(held[0], piles, depth)
                    held = [held[0][:0].copy()]
                count = len(held[0])
        rest = _unique(np.concatenate(held))
        if not piles:
            return len(rest)
        _deal(rest, piles, depth)
        del held, rest
        return sum(_count(_read_back(pile), depth + 1) for pile in piles)


def _deal(prints: Prints, piles: list[IO[bytes]], depth: int) -> None:
    digits = (prints[:, 1] // _PILES**depth % _PILES).astype(np.uint8)
    for digit, pile in enumerate(piles):
        pile.write(prints[digits == digit].tobytes())


def _read_back(pile: IO[bytes]) -> Iterator[Prints]:
    pile.seek(0)
    while data := pile.read(2**20):
        yield np.frombuffer(data, np.uint64).reshape(-1, 2)


def _unique(prints: Prints) -> Prints:
    prints = prints.take(np.argsort(prints[:, 0]), axis=0)
    tied, alike = (prints[1:] == prints[:-1]).T
    if (tied & ~alike).any():  # rare enough that a slow sort by both words will do
        return np.unique(prints, axis=0)
    return np.delete(prints, np.flatnonzero(tied), axis=0)


def _fingerprints(block: GameBlock) -> Prints:
    problem = block.job.problem
    offsets = problem.turns.astype(np.intp) * len(problem.rules.placements)
    moves = block.placements + offsets
    return np.column_stack([keys.take(moves).sum(axis=1) for keys in _keys(problem.rules)])


@lru_cache(maxsize=2)
def _keys(rules: Ruleset) -> NDArray[np.uint64]:
    """By word, colour and placement."""
    board, table = rules.board, rules.placements
    random = np.random.default_rng(board.shape)
    squares = random.integers(2**64, size=(2, len(COLOUR_NAMES), board.size), dtype=np.uint64)
    keys = np.zeros((2, len(COLOUR_NAMES), len(table)), np.uint64)
    for cell, column in enumerate(table.squares.T):
        keys += squares[..., column] * (cell < table.size)
    return keys

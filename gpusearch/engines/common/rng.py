"""Random numbers as pure functions, so that no result depends on who asks first."""

from typing import Any

import numpy as np

from gpusearch.jit import inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_WORD = 0xFFFFFFFF


@inlined
def mix(word: Any) -> Any:
    """The finaliser of SplitMix64: a bijection on 64 bits."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def stream_of(seed: Any, number: Any) -> Any:
    return mix(mix(seed + _GOLDEN) + number)


@inlined
def random_word(stream: Any, counter: int) -> int:
    """The 32 random bits at this place in a restart's stream."""
    return int(np.int64(mix(stream + np.uint64(counter) * _GOLDEN) >> np.uint64(32)))


@inlined
def noise(salt: int, item: Any, size: int) -> Any:
    """A number below `size`, which is at most 65,536, for one item or for a lane of them each."""
    word = ((item ^ salt) * 0x7FEB352D) & _WORD
    word = ((word ^ (word >> 15)) * 0x2C1B3C6D) & _WORD
    return ((word >> 16) * size) >> 16

"""Weights in integers, since the last bits of a float's exp and log vary with the CPU.

A logarithm is to base two, with `POINT` bits after the point. Only those operations on floats are
safe that IEEE 754 rounds correctly: the four basic ones, and the square root.
"""

from decimal import Context, Decimal
from typing import Any

import numpy as np

from gpusearch.engines.common.layout import ENERGY_PER_BIT

POINT = 32
LN2 = 0.6931471805599453
NATS_PER_UNIT = LN2 / 2**POINT
_DECIMAL = Context(prec=30)  # which computes in integers
_ROOT = _DECIMAL.power(2, _DECIMAL.divide(-1, ENERGY_PER_BIT))  # the weight of an energy of one
_POWERS = (_DECIMAL.power(_ROOT, energy) for energy in range(ENERGY_PER_BIT))
ROOTS = np.array([int(_DECIMAL.multiply(2**62, each)) for each in _POWERS])


def power(base: float, exponent: float) -> float:
    return float(_DECIMAL.power(Decimal.from_float(base), Decimal.from_float(exponent)))


def log2(values: Any) -> Any:
    """Of positive integers. Each squaring yields one more bit."""
    mantissas, logs = _split(values)
    logs = logs + 30
    for _ in range(POINT):
        mantissas = mantissas * mantissas
        carry = mantissas >> 61
        mantissas, logs = mantissas >> (30 + carry), 2 * logs + carry
    return logs


def resample(chains: Any, draws: Any) -> tuple[Any, Any]:
    """For each row of chains, the logarithm of its total weight, and how often each is drawn.

    The draws are systematic: evenly spaced along the weights, from one random offset. A row
    without any weight draws its first chain.
    """
    mantissas, exponents = _split(chains["weight"])
    bits, rest = np.divmod(chains["energy"], ENERGY_PER_BIT)
    exponents = np.where(mantissas, exponents - bits - 31, -(2**28))
    unit = exponents.max(axis=1, keepdims=True) + chains.shape[1].bit_length()  # so the sum fits
    running = np.cumsum(mantissas * (ROOTS[rest] >> 31) >> np.minimum(unit - exponents, 63), axis=1)
    running[running[:, -1] == 0] = chains.shape[1]
    spacing = running[:, -1:] // draws
    offset = (spacing.astype(object) * chains["random"][:, :1] >> 32).astype(np.int64)
    drawn = np.diff(np.minimum((running + offset) // spacing, draws), axis=1, prepend=0)
    return log2(running[:, -1]) + (unit[:, 0] << POINT), drawn


def _split(values: Any) -> tuple[Any, Any]:
    """The top 31 bits of each number below 2 ** 63, and the power of two that they count in."""
    values = np.asarray(values, np.int64)
    lengths = np.searchsorted(1 << np.arange(63), values, side="right")
    return values << (63 - lengths) >> 32, lengths - 31

"""Runs the solver's own Python on z3's 64-bit words, so that one formula covers every position."""

import re
from functools import reduce
from types import SimpleNamespace
from unittest.mock import patch

import z3

from gpusearch.bloq import bitboard
from gpusearch.bloq.bitboard import Position
from gpusearch.bloq.sizes import SIDES

BITS = 64


def word(number):
    return number if z3.is_bv(number) else z3.BitVecVal(number, BITS)


def _place(bit):
    """Of a word's only bit, digit by digit."""
    masks = (sum(1 << n for n in range(BITS) if n >> digit & 1) for digit in reversed(range(6)))
    digits = (z3.If(bit & mask == 0, z3.BitVecVal(0, 1), z3.BitVecVal(1, 1)) for mask in masks)
    return z3.ZeroExt(BITS - 6, z3.Concat(*digits))


def _lowest(bits):
    return z3.If(word(bits) == 0, BITS, _place(word(bits & -bits)))


def _highest(bits):
    smeared = reduce(lambda each, n: each | z3.LShR(each, 2**n), range(6), word(bits))
    return z3.If(smeared == 0, -1, _place(smeared ^ z3.LShR(smeared, 1)))


def _count(bits):
    ones = (z3.ZeroExt(6, z3.Extract(place, place, word(bits))) for place in range(BITS))
    return z3.ZeroExt(BITS - 7, sum(ones))


def _joined(clear, start, end):
    """Floods from each end, as far as a corridor is long. If that settles nothing, either answer
    is allowed, so a proof must hold for both."""
    met, growing = [], []
    for source, target in (start, end), (end, start):
        reached = before = word(1 << source)
        for _ in range(SIDES[-1] + 1):
            reached, before = reached | bitboard.beside.py_func(reached) & clear, reached
        met.append(reached >> target & 1 != 0)
        growing.append(reached != before)
    return z3.Or(*met, z3.And(*growing, z3.FreshBool()))


# These have loops or machine instructions, so they are restated, and cork.py compares them.
RESTATED = {"lowest": _lowest, "highest": _highest, "count": _count, "joined": _joined}
_ways = []  # for each call in progress: the answers to give at its branches, and their conditions


def _branch(value):
    condition = value != 0 if z3.is_bv(value) else value
    answers, taken = _ways[-1]
    if len(taken) == len(answers):
        answers.append(True)
    taken.append(condition if answers[len(taken)] else z3.Not(condition))
    return answers[len(taken) - 1]


def _either(condition, one, other):
    if isinstance(one, Position):
        return Position(*(_either(condition, *pair) for pair in zip(one, other, strict=True)))
    if isinstance(one, bool | z3.BoolRef):
        return z3.If(condition, one, other)
    return one if one is other else z3.If(condition, word(one), word(other))


def every_way(function):
    """Makes `function` take every way through its branches, and give one formula for all."""

    def merged(*arguments):
        answers, formula = [], None
        while True:
            _ways.append((answers, taken := []))
            try:
                with patch.object(z3.AstRef, "__bool__", _branch):
                    result = function(*arguments)
            finally:
                _ways.pop()
            formula = result if formula is None else _either(z3.And(taken), result, formula)
            while answers and not answers[-1]:
                answers.pop()
            if not answers:
                return formula
            answers[-1] = False

    return merged


def on_words(*sources):
    """The functions that the `sources` define, uncompiled. Each may use the earlier ones."""
    names = {}
    for source in sources:
        plain = re.sub(r"^(from gpusearch\S* import (\([^)]*\)|.*)|@\w+)$", "", source, flags=re.M)
        exec(plain, names)
        defined = re.findall(r"^def (\w+)", plain, re.M)
        names |= {name: RESTATED.get(name) or every_way(names[name]) for name in defined}
        names["Position"] = Position
    return SimpleNamespace(**names)


class NotZero(z3.BitVecRef):
    """An unknown that its user rules out being 0, so that no branch on that is taken."""

    def __init__(self, unknown):
        super().__init__(unknown.ast, unknown.ctx)

    def __bool__(self):
        return True

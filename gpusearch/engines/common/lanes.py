"""A vector of one word for each row or entry: on the CPU, what a warp's registers are on the GPU.

Lanes are unsigned and take the operators & | ^ + - * << >> and ~, with other lanes or a number.
They are three LLVM vectors of eight, which become AVX2, SSE or NEON registers. (One vector of 24
is no power of two, and LLVM would carry it across branches as 24 scalars.) The entries of a large
hand take five. Nothing checks bounds.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from gpusearch.engines.common.layout import SIZES
from gpusearch.rules.lattices.square import MAX_SIDE

Lanes = Any  # as compiled code sees it
_PART = 8
_WINDOWS = {each.window_words: (each.window_rows, each.window_columns) for each in SIZES.values()}
_HANDS = {sizes.entries: sizes.hand for sizes in SIZES.values()}
_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int, count: int = MAX_SIDE) -> None:
        super().__init__(f"Lanes{bits}x{count}")
        self.bits, self.firsts = bits, range(0, count, _PART)


def _vector(bits: int, count: int = _PART) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


@register_model(_LanesType)
def _model(manager: Any, lanes: _LanesType) -> Any:
    parts = ir.ArrayType(_vector(lanes.bits), len(lanes.firsts))
    return models.PrimitiveModel(manager, lanes, parts)


class _Emitter:
    """Writes the LLVM code of one call."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.values = signature.args, values

    def parts(self, argument: int, like: Any = None) -> list[Any]:
        """The vectors of an argument. A number is repeated in every lane of the type `like`."""
        kind, value = self.kinds[argument], self.values[argument]
        if isinstance(kind, _LanesType):
            return cgutils.unpack_tuple(self.builder, value)  # type: ignore[no-any-return]
        word = self.context.cast(self.builder, value, kind, getattr(types, f"uint{like.bits}"))
        alone = self.builder.insert_element(_vector(like.bits)(None), word, _I32(0))
        return [self.shuffle(alone, alone, [0] * _PART)] * len(like.firsts)

    def lanes(self, parts: Iterable[Any]) -> Any:
        return cgutils.pack_array(self.builder, list(parts))

    def shuffle(self, left: Any, right: Any, indices: Iterable[int]) -> Any:
        chosen = list(indices)
        return self.builder.shuffle_vector(left, right, _vector(32, len(chosen))(chosen))

    def pointer(self, argument: int, index: Any, pointee: Any, offset: int = 0) -> Any:
        array = self.context.make_array(self.kinds[argument])
        data = array(self.context, self.builder, self.values[argument]).data
        place = self.builder.gep(data, [self.builder.add(index, _I64(offset))])
        return self.builder.bitcast(place, pointee.as_pointer())

    def load(self, kind: _LanesType, first: Any) -> Any:
        """From the array that is the first argument."""
        places = (self.pointer(0, first, _vector(kind.bits), offset) for offset in kind.firsts)
        return self.lanes(self.builder.load(place, align=4) for place in places)

    def store(self, kind: _LanesType, first: Any) -> None:
        """The third argument, into the first."""
        for offset, part in zip(kind.firsts, self.parts(2, kind), strict=True):
            self.builder.store(part, self.pointer(0, first, part.type, offset), align=4)

    def first_entry(self) -> Any:
        """In the first argument, that of the colour in the second."""
        return self.builder.mul(self.values[1], _I64(self.kinds[0].shape[-1]))

    def call(self, name: str, *vectors: Any) -> Any:
        kind = vectors[0].type
        returns = kind.element if "reduce" in name else kind
        function = cgutils.get_or_insert_function(
            self.builder.module,
            ir.FunctionType(returns, [kind] * len(vectors)),
            f"llvm.{name}.v{kind.count}i{kind.element.width}",
        )
        return self.builder.call(function, vectors)

    def combine(self, instruction: str, left: Any, right: Any) -> Any:
        if instruction == "umin":
            return self.call(instruction, left, right)
        return getattr(self.builder, instruction)(left, right)


def _emitting(write: Callable[[_Emitter], Any]) -> Callable[..., Any]:
    return lambda *call: write(_Emitter(*call))


@intrinsic
def load(_: Any, words: Any, first: Any) -> Any:
    """Lanes from an array of any shape, read as if it were flat."""
    kind = _LanesType(words.dtype.bitwidth)
    return kind(words, types.intp), _emitting(lambda to: to.load(kind, to.values[1]))


@intrinsic
def store(_: Any, words: Any, first: Any, lanes: Any) -> Any:
    write = _emitting(lambda to: to.store(_LanesType(words.dtype.bitwidth), to.values[1]))
    return types.void(words, types.intp, lanes), write


@intrinsic
def word_at(_: Any, words: Any, index: Any) -> Any:
    """One word, as `load` finds it. A negative index reaches into the field before."""

    def write(to: _Emitter) -> Any:
        word = to.builder.load(to.pointer(0, to.values[1], ir.IntType(words.dtype.bitwidth)))
        return to.context.cast(to.builder, word, words.dtype, types.int64)

    return types.int64(words, types.intp), _emitting(write)


@intrinsic
def eight_bytes(_: Any, bytes_: Any, first: Any) -> Any:
    """As one word, wherever they begin."""
    write = _emitting(lambda to: to.builder.load(to.pointer(0, to.values[1], _I64), align=1))
    return types.int64(bytes_, types.intp), write


def _hand_type(table: Any) -> _LanesType:
    return _LanesType(table.dtype.bitwidth, _HANDS[table.shape[-1]])


@intrinsic
def load_entries(_: Any, table: Any, colour: Any) -> Any:
    """A lane for each entry of a colour, from a record's array. Its shape tells the layout."""
    kind = _hand_type(table)
    return kind(table, types.intp), _emitting(lambda to: to.load(kind, to.first_entry()))


@intrinsic
def store_entries(_: Any, table: Any, colour: Any, lanes: Any) -> Any:
    write = _emitting(lambda to: to.store(_hand_type(table), to.first_entry()))
    return types.void(table, types.intp, lanes), write


@intrinsic
def lane_numbers(_: Any, like: Any) -> Any:
    """0, 1, 2 and so on, in words as wide as those of `like`."""
    parts = [_vector(like.bits)(list(range(first, first + _PART))) for first in like.firsts]
    return like(like), _emitting(lambda to: to.lanes(parts))


def _neighbour(step: int) -> Any:
    @intrinsic
    def fetch(_: Any, lanes: Any) -> Any:
        def write(to: _Emitter) -> Any:
            parts, zero = to.parts(0), [_vector(lanes.bits)(None)]
            padded = zero + parts if step < 0 else parts + zero
            indices = range(step % _PART, step % _PART + _PART)
            return to.lanes(to.shuffle(left, right, indices) for left, right in pairwise(padded))

        return lanes(lanes), _emitting(write)

    return fetch


from_above, from_below = _neighbour(-1), _neighbour(1)


@intrinsic
def ballot(_: Any, lanes: Any) -> Any:
    """A bit for each lane that is not zero."""

    def write(to: _Emitter) -> Any:
        word, build = _I64(0), to.builder
        for first, part in zip(lanes.firsts, to.parts(0), strict=True):
            flags = build.bitcast(build.icmp_unsigned("!=", part, part.type(None)), ir.IntType(8))
            word = build.or_(word, build.shl(build.zext(flags, _I64), _I64(first)))
        return word

    return types.int64(lanes), _emitting(write)


@intrinsic
def where_equal(_: Any, lanes: Any, other: Any) -> Any:
    """All ones in the lanes that equal `other`, and zero elsewhere."""

    def write(to: _Emitter) -> Any:
        pairs = zip(to.parts(0), to.parts(1, lanes), strict=True)
        return to.lanes(
            to.builder.sext(to.builder.icmp_unsigned("==", a, b), a.type) for a, b in pairs
        )

    return lanes(lanes, other), _emitting(write)


@intrinsic
def bit_counts(_: Any, lanes: Any) -> Any:
    """How many bits each lane has set."""
    return lanes(lanes), _emitting(lambda to: to.lanes(to.call("ctpop", p) for p in to.parts(0)))


def _across_lanes(instruction: str) -> Any:
    @intrinsic
    def fold(_: Any, lanes: Any) -> Any:
        def write(to: _Emitter) -> Any:
            folded = reduce(lambda left, right: to.combine(instruction, left, right), to.parts(0))
            word = to.call(f"vector.reduce.{instruction.rstrip('_')}", folded)
            return word if lanes.bits == 64 else to.builder.zext(word, _I64)

        return types.int64(lanes), _emitting(write)

    return fold


total, least, union = map(_across_lanes, ("add", "umin", "or_"))


@intrinsic
def window_count(_: Any, rows: Any, first: Any, column: Any, mask: Any) -> Any:
    """How many of the bits of `mask` are set in the rows from `first`, seen from `column` on."""
    kind = _LanesType(rows.dtype.bitwidth)
    height, width = _WINDOWS[mask.shape[0]]

    def write(to: _Emitter) -> Any:
        build, found, shifts = to.builder, _I64(0), to.parts(2, kind)[0]
        for top in range(0, height, _PART):
            count = min(height - top, _PART)
            packed = ir.IntType(count * width)
            cut = build.load(to.pointer(0, to.values[1], _vector(kind.bits, count), top), align=4)
            cut = build.lshr(cut, to.shuffle(shifts, shifts, range(count)))
            cut = build.bitcast(build.trunc(cut, _vector(width, count)), packed)
            wanted = build.load(to.pointer(3, _I64(0), packed, top * width // 32), align=4)
            resize = build.zext if packed.width < 64 else build.trunc
            found = build.add(found, resize(build.ctpop(build.and_(cut, wanted)), _I64))
        return found

    return types.int64(rows, types.intp, types.intp, mask), _emitting(write)


@intrinsic
def is_wide(_: Any, lanes: Any) -> Any:
    """Whether the lanes have 64 bits, as rows of triangles do. A constant to the compiler."""
    return types.boolean(lanes), lambda *_: ir.IntType(1)(lanes.bits == 64)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest set bit. There must be one."""
    write = _emitting(lambda to: to.builder.cttz(to.values[0], ir.IntType(1)(1)))
    return types.int64(types.int64), write


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.int64), _emitting(lambda to: to.builder.ctpop(to.values[0]))


@intrinsic
def signed(_: Any, word: Any) -> Any:
    """A stored word as an ordinary integer. numba would mix an unsigned one into a float."""
    return types.int64(types.int64), _emitting(lambda to: to.values[0])


def _lane_by_lane(instruction: str, *operators: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, _LanesType) else right

        def write(to: _Emitter) -> Any:
            pairs = zip(to.parts(0, lanes), to.parts(1, lanes), strict=True)
            return to.lanes(to.combine(instruction, *pair) for pair in pairs)

        return lanes(left, right), _emitting(write)

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        if isinstance(left, _LanesType) or isinstance(right, _LanesType):
            return lambda left, right: apply(left, right)
        return None

    for each in operators:
        overload(each)(choose)
    return apply


lesser = _lane_by_lane("umin")
_lane_by_lane("and_", operator.and_, operator.iand)
_lane_by_lane("or_", operator.or_, operator.ior)
_lane_by_lane("xor", operator.xor, operator.ixor)
_lane_by_lane("add", operator.add, operator.iadd)
_lane_by_lane("sub", operator.sub, operator.isub)
_lane_by_lane("mul", operator.mul)
_lane_by_lane("shl", operator.lshift)
_lane_by_lane("lshr", operator.rshift)
overload(operator.invert)(
    lambda lanes: (lambda lanes: lanes ^ -1) if isinstance(lanes, _LanesType) else None
)


@intrinsic
def align_stack(_: Any) -> Any:
    """Of the calling kernel. Otherwise the lanes that it spills would straddle cache lines."""

    def write(to: _Emitter) -> None:
        slot = cgutils.alloca_once(to.builder, _I32)
        slot.align = 32
        to.builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], True)

    return types.void(), _emitting(write)

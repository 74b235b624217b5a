"""A vector of one word for each row or slot: on the CPU, what a warp's registers are on the GPU.

LLVM maps it to AVX-512, AVX2, SSE or NEON, whichever the machine has. Lanes are unsigned and take
the operators & | ^ + - * << >> and ~, with other lanes or with a number. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from gpusearch.backends.layout import LANES, WINDOW_ROWS
from gpusearch.rules.board import MAX_SIDE

Lanes = Any  # as compiled code sees it
WIDTH = MAX_SIDE
_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        super().__init__(f"Lanes{bits}")
        self.bits = bits


register_model(_LanesType)(
    lambda manager, lanes: models.PrimitiveModel(manager, lanes, _vector(lanes.bits))
)


def _vector(bits: int, count: int = WIDTH) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _shuffle(builder: Any, value: Any, indices: Any) -> Any:
    """An index past the end gives zero."""
    mask = [min(index, value.type.count) for index in indices]
    return builder.shuffle_vector(value, value.type(None), _vector(32, len(mask))(mask))


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    vector = arguments[0].type
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{vector.count}i{vector.element.width}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), arguments
    )


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: Any) -> Any:
    """`value` as a vector: itself if it is one, or the same number in every lane."""
    if isinstance(kind, _LanesType):
        return value
    word = context.cast(builder, value, kind, getattr(types, f"uint{vector.element.width}"))
    return _shuffle(
        builder, builder.insert_element(vector(None), word, _I32(0)), [0] * vector.count
    )


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@intrinsic
def load(_: Any, words: Any, first: Any) -> Any:
    """Lanes from an array of any shape, read as if it were flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(words.dtype.bitwidth)
        return builder.load(_address(context, builder, words, *arguments, vector), align=4)

    return _LanesType(words.dtype.bitwidth)(words, types.intp), emit


@intrinsic
def store(_: Any, words: Any, first: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _vector(words.dtype.bitwidth)
        value = _spread(context, builder, arguments[2], lanes, vector)
        builder.store(value, _address(context, builder, words, *arguments[:2], vector), align=4)

    return types.void(words, types.intp, lanes), emit


@intrinsic
def lane_numbers(_: Any, like: Any) -> Any:
    """0, 1, 2 and so on, in words as wide as those of `like`."""
    return like(like), lambda *_: _vector(like.bits)(list(range(WIDTH)))


def _moving(indices: list[int]) -> Any:
    @intrinsic
    def move(_: Any, lanes: Any) -> Any:
        return lanes(lanes), lambda _c, builder, _s, given: _shuffle(builder, given[0], indices)

    return move


from_above = _moving([WIDTH, *range(WIDTH - 1)])
from_below = _moving(list(range(1, WIDTH + 1)))


@intrinsic
def ballot(_: Any, lanes: Any) -> Any:
    """A bit for each lane that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = _shuffle(builder, arguments[0], range(LANES))
        flags = builder.icmp_unsigned("!=", whole, whole.type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _I64)

    return types.int64(lanes), emit


@intrinsic
def where_equal(_: Any, lanes: Any, other: Any) -> Any:
    """All ones in the lanes that equal `other`, and zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _spread(context, builder, arguments[1], other, arguments[0].type)
        return builder.sext(builder.icmp_unsigned("==", arguments[0], right), right.type)

    return lanes(lanes, other), emit


@intrinsic
def lesser(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _c, builder, _s, pair: _call(
        builder, "umin", pair[0].type, *pair
    )


@intrinsic
def bit_counts(_: Any, lanes: Any) -> Any:
    """How many bits each lane has set."""
    return lanes(lanes), lambda _c, builder, _s, given: _call(
        builder, "ctpop", given[0].type, *given
    )


def _reduction(name: str) -> Any:
    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # Folding thirds first keeps LLVM from padding to a power of two.
            parts = [_shuffle(builder, arguments[0], range(n, n + 8)) for n in range(0, WIDTH, 8)]
            folded = parts[0]
            for part in parts[1:]:
                folded = (
                    _call(builder, name, part.type, folded, part)
                    if name == "umin"
                    else getattr(builder, name.replace("or", "or_"))(folded, part)
                )
            word = _call(builder, f"vector.reduce.{name}", folded.type.element, folded)
            return word if lanes.bits == 64 else builder.zext(word, _I64)

        return types.int64(lanes), emit

    return reduce


total, least, union = map(_reduction, ("add", "umin", "or"))


@intrinsic
def window_count(_: Any, rows: Any, first: Any, column: Any, mask: Any) -> Any:
    """How many of the bits of `mask` are set in the rows from `first`, seen from `column` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = rows.dtype.bitwidth
        wide, packed = _vector(bits, WINDOW_ROWS), ir.IntType(2 * bits)
        cut = builder.load(_address(context, builder, rows, *arguments[:2], wide), align=4)
        cut = builder.lshr(cut, _spread(context, builder, arguments[2], types.intp, wide))
        window = builder.bitcast(builder.trunc(cut, _vector(bits // 4, WINDOW_ROWS)), packed)
        wanted = builder.load(
            _address(context, builder, mask, arguments[3], _I64(0), packed), align=4
        )
        count = builder.ctpop(builder.and_(window, wanted))
        return count if bits == 32 else builder.trunc(count, _I64)

    return types.int64(rows, types.intp, types.intp, mask), emit


@intrinsic
def is_wide(_: Any, lanes: Any) -> Any:
    """Whether the lanes have 64 bits, as rows of triangles do. A constant to the compiler."""
    return types.boolean(lanes), lambda *_: ir.IntType(1)(lanes.bits == 64)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest set bit. There must be one."""
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.cttz(
        given[0], ir.IntType(1)(1)
    )


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.ctpop(given[0])


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, _LanesType) else right

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, (left, right), strict=True)
            vectors = [_spread(context, builder, *pair, _vector(lanes.bits)) for pair in pairs]
            return getattr(builder, instruction)(*vectors)

        return lanes(left, right), emit

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        if isinstance(left, _LanesType) or isinstance(right, _LanesType):
            return lambda left, right: apply(left, right)
        return None

    for each in operators:
        overload(each)(choose)


_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor, operator.ixor)
_define("add", operator.add, operator.iadd)
_define("sub", operator.sub, operator.isub)
_define("mul", operator.mul)
_define("shl", operator.lshift)
_define("lshr", operator.rshift)
overload(operator.invert)(
    lambda lanes: (lambda lanes: lanes ^ -1) if isinstance(lanes, _LanesType) else None
)

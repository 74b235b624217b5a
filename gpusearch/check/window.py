"""The check's inner step, on a window of a colour's bit set. numba would not use vectors for it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from gpusearch.check.tables import BODY, CORNERS, EDGES


@intrinsic
def play(_context: Any, own: Any, first: Any, masks: Any, column: Any, window: Any) -> Any:
    """Adds a placement to `own`. Its `masks` begin at word `first`, and are shifted by `column`.

    Returns whether it shares an edge with what was there, and whether it shares a corner.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(64), len(window))

        def pointer(argument: int, word: Any) -> Any:
            array = context.make_array(signature.args[argument])
            words = array(context, builder, arguments[argument]).data
            return builder.bitcast(builder.gep(words, [word]), vector.as_pointer())

        def mask(kind: int) -> Any:
            unshifted = builder.load(pointer(2, ir.IntType(64)(kind * len(window))), align=8)
            return builder.shl(unshifted, shift)

        def meets(kind: int) -> Any:
            whole = ir.IntType(64 * len(window))
            shared = builder.bitcast(builder.and_(before, mask(kind)), whole)
            return builder.icmp_unsigned("!=", shared, whole(0))

        shift = vector(None)
        for word in range(len(window)):
            shift = builder.insert_element(shift, arguments[3], ir.IntType(32)(word))
        before = builder.load(pointer(0, arguments[1]), align=8)
        builder.store(builder.or_(before, mask(BODY)), pointer(0, arguments[1]), align=8)
        return context.make_tuple(builder, signature.return_type, [meets(EDGES), meets(CORNERS)])

    return types.UniTuple(types.boolean, 2)(
        own, types.uint64, masks, types.uint64, window
    ), generate

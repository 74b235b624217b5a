"""The map of owners: on each square of the accepted board, the piece that a step may lift."""

from typing import Any

from gpusearch.engines.common.entries import entry_count
from gpusearch.engines.common.layout import BOXED, MARGIN, OWNER_MARGIN, OWNER_STRIDE
from gpusearch.engines.common.moves import image, unpack
from gpusearch.jit import inlined


@inlined
def nobody(tables: Any) -> int:
    """In the map of owners: no piece that may be lifted."""
    return entry_count(tables) - 1


@inlined
def owner_index(row: int, column: int) -> int:
    return ((row + OWNER_MARGIN) * OWNER_STRIDE + column + OWNER_MARGIN) & 2047


@inlined
def mark(tables: Any, state: Any, move: int, owner: int) -> None:
    if move >= BOXED:
        return
    for symmetry in range(tables.images):
        number, row, column = unpack(image(tables, move, symmetry))
        shape = tables.shapes[number]
        for cell in range(len(shape.down)):
            index = owner_index(row + shape.down[cell], column + shape.across[cell] - MARGIN)
            state.owners[index] = owner


@inlined
def is_frozen(tables: Any, state: Any, move: int) -> bool:
    """Whether the piece that has made this move must stay."""
    number, row, column = unpack(move)
    shape = tables.shapes[number]
    index = owner_index(row + shape.down[0], column + shape.across[0] - MARGIN)
    return bool(state.owners[index] == nobody(tables))

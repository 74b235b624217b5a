"""Which pieces of a colour meet at corners. A set of pieces is a word with a bit for each slot.

While a board is being counted, a colour is sound if the pieces added to it hang together on a
start square. Given pieces may lie loose until its hand is empty.
"""

from typing import Any

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.lanes import (
    ballot,
    lane_numbers,
    load,
    lowest_bit,
    popcount,
    signed,
    store,
    union,
)
from gpusearch.engines.common.layout import LANES
from gpusearch.engines.common.moves import body
from gpusearch.jit import inlined


@inlined
def link(tables: Any, guide: Any, bench: Any, colour: int, slot: int) -> None:
    """Bring the links up to date with a piece that has just been put down."""
    squares = body(tables, bench.position.moves[colour, slot])
    around, met = neighbours(squares)[1], 0
    others = signed(bench.down[colour]) & ~(1 << slot)
    while others:
        other = lowest_bit(others)
        others &= others - 1
        met |= (ballot(body(tables, bench.position.moves[colour, other]) & around) != 0) << other
    links = load(bench.links, colour * LANES)
    store(
        bench.links, colour * LANES, links & ~(1 << slot) | (met >> lane_numbers(links) & 1) << slot
    )
    bench.links[colour, slot] = met
    opens = union(squares & load(tables.starts, colour * LANES)) != 0
    bench.roots[colour] = bench.roots[colour] & ~(1 << slot) | guide.openers[colour] & opens << slot
    bench.down[colour] |= 1 << slot


@inlined
def group_of(bench: Any, colour: int, seed: int, among: int) -> int:
    """Those of the pieces `among` that hang together with the first of `seed`."""
    links = load(bench.links, colour * LANES)
    group, before = seed & -seed, 0
    while group != before:
        before = group
        group |= ballot(links & group) & among
    return group


@inlined
def hangs(bench: Any, colour: int, pieces: int, among: int) -> bool:
    """Whether `pieces` are joined to each other and to an opener through those `among`."""
    group = group_of(bench, colour, pieces, among)
    return not pieces or (not pieces & ~group and group & bench.roots[colour] != 0)


@inlined
def is_sound(guide: Any, bench: Any, colour: int) -> bool:
    down, movable = signed(bench.down[colour]), signed(guide.movable[colour])
    if movable & ~down:
        return hangs(bench, colour, down & movable, down)
    singles = down & guide.singles
    can_end = not singles
    while singles:
        rest = down ^ singles & -singles
        singles &= singles - 1
        can_end |= hangs(bench, colour, rest, rest)
    return can_end and hangs(bench, colour, down, down)


@inlined
def removable(guide: Any, bench: Any, colour: int) -> int:
    """How many pieces of a sound colour could have been the last to be added."""
    down = signed(bench.down[colour])
    added = left = down & guide.movable[colour]
    count = 0
    while left:
        slot = lowest_bit(left)
        left &= left - 1
        is_leaf = (
            popcount(bench.links[colour, slot] & down) + 2 * (bench.roots[colour] >> slot & 1) < 2
        )
        count += is_leaf or hangs(bench, colour, added ^ 1 << slot, down ^ 1 << slot)
    return count

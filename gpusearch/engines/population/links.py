"""Which pieces of a colour meet at corners. A set of pieces is a word with a bit for each entry.

While a board is being counted, a colour is sound if the pieces added to it hang together on a
start square. Given pieces may lie loose until its hand is empty.
"""

from typing import Any

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.lanes import (
    ballot,
    lane_numbers,
    load,
    load_entries,
    lowest_bit,
    popcount,
    signed,
    store_entries,
    union,
)
from gpusearch.engines.common.layout import LANES
from gpusearch.engines.common.moves import body
from gpusearch.jit import inlined


@inlined
def link(tables: Any, guide: Any, scratch: Any, colour: int, entry: int) -> None:
    """Bring the links up to date with a piece that has just been put down."""
    squares = body(tables, scratch.position.moves[colour, entry])
    around, met = neighbours(squares)[1], 0
    others = signed(scratch.down[colour]) & ~(1 << entry)
    while others:
        other = lowest_bit(others)
        others &= others - 1
        met |= (ballot(body(tables, scratch.position.moves[colour, other]) & around) != 0) << other
    links = load_entries(scratch.links, colour)
    store_entries(
        scratch.links, colour, links & ~(1 << entry) | (met >> lane_numbers(links) & 1) << entry
    )
    scratch.links[colour, entry] = met
    opens = union(squares & load(tables.starts, colour * LANES)) != 0
    root = guide.openers[colour] & opens << entry
    scratch.roots[colour] = scratch.roots[colour] & ~(1 << entry) | root
    scratch.down[colour] |= 1 << entry


@inlined
def group_of(scratch: Any, colour: int, seed: int, among: int) -> int:
    """Those of the pieces `among` that hang together with the first of `seed`."""
    links = load_entries(scratch.links, colour)
    group, before = seed & -seed, 0
    while group != before:
        before = group
        group |= ballot(links & group) & among
    return group


@inlined
def is_rooted(scratch: Any, colour: int, pieces: int, among: int) -> bool:
    """Whether `pieces` are joined to each other and to an opener through those `among`."""
    group = group_of(scratch, colour, pieces, among)
    return not pieces or (not pieces & ~group and group & scratch.roots[colour] != 0)


@inlined
def is_sound(guide: Any, scratch: Any, colour: int) -> bool:
    down, movable = signed(scratch.down[colour]), signed(guide.movable[colour])
    if movable & ~down:
        return is_rooted(scratch, colour, down & movable, down)
    singles = down & guide.finishers
    can_end = not singles
    while singles:
        rest = down ^ singles & -singles
        singles &= singles - 1
        can_end |= is_rooted(scratch, colour, rest, rest)
    return can_end and is_rooted(scratch, colour, down, down)


@inlined
def removable(guide: Any, scratch: Any, colour: int) -> int:
    """Those pieces of a sound colour that could have been the last to be added."""
    down = signed(scratch.down[colour])
    added = left = down & guide.movable[colour]
    found = 0
    while left:
        entry = lowest_bit(left)
        left &= left - 1
        is_leaf = (
            popcount(scratch.links[colour, entry] & down) + 2 * (scratch.roots[colour] >> entry & 1)
            < 2
        )
        could = is_leaf or is_rooted(scratch, colour, added ^ 1 << entry, down ^ 1 << entry)
        found |= could << entry
    return found

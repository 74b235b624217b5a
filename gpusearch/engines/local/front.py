"""The front, which closes in on the centre and leaves the board behind it tightly packed.

A chain keeps making small gaps all over the board, so the chance that all are gone at once falls
exponentially with the area. The front clears the board a few squares at a time instead, and saves
the small pieces for the end. Its level is `progress.depth`. The squares *near* it are those behind
it, and those of the next few levels.
"""

from typing import Any

from gpusearch.engines.common.lanes import Lanes, bit_counts, load, lowest_bit, total
from gpusearch.engines.common.layout import BOXED, LANES, SPOTS
from gpusearch.engines.common.moves import spot, unpack
from gpusearch.engines.local.owners import is_frozen
from gpusearch.jit import inlined


@inlined
def behind(tables: Any, level: int) -> Lanes:
    return load(tables.fronts, level * LANES)


@inlined
def near(tables: Any, level: int) -> Lanes:
    return behind(tables, level + tables.front_width)


@inlined
def is_behind(tables: Any, level: int, move: int) -> bool:
    """By the piece's middle cell. A piece in hand is not."""
    if move >= BOXED:
        return False
    return bool(tables.levels[(spot(move) + tables.shapes[unpack(move)[0]].middle) % SPOTS] < level)


@inlined
def is_near(tables: Any, level: int, move: int) -> bool:
    return is_behind(tables, level + tables.front_width, move)


@inlined
def front_energy(tables: Any, level: int, empty: Lanes) -> Lanes:
    """Of the gaps, for each row."""
    return (
        bit_counts(empty & behind(tables, level)) * tables.behind_cost
        + bit_counts(empty & near(tables, level)) * tables.near_cost
    )


@inlined
def easy_piece_cost(tables: Any, state: Any, colour: int, moved: int) -> int:
    """What the trial's `moved` entries cost more, since easy pieces are used up near the front."""
    level, cost = state.progress.depth, 0
    while moved:
        entry, moved = lowest_bit(moved), moved & (moved - 1)
        entered = is_near(tables, level, state.work.position.moves[colour, entry])
        left = is_near(tables, level, state.accepted.moves[colour, entry])
        cost += tables.spent_cost[entry] * (int(entered) - int(left))
    return cost


@inlined
def may_advance(tables: Any, state: Any) -> bool:
    """Whether the next level would leave few enough gaps and small pieces behind.

    Openers and given pieces do not count: no step can move them, so the front would wait for ever.
    """
    level, empty = state.progress.depth + 1, load(state.accepted.empty, 0)
    if level > tables.last_level:
        return False
    if total(bit_counts(empty & behind(tables, level))) > tables.most_gaps[level]:
        return False
    small = 0
    for colour in range(tables.colours):
        for entry in tables.small_entries[: tables.small_count]:
            move = state.accepted.moves[colour, entry]
            if is_behind(tables, level, move) and not is_frozen(tables, state, move):
                small += tables.sizes[entry]
    return bool(small <= tables.most_small[level])

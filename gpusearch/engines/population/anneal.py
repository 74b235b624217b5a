"""One stage of a count, for each of a list of boards.

A chain of heat-bath moves stirs the board and keeps the stage's distribution. Every few moves it
tries adding a piece. It reports the tries' total weight, and one outcome drawn by weight.
"""

from typing import Any

import numpy as np

from gpusearch.engines.common.dice import roll, stream_of
from gpusearch.engines.common.flaws import find_strays
from gpusearch.engines.common.lanes import load, lowest_bit, signed, store
from gpusearch.engines.common.layout import BOXED, LANES, MOVES_PER_TRY, NO_COLOUR
from gpusearch.engines.common.moves import lift, put
from gpusearch.engines.local.restart import copy_position
from gpusearch.engines.population.bath import any_slot, below, draw, fine_of, weight_of
from gpusearch.engines.population.links import is_sound, link, removable
from gpusearch.jit import inlined, kernel
from gpusearch.rules.lattices.square import MAX_SIDE

# The items of a step's dice. Those of `draw` count up from 0.
_COLOUR, _SLOT, _VERDICT = -1, -2, -3


@inlined
def add(tables: Any, guide: Any, bench: Any, piece: int, move: int) -> None:
    put(tables, bench.position, piece, move)
    link(tables, guide, bench, piece >> 5, piece & 31)


@inlined
def take(tables: Any, bench: Any, piece: int) -> None:
    lift(tables, bench.position, piece)
    bench.down[piece >> 5] &= ~(1 << (piece & 31))


@inlined
def lay_out(tables: Any, guide: Any, stage: Any, after: Any, bench: Any, chain: Any) -> int:
    """Put the chain's board on the bench. Returns how much more the stage `after` fines it."""
    copy_position(tables, bench.position, tables.opening)
    dearer = 0
    for colour in range(tables.colours):
        bench.down[colour] = 0
        for slot in range(MAX_SIDE):
            if tables.opening.moves[colour, slot] < BOXED:
                link(tables, guide, bench, colour, slot)
        slots = signed(guide.movable[colour])
        while slots:
            slot = lowest_bit(slots)
            slots &= slots - 1
            move = chain.moves[colour, slot]
            if move < BOXED:
                dearer += fine_of(guide, after, bench.position, colour, slot, move)
                dearer -= fine_of(guide, stage, bench.position, colour, slot, move)
                add(tables, guide, bench, colour * LANES + slot, move)
    return dearer


@inlined
def stir(tables: Any, guide: Any, stage: Any, bench: Any, dice: Any, strays: int) -> int:
    """Trade a random piece for any that its colour holds. Returns the strays afterwards."""
    colour = below(dice, _COLOUR, tables.colours)
    added = signed(bench.down[colour] & guide.movable[colour])
    if not added:
        return strays
    old_piece = colour * LANES + any_slot(added, dice, _SLOT)
    old_move = bench.position.moves[colour, old_piece & 31]
    take(tables, bench, old_piece)
    _, piece, move = draw(tables, guide, stage, bench, colour, dice)
    if piece == old_piece and move == old_move:  # the links still hold
        put(tables, bench.position, piece, move)
        bench.down[colour] |= 1 << (piece & 31)
        return strays
    add(tables, guide, bench, piece, move)
    if is_sound(guide, bench, colour):
        now = find_strays(tables, bench.position)
        bar = weight_of(guide, stage.stray_fine * (now - strays))
        if now <= strays or below(dice, _VERDICT, weight_of(guide, 0)) < bar:
            return now
    take(tables, bench, piece)
    add(tables, guide, bench, old_piece, old_move)
    return strays


@inlined
def try_growing(
    tables: Any, guide: Any, stage: Any, bench: Any, chain: Any, dice: Any, strays: int
) -> bool:
    """Add a try's weight to the chain's. True if the chain now holds its outcome."""
    weight, piece, grown = weight_of(guide, 0), 0, False
    if stage.colour != NO_COLOUR:
        weight, piece, move = draw(tables, guide, stage, bench, stage.colour, dice)
        grown = weight > 0
        if grown:
            add(tables, guide, bench, piece, move)
            # Each board is reached once for each piece that could have come last.
            sound = is_sound(guide, bench, stage.colour)
            weight = weight // removable(guide, bench, stage.colour) if sound else 0
    elif stage.last and strays:
        weight = 0
    chain.weight += np.uint64(weight)
    kept = weight > 0 and below(dice, _VERDICT, chain.weight) < weight
    if kept:
        for colour in range(tables.colours):
            store(chain.moves, colour * LANES, load(bench.position.moves, colour * LANES))
    if grown:
        take(tables, bench, piece)
    return kept


@inlined
def serve(tables: Any, guide: Any, stage: Any, after: Any, bench: Any, chain: Any) -> None:
    place = np.uint64(np.int64(chain.stage) << 32 | chain.index)
    stream = stream_of(stream_of(tables.seed, chain.number), place)
    chain.weight, chain.fine, chain.luck = 0, 0, roll(stream, -1)
    lay_out(tables, guide, stage, after, bench, chain)
    for colour in range(tables.colours):
        if not is_sound(guide, bench, colour):
            return
    strays = strays_before = find_strays(tables, bench.position)
    for step in range(stage.tries * (MOVES_PER_TRY + 1)):
        dice = stream + np.uint64(step)
        if step % (MOVES_PER_TRY + 1) < MOVES_PER_TRY:
            strays = stir(tables, guide, stage, bench, dice, strays)
        elif try_growing(tables, guide, stage, bench, chain, dice, strays):
            strays_before = strays
    chain.fine = lay_out(tables, guide, stage, after, bench, chain)
    strays = find_strays(tables, bench.position)
    chain.fine += after.stray_fine * strays - stage.stray_fine * strays_before


@kernel
def anneal(tables: Any, guide: Any, stages: Any, control: Any, benches: Any, chains: Any) -> None:
    for index in range(control[0].queued):
        chain = chains[index]
        serve(tables[0], guide[0], stages[chain.stage], stages[chain.stage + 1], benches[0], chain)

"""One stage of sequential Monte Carlo, for each of a list of boards.

A chain of Gibbs moves changes the board and keeps the stage's distribution. Every few moves it
tries adding a piece. It reports the tries' total weight, and one outcome drawn by weight.
"""

from typing import Any

import numpy as np

from gpusearch.engines.common.entries import colour_of, entry_of, max_hand, piece_at
from gpusearch.engines.common.flaws import find_strays
from gpusearch.engines.common.lanes import (
    load_entries,
    lowest_bit,
    popcount,
    signed,
    store_entries,
)
from gpusearch.engines.common.layout import BOXED, ENERGY_PER_BIT, MOVES_PER_TRY, NO_COLOUR, OUTLOOK
from gpusearch.engines.common.moves import copy_position, lift, put
from gpusearch.engines.common.rng import random_word, stream_of
from gpusearch.engines.population.gibbs import (
    added_energy,
    any_entry,
    draw,
    energy_of,
    uniform,
    weight_of,
)
from gpusearch.engines.population.links import is_sound, link, removable
from gpusearch.engines.population.outlook import outlook
from gpusearch.jit import inlined, kernel

# What a step draws with its salt. The items of `draw` count up from 0.
_COLOUR, _ENTRY, _ACCEPT, _SURVIVE = -1, -2, -3, -4
_SHARE_BITS = 28  # so that a share times the sum of all shares fits 63 bits


@inlined
def add(tables: Any, guide: Any, scratch: Any, piece: int, move: int) -> None:
    put(tables, scratch.position, piece, move)
    link(tables, guide, scratch, colour_of(tables, piece), entry_of(tables, piece))


@inlined
def take(tables: Any, scratch: Any, piece: int) -> None:
    lift(tables, scratch.position, piece)
    scratch.down[colour_of(tables, piece)] &= ~(1 << entry_of(tables, piece))


@inlined
def load_board(tables: Any, guide: Any, stage: Any, after: Any, scratch: Any, chain: Any) -> int:
    """Set up the chain's board. Returns how much higher its energy is in the stage `after`."""
    copy_position(tables, scratch.position, tables.opening)
    rise = 0
    for colour in range(tables.colours):
        scratch.down[colour] = 0
        for entry in range(max_hand(tables)):
            if tables.opening.moves[colour, entry] < BOXED:
                link(tables, guide, scratch, colour, entry)
        entries = signed(guide.movable[colour])
        while entries:
            entry = lowest_bit(entries)
            entries &= entries - 1
            move = chain.moves[colour, entry]
            if move < BOXED:
                rise += added_energy(guide, after, scratch.position, colour, entry, move)
                rise -= added_energy(guide, stage, scratch.position, colour, entry, move)
                add(tables, guide, scratch, piece_at(tables, colour, entry), move)
    return rise


@inlined
def strays_in(tables: Any, guide: Any, stage: Any, scratch: Any) -> int:
    """The board's strays, or on a full board its outlook in this stage."""
    if tables.stray_kinds == OUTLOOK:
        return outlook(tables, guide, stage, scratch)
    return find_strays(tables, scratch.position)


@inlined
def survives(guide: Any, salt: Any, item: int, rise: int) -> bool:
    """True with the chance that a rise in energy leaves."""
    return rise <= 0 or uniform(salt, item, weight_of(guide, 0)) < weight_of(guide, rise)


@inlined
def mutate(tables: Any, guide: Any, stage: Any, scratch: Any, salt: Any, strays: int) -> int:
    """Trade a random piece for any that its colour holds. Returns the strays afterwards."""
    colour = uniform(salt, _COLOUR, tables.colours)
    added = signed(scratch.down[colour] & guide.movable[colour])
    if not added:
        return strays
    old_piece = piece_at(tables, colour, any_entry(added, salt, _ENTRY))
    old_move = scratch.position.moves[colour, entry_of(tables, old_piece)]
    take(tables, scratch, old_piece)
    _, piece, move = draw(tables, guide, stage, scratch, colour, salt)
    if piece == old_piece and move == old_move:  # the links still hold
        put(tables, scratch.position, piece, move)
        scratch.down[colour] |= 1 << entry_of(tables, piece)
        return strays
    add(tables, guide, scratch, piece, move)
    if is_sound(guide, scratch, colour):
        now = strays_in(tables, guide, stage, scratch)
        if survives(guide, salt, _ACCEPT, stage.stray_energy * (now - strays)):
            return now
    take(tables, scratch, piece)
    add(tables, guide, scratch, old_piece, old_move)
    return strays


@inlined
def share_of(tables: Any, guide: Any, stage: Any, scratch: Any, piece: int, weight: int) -> int:
    """A board is reached once for each piece that could have come last, so these share its weight.

    On a full board a piece's share follows the guide's weight of the board without it. Equal
    shares would let the rarest ways of reaching a board carry most of the count.
    """
    position, colour = scratch.position, stage.colour
    left = removable(guide, scratch, colour)
    if tables.stray_kinds != OUTLOOK:
        return int(weight // popcount(left))
    shares = own = 0
    while left:
        entry = lowest_bit(left)
        left &= left - 1
        energy = energy_of(guide, stage, position, colour, entry, position.moves[colour, entry])
        share = 1 << min(energy // ENERGY_PER_BIT, _SHARE_BITS)
        shares += share
        if entry == entry_of(tables, piece):
            own = share
    return weight // shares * own + weight % shares * own // shares


@inlined
def try_growing(
    tables: Any,
    guide: Any,
    stage: Any,
    after: Any,
    scratch: Any,
    chain: Any,
    salt: Any,
    strays: int,
) -> bool:
    """Add a try's weight to the chain's. True if the chain now holds its outcome."""
    weight, piece, grown = weight_of(guide, 0), 0, False
    if stage.colour != NO_COLOUR:
        weight, piece, move = draw(tables, guide, stage, scratch, stage.colour, salt)
        grown = weight > 0
        if grown:
            add(tables, guide, scratch, piece, move)
            lives = is_sound(guide, scratch, stage.colour)
            if lives and tables.stray_kinds == OUTLOOK:
                # Judged now, so that the chain's one outcome is not wasted on a hopeless board.
                rise = outlook(tables, guide, after, scratch) - strays
                lives = survives(guide, salt, _SURVIVE, rise)
            weight = share_of(tables, guide, stage, scratch, piece, weight) if lives else 0
    elif stage.last and strays:
        weight = 0
    chain.weight += np.uint64(weight)
    kept = weight > 0 and uniform(salt, _ACCEPT, chain.weight) < weight
    if kept:
        for colour in range(tables.colours):
            store_entries(chain.moves, colour, load_entries(scratch.position.moves, colour))
    if grown:
        take(tables, scratch, piece)
    return kept


@inlined
def run_chain(tables: Any, guide: Any, stage: Any, after: Any, scratch: Any, chain: Any) -> None:
    place = np.uint64(np.int64(chain.stage) << 32 | chain.index)
    stream = stream_of(stream_of(tables.seed, chain.number), place)
    chain.weight, chain.energy, chain.random = 0, 0, random_word(stream, -1)
    load_board(tables, guide, stage, after, scratch, chain)
    for colour in range(tables.colours):
        if not is_sound(guide, scratch, colour):
            return
    strays = strays_before = strays_in(tables, guide, stage, scratch)
    for step in range(stage.tries * (MOVES_PER_TRY + 1)):
        salt = stream + np.uint64(step)
        if step % (MOVES_PER_TRY + 1) < MOVES_PER_TRY:
            strays = mutate(tables, guide, stage, scratch, salt, strays)
        elif try_growing(tables, guide, stage, after, scratch, chain, salt, strays):
            strays_before = strays
    chain.energy = load_board(tables, guide, stage, after, scratch, chain)
    strays = strays_in(tables, guide, after, scratch)
    rise = after.stray_energy * strays - stage.stray_energy * strays_before
    chain.energy += min(rise, 0) if tables.stray_kinds == OUTLOOK else rise  # the try bore the rest


@kernel
def smc_stage(
    tables: Any, guide: Any, stages: Any, control: Any, scratches: Any, chains: Any
) -> None:
    for index in range(control[0].queued):
        chain = chains[index]
        stage, after = stages[chain.stage], stages[chain.stage + 1]
        run_chain(tables[0], guide[0], stage, after, scratches[0], chain)

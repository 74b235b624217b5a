"""The step that refilling and walking share: clear a patch, put the pieces back, keep the result.

`state.accepted` is where the search stands, and `state.work.position` is the trial.
"""

from typing import Any

from gpusearch.engines.common.entries import (
    colour_of,
    entry_count,
    entry_of,
    max_hand,
    piece_at,
    piece_bits,
)
from gpusearch.engines.common.hand import in_hand, next_key, piece_keys, piece_of, pieces_down
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    load,
    load_entries,
    lowest_bit,
    signed,
    store,
    store_entries,
    union,
)
from gpusearch.engines.common.layout import (
    ANY_KEY,
    BOXED,
    CHANCES,
    FILL_STAGES,
    HELD,
    MARGIN,
    PACE_BITS,
    PATCHES,
)
from gpusearch.engines.common.moves import copy_position, lift, put, reach
from gpusearch.engines.common.rng import noise
from gpusearch.engines.local.borrow import borrow
from gpusearch.engines.local.choice import best_move, best_two, move_of
from gpusearch.engines.local.owners import is_frozen, mark, nobody, owner_index
from gpusearch.jit import inlined


@inlined
def next_bit(word: int, start: int) -> int:
    """The first set bit from `start` on, going round. There must be one."""
    later = word & (-1 << start)
    return int(lowest_bit(later if later else word))


@inlined
def pick_target(tables: Any, work: Any, targets: Lanes, bits: int) -> int:
    """One of the targets, as an index among the owners."""
    store(work.found, 0, targets)
    row = next_bit(ballot(targets), ((bits & 1023) * tables.height) >> 10)
    columns = signed(work.found[row & 31]) >> MARGIN
    return owner_index(row, next_bit(columns, (((bits >> 10) & 1023) * tables.width) >> 10))


@inlined
def ruin(tables: Any, state: Any, targets: Lanes, bits: int) -> bool:
    """Start a trial without the pieces on a patch around a target. False if none lies there."""
    centre = pick_target(tables, state.work, targets, bits)
    patch = (bits >> 20) & (PATCHES - 1)
    begun = False
    for word in range((tables.colours * entry_count(tables) + 63) >> 6):
        pieces = 0  # a bit each
        for cell in range(tables.patch_size):
            piece = signed(state.owners[(centre + tables.patches[patch, cell & 31]) & 2047])
            pieces |= (piece >> 6 == word) << (piece & 63)
        pieces &= ~(1 << nobody(tables))
        if pieces and not begun:
            copy_position(tables, state.work.position, state.accepted)
            begun = True
        while pieces:
            lift(tables, state.work.position, 64 * word + lowest_bit(pieces))
            pieces &= pieces - 1
    return begun


@inlined
def lift_small(tables: Any, state: Any, salt: int) -> None:
    """Now and then, lift a small piece from anywhere. It can carry a gap across the board."""
    if (salt >> 15) & (CHANCES - 1) < tables.small_lifts:
        colour = noise(salt, HELD, tables.colours)
        entry = tables.small_entries[noise(salt, BOXED, tables.small_count)]
        move = state.work.position.moves[colour, entry]
        if move < BOXED and not is_frozen(tables, state, move):
            lift(tables, state.work.position, piece_at(tables, colour, entry))


@inlined
def refill_hand(
    tables: Any, state: Any, first: bool, salt: int, affordable: int, closed: Lanes
) -> int:
    """Put each piece in hand where it scores best, and return the cost of those that fit nowhere.

    Gives up as soon as that is more than `affordable`. No piece goes on the `closed` squares.
    """
    work, accepted = state.work, state.accepted
    # What an earlier step kept closed counts as freed too.
    freed = load(work.position.empty, 0) & (~load(accepted.empty, 0) | load(tables.sought_empty, 0))
    for colour in range(tables.colours):
        waiting = in_hand(accepted, colour) & (tables.impatience << piece_bits(tables))
        keys = piece_keys(tables, tables.rank, colour, salt) + waiting
        store_entries(work.keys, colour, keys & in_hand(work.position, colour))
    missing, stage, following = 0, 0, next_key(work, 0, tables.colours, ANY_KEY)
    borrows = not first and (salt >> 10) & (CHANCES - 1) < tables.borrowing
    while missing <= affordable:
        # Found a turn ahead, the next key is ready by the time that it is needed.
        key, following = following, next_key(work, 0, tables.colours, following)
        # Small pieces would break up the gap.
        if borrows and (not key or signed(tables.small) >> entry_of(tables, key) & 1):
            borrows, freed = False, freed | borrow(tables, state, freed, closed, salt)
        if not key:
            break
        piece = piece_of(tables, key)
        colour, entry = colour_of(tables, piece), entry_of(tables, piece)
        open_squares, anchors = reach(tables, work.position, colour)
        room = open_squares & ~closed, anchors
        stale, move = accepted.moves[colour, entry], HELD
        if first:
            weights = tables.first_weights[(stage >> PACE_BITS) & (FILL_STAGES - 1)]
            best = best_two(tables, work, piece, room, weights, salt, ANY_KEY)[0]
            stage, move = stage + tables.fill_pace, move_of(tables, piece, best) if best else HELD
        # A piece that did not fit before can only have gained a place where squares were freed.
        elif stale != HELD or union(room[1] & freed):
            move = best_move(tables, work, piece, room, salt, stale)
        if move != HELD:
            put(tables, work.position, piece, move)
        else:
            missing += tables.cost[entry] + state.penalty[colour, entry]
    return missing


@inlined
def moved_entries(state: Any, colour: int) -> int:
    """A bit for each of a colour's entries that the trial has changed."""
    before = load_entries(state.accepted.moves, colour)
    return int(ballot(before ^ load_entries(state.work.position.moves, colour)))


@inlined
def accept(tables: Any, state: Any) -> None:
    for old in (True, False):
        source = state.accepted if old else state.work.position
        for colour in range(tables.colours):
            entries = moved_entries(state, colour)
            while entries:
                entry = entry_of(tables, lowest_bit(entries))
                entries &= entries - 1
                owner = nobody(tables) if old else piece_at(tables, colour, entry)
                mark(tables, state, source.moves[colour, entry], owner)
    copy_position(tables, state.accepted, state.work.position)
    state.progress.pieces = pieces_down(tables, state.accepted)


@inlined
def freeze(tables: Any, state: Any) -> None:
    """Start a chain from the trial, whose pieces will never be lifted."""
    state.progress.depth = 0
    for index in range(len(state.owners)):
        state.owners[index] = nobody(tables)
    for colour in range(tables.colours):
        store_entries(state.penalty, colour, 0)
    copy_position(tables, state.accepted, state.work.position)
    store(state.accepted.empty, 0, 0)  # so that every empty square counts as freed


@inlined
def lay_out(tables: Any, position: Any, moves: Any) -> None:
    """Make those of these moves whose pieces are still in hand."""
    for colour in range(tables.colours):
        for entry in range(max_hand(tables)):
            if position.moves[colour, entry] == HELD and moves[colour, entry] < BOXED:
                put(tables, position, piece_at(tables, colour, entry), moves[colour, entry])

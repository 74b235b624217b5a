"""A step of the Metropolis chain over boards on which some pieces are still in hand.

The energy counts those pieces, and the room for them: compact gaps that each colour can reach.
"""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import vertices
from gpusearch.engines.common.flaws import find_strays, loose_groups
from gpusearch.engines.common.hand import in_hand
from gpusearch.engines.common.lanes import (
    Lanes,
    bit_counts,
    load,
    load_entries,
    store,
    store_entries,
    total,
    union,
)
from gpusearch.engines.common.layout import ANY_KEY, LOOSE_COST, STRENGTH_BITS, THRESHOLDS
from gpusearch.engines.common.moves import reach
from gpusearch.engines.common.rng import random_word
from gpusearch.engines.local.front import behind, easy_piece_cost, front_energy, may_advance, near
from gpusearch.engines.local.measures import objective
from gpusearch.engines.local.restart import (
    near_miss,
    note_merit,
)
from gpusearch.engines.local.ruin import (
    accept,
    freeze,
    lay_out,
    lift_small,
    moved_entries,
    refill_hand,
    ruin,
)
from gpusearch.jit import inlined

_UNLIMITED = ANY_KEY // 2


@inlined
def gap_energy(tables: Any, position: Any, level: int) -> int:
    counted = ~load(tables.sought_empty, 0)
    energy = bit_counts(vertices(load(position.empty, 0) & counted)) * tables.vertex_cost
    if tables.last_level:
        energy += front_energy(tables, level, load(position.empty, 0))
    for colour in range(tables.colours):
        open_squares, anchors = reach(tables, position, colour)
        energy -= (
            bit_counts(anchors & counted) * tables.anchor_gain
            + bit_counts(open_squares & counted) * tables.open_gain
        )
    return int(np.int32(total(energy)))


@inlined
def targets(tables: Any, position: Any, level: int, bits: int) -> Lanes:
    """Where to ruin: mostly at a gap, and by preference at one that must go."""
    empty = load(position.empty, 0) ^ load(tables.sought_empty, 0)  # or a piece in the way
    chance = bits >> 27
    if chance < tables.roaming or not union(empty):
        return load(tables.usable, 0) & ~behind(tables, level)
    if chance < tables.aim_at_front:
        return near(tables, level) & ~behind(tables, level)
    if chance < tables.aim_at_near_gaps and union(empty & near(tables, level)):
        return empty & near(tables, level)
    if tables.stray_kinds and (bits >> 26) & 1 and union(load(position.strays, 0)):
        return load(position.strays, 0)
    return empty


@inlined
def grow_penalties(tables: Any, state: Any) -> None:
    """Pieces that stay in hand grow dearer, until the search trades them for others."""
    progress = state.progress
    missing = load_entries(tables.cost, 0) & 0
    for colour in range(tables.colours):
        held = in_hand(state.accepted, colour)
        penalty = ((load_entries(state.penalty, colour) * 31) >> 5) + (held & tables.frustration)
        store_entries(state.penalty, colour, penalty)
        missing += held & (load_entries(tables.cost, 0) + penalty)
    progress.energy += total(missing) - progress.missing
    progress.missing += total(missing) - progress.missing


@inlined
def advance_front(tables: Any, state: Any) -> None:
    progress, position = state.progress, state.accepted
    before = gap_energy(tables, position, progress.depth)
    progress.depth += 1
    if progress.depth == tables.release_level:
        store(position.empty, 0, load(position.empty, 0) | load(tables.reserved, 0))
    progress.energy += gap_energy(tables, position, progress.depth) - before


@inlined
def step(tables: Any, control: Any, state: Any, leads: Any, strength: int) -> bool:
    """Try one change, steered at this `strength`. True if the trial is a perfect game."""
    progress = state.progress
    trial, first = state.work.position, progress.steps == 0
    bits = random_word(progress.stream, 2 * progress.steps)
    salt = random_word(progress.stream, 2 * progress.steps + 1)
    if first:
        freeze(tables, state)
        lay_out(tables, trial, tables.origin)
        affordable = limit = _UNLIMITED
    else:
        if not progress.steps & 15:
            grow_penalties(tables, state)
            if may_advance(tables, state):
                advance_front(tables, state)
        if not ruin(tables, state, targets(tables, state.accepted, progress.depth, bits), bits):
            return False
        lift_small(tables, state, salt)
        # Drawing the threshold first lets a step that is already lost stop early.
        threshold = tables.thresholds[salt & (THRESHOLDS - 1)]
        limit = progress.energy + threshold
        affordable = progress.missing + progress.flaw_cost + threshold + tables.slack
    # A piece would rather spoil a drawn hole than stay in hand, unless it is kept out.
    closed = load(tables.sought_empty, 0) & -(salt >> 32 - STRENGTH_BITS < strength * 3 >> 2)
    missing = refill_hand(tables, state, first, salt, affordable, closed)
    moved = 15 if first else 0  # a bit for each colour
    if missing > affordable:
        return False
    for colour in range(tables.colours):
        entries = moved_entries(state, colour)
        moved |= (entries != 0) << colour
        if tables.last_level:
            limit -= easy_piece_cost(tables, state, colour, entries)
    if not moved:
        return False
    energy = missing + gap_energy(tables, trial, progress.depth)
    steered = objective(tables, state, leads, tables.rank)
    limit -= (steered - progress.objective) * (0 if first else strength) >> STRENGTH_BITS
    if missing and energy > limit:
        return False

    loose, loose_bytes, bearable = 0, 0, max(limit - energy, 0) // LOOSE_COST
    for colour in range(tables.colours):
        groups = (progress.loose_bytes >> (8 * colour)) & 255
        if (moved >> colour) & 1:
            groups = loose_groups(tables, trial, colour, bearable - loose + 1)
        loose, loose_bytes = loose + groups, loose_bytes | groups << (8 * colour)
        if loose > bearable:
            return False
    strays = find_strays(tables, trial)
    flaw_cost = LOOSE_COST * loose + tables.stray_cost * strays
    solved = not (missing or loose or strays) and progress.depth >= tables.release_level
    if (solved and not tables.steering) or energy + flaw_cost <= limit:
        accept(tables, state)
        progress.missing, progress.flaw_cost, progress.objective = missing, flaw_cost, steered
        progress.energy, progress.loose_bytes = energy + flaw_cost, loose_bytes
        note_merit(tables, control, state, near_miss(state, 16 * loose + strays))
    return solved

"""A chain through perfect games only, from a given one. A restart yields the game where it ends."""

from typing import Any

from gpusearch.engines.common.flaws import find_strays, loose_groups
from gpusearch.engines.common.lanes import align_stack, load, store_entries
from gpusearch.engines.common.layout import (
    HELD,
    RUNNING,
    SOLVED,
    THRESHOLDS,
)
from gpusearch.engines.common.moves import copy_position
from gpusearch.engines.common.rng import random_word
from gpusearch.engines.local.measures import objective
from gpusearch.engines.local.restart import claim, note_step, report
from gpusearch.engines.local.ruin import accept, freeze, moved_entries, refill_hand, ruin
from gpusearch.jit import inlined, kernel


@inlined
def begin(tables: Any, state: Any, leads: Any) -> None:
    freeze(tables, state)
    for colour in range(tables.colours):
        store_entries(state.accepted.moves, colour, HELD)  # so that every piece gets its owner
    accept(tables, state)
    state.progress.deepest = state.progress.pieces
    state.progress.energy = objective(tables, state, leads, tables.rank)


@inlined
def step(tables: Any, state: Any, leads: Any) -> None:
    progress = state.progress
    trial = state.work.position
    bits = random_word(progress.stream, 2 * progress.steps)
    salt = random_word(progress.stream, 2 * progress.steps + 1)
    if not ruin(tables, state, load(tables.usable, 0), bits):
        return
    if refill_hand(tables, state, False, salt, 0, load(trial.empty, 0) & 0):
        return
    moved = False
    for colour in range(tables.colours):
        if moved_entries(state, colour):
            moved = True
            if loose_groups(tables, trial, colour, 1):
                return
    if not moved or find_strays(tables, trial):
        return
    energy = objective(tables, state, leads, tables.rank)
    if energy <= progress.energy + tables.thresholds[salt & (THRESHOLDS - 1)]:
        accept(tables, state)
        progress.energy = energy


@kernel
def walk(
    all_tables: Any,
    leads: Any,
    controls: Any,
    states: Any,
    queue: Any,
    results: Any,
    games: Any,
    values: Any,
    traces: Any,
) -> None:
    align_stack()
    tables, control, state = all_tables[0], controls[0], states[0]
    outbox = results, games, values
    for _ in range(control.allowance):
        if state.progress.active:
            step(tables, state, leads)
            control.spent += 1
            if note_step(tables, state, traces, state.progress.pieces, False) != RUNNING:
                copy_position(tables, state.work.position, state.accepted)
                report(tables, control, state, leads, tables.rank, outbox, SOLVED)
        elif claim(tables, control, state, queue):
            begin(tables, state, leads)
        else:
            break

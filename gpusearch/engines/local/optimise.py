"""Refill, with a measure in its energy. The chain goes on past each perfect game."""

from typing import Any

from gpusearch.engines.common.lanes import align_stack
from gpusearch.engines.common.layout import DRY, RUNNING, STRENGTH_BITS
from gpusearch.engines.local.best import end_step, forget_best, note_game
from gpusearch.engines.local.metropolis import step
from gpusearch.engines.local.restart import claim, place_leads, report
from gpusearch.jit import inlined, kernel


@inlined
def strength(state: Any) -> int:
    """A measure may hold a chain away from all games. So it fades until the next one is met."""
    patience = (state.progress.budget >> 4) + 1
    left = 2 * patience - (state.progress.steps - state.best.latest_step)
    return int((min(max(left, 0), patience) << STRENGTH_BITS) // patience)


@kernel
def optimise(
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
            if step(tables, control, state, leads, strength(state)):
                note_game(tables, control, state, leads, tables.rank)
            outcome = end_step(tables, state, traces)
            control.spent += 1
        elif not claim(tables, control, state, queue):
            break
        else:
            forget_best(state)
            outcome = RUNNING if place_leads(tables, state, leads) else DRY
        if outcome != RUNNING:
            report(tables, control, state, leads, tables.rank, outbox, outcome)

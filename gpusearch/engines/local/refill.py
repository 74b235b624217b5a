"""Ruin and refill: the Metropolis chain, until it meets a perfect game."""

from typing import Any

from gpusearch.engines.common.lanes import align_stack
from gpusearch.engines.common.layout import DRY, RUNNING
from gpusearch.engines.local.metropolis import step
from gpusearch.engines.local.restart import claim, note_step, place_leads, report
from gpusearch.jit import kernel


@kernel
def refill(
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
            solved = step(tables, control, state, leads, 0)
            outcome = note_step(tables, state, traces, state.progress.pieces, solved)
            control.spent += 1
        elif not claim(tables, control, state, queue):
            break
        else:
            outcome = RUNNING if place_leads(tables, state, leads) else DRY
        if outcome != RUNNING:
            report(tables, control, state, leads, tables.rank, outbox, outcome)

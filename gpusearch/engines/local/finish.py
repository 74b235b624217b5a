"""A Metropolis chain toward games that have ended, steered by a measure.

A step lifts a few pieces and makes a few moves that block. The energy adds to the measure's the
live anchors and the loose groups. Each piece has a rank, which settles the order of turns, and an
anchor counts if it is still live when its colour first passes. A board with a few pieces and one
anchor has little energy and is far from any game, so a chain that meets none goes back to its best.
"""

from typing import Any

from gpusearch.engines.common.entries import max_hand
from gpusearch.engines.common.flaws import find_strays, loose_groups
from gpusearch.engines.common.hand import pieces_down
from gpusearch.engines.common.lanes import (
    align_stack,
    load,
    load_entries,
    store,
    store_entries,
    union,
)
from gpusearch.engines.common.layout import (
    ANY_KEY,
    DRY,
    LANES,
    NO_PIECE,
    RUNNING,
    THRESHOLDS,
)
from gpusearch.engines.common.moves import body, copy_position, image
from gpusearch.engines.common.rng import noise, random_word
from gpusearch.engines.local.anchors import live_anchors
from gpusearch.engines.local.best import end_step, forget_best, lay_out_best, note_game
from gpusearch.engines.local.blocking import block, moves_made
from gpusearch.engines.local.measures import area, objective
from gpusearch.engines.local.order import begin_order, next_entry
from gpusearch.engines.local.restart import claim, near_miss, note_merit, place_leads, report
from gpusearch.engines.local.ruin import accept, freeze, lay_out, ruin
from gpusearch.jit import inlined, kernel


@inlined
def copy_ranks(tables: Any, target: Any, source: Any) -> None:
    for colour in range(tables.colours):
        store_entries(target, colour, load_entries(source, colour))


@inlined
def count_live(tables: Any, state: Any) -> int:
    """Each colour's live anchors if the squares of its `state.boards` are empty. Marks them."""
    work, live = state.work, 0
    marks = load(work.position.strays, 0)
    for colour in range(tables.colours):
        anchors = live_anchors(tables, work, colour, load(state.boards, colour * LANES))
        live, marks = live + area(anchors), marks | anchors
    store(work.position.strays, 0, marks)
    return live


@inlined
def take_back_late_moves(tables: Any, state: Any, leads: Any) -> bool:
    """Empties in each colour's `state.boards` what is played after its first pass, if anything."""
    position, fewest, any_late = state.work.position, max_hand(tables), False
    for colour in range(tables.colours):
        fewest = min(fewest, moves_made(tables, position, colour))
    for colour in range(tables.colours):
        if moves_made(tables, position, colour) == fewest:
            continue
        begin_order(tables, state, state.trial_ranks, colour)
        played, any_late = load(position.empty, 0) & 0, True
        for index in range(max_hand(tables)):
            entry = next_entry(tables, state, leads, colour, index, played)
            if entry == NO_PIECE:
                break
            move = position.moves[colour, entry]
            played |= body(tables, move)
            for other in range(tables.colours if index >= fewest else 0):
                passes = moves_made(tables, position, other)
                late = load(state.boards, other * LANES)
                for symmetry in range(tables.images):
                    if index >= passes + tables.moves_sooner[other, colour, symmetry]:
                        late |= body(tables, image(tables, move, symmetry))
                store(state.boards, other * LANES, late)
    return any_late


@inlined
def change(tables: Any, state: Any, bits: int, salt: int) -> bool:
    """Makes the trial. True if the chain must take it, since it begins or has lost its way."""
    trial, accepted, steps = state.work.position, state.accepted, state.progress.steps
    if state.best.merit and steps > state.best.latest_step + tables.patience:
        lay_out_best(tables, state)
        copy_ranks(tables, state.trial_ranks, state.best.ranks)
        return True
    if steps:
        copy_ranks(tables, state.trial_ranks, state.ranks)
        targets = load(accepted.strays, 0)
        if bits >> 31 or not union(targets):
            targets |= load(tables.usable, 0) & ~load(accepted.empty, 0)
        if not ruin(tables, state, targets, bits):
            copy_position(tables, trial, accepted)
        lifted = (state.progress.pieces - pieces_down(tables, trial)) // tables.images
        moves = lifted + noise(salt, 0, tables.extra_moves + 1)
    else:
        freeze(tables, state)
        lay_out(tables, trial, tables.origin)
        copy_ranks(tables, state.trial_ranks, tables.rank)
        moves = 2 * tables.game_moves
    for move in range(moves):
        if not block(tables, state, noise(salt, move + 1, 1 << 16) << 16 ^ salt, not steps):
            break
    return not steps


@inlined
def step(tables: Any, control: Any, state: Any, leads: Any) -> bool:
    """Try one change. True if it is accepted, and is a game that has ended."""
    progress, trial = state.progress, state.work.position
    bits = random_word(progress.stream, 2 * progress.steps)
    salt = random_word(progress.stream, 2 * progress.steps + 1)
    limit = progress.energy + tables.thresholds[salt & (THRESHOLDS - 1)]
    if change(tables, state, bits, salt):
        limit = ANY_KEY
    energy = objective(tables, state, leads, state.trial_ranks)
    if energy > limit:
        return False
    store(trial.strays, 0, 0)
    strays = find_strays(tables, trial)
    for colour in range(tables.colours):
        store(state.boards, colour * LANES, load(trial.empty, 0))
    live = count_live(tables, state)
    if energy + tables.live_cost * (live + strays) > limit:
        return False
    loose = 0
    for colour in range(tables.colours):
        loose += loose_groups(tables, trial, colour, LANES)
    energy += tables.loose_cost * loose + tables.live_cost * strays
    if energy + tables.live_cost * live > limit:
        return False
    if take_back_late_moves(tables, state, leads):
        live = count_live(tables, state)
    energy += tables.live_cost * live
    if energy > limit:
        return False
    accept(tables, state)
    store(state.accepted.strays, 0, load(trial.strays, 0))
    copy_ranks(tables, state.ranks, state.trial_ranks)
    progress.energy = energy
    note_merit(tables, control, state, near_miss(state, 8 * min(live + loose + strays, 255)))
    return not (live or loose or strays)


@kernel
def finish(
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
            if step(tables, control, state, leads):
                note_game(tables, control, state, leads, state.ranks)
            outcome = end_step(tables, state, traces)
            control.spent += 1
        elif not claim(tables, control, state, queue):
            break
        else:
            forget_best(state)
            outcome = RUNNING if place_leads(tables, state, leads) else DRY
        if outcome != RUNNING:
            report(tables, control, state, leads, state.best.ranks, outbox, outcome)

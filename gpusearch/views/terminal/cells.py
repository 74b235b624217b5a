"""How a sweep's cells have ended, in words."""

from gpusearch.runtime.status import Summary
from gpusearch.store.stored import StoredJob
from gpusearch.tasks.sweep import CellState, cell_states, job_cells
from gpusearch.words import counted, duration

_CELLS_NAMED = 12


def cells_text(stored: StoredJob, summary: Summary) -> str:
    job, counts, states = stored.job, summary.figures, cell_states(stored)
    lines = [
        f"{counted(len(states), 'cell')}, family {job.problem.family}: "
        f"{counts['solved']:,} solved, {counts['impossible']:,} impossible, "
        f"{counts['open']:,} open. "
        f"{counted(summary.restarts, 'restart')}; this call took {duration(summary.seconds)}."
    ]
    names = list(job.problem.rules.sizes)
    for state in CellState.IMPOSSIBLE, CellState.OPEN:
        if len(listed := job_cells(job)[states == state]):
            leads = [",".join(names[n] for n in cell) for cell in listed[:_CELLS_NAMED]]
            more = " ..." * (len(listed) > _CELLS_NAMED)
            lines.append(f"{state.name.title()}: {' '.join(leads)}{more}")
    if counts["open"] and summary.complete:
        lines.append("For the open cells, add --resume with more --time or --attempts.")
        if job.spared:
            lines.append("Or they may need a spare corner: sweep with --spare-corners free.")
    return "\n".join(lines)

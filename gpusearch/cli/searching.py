"""What commands that search do once their options are read: search, and say how it went."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console

from gpusearch.cli.output import print_json, say
from gpusearch.cli.signals import Signals
from gpusearch.jobs.limits import DEFAULT_RESTARTS
from gpusearch.rules.position import Position
from gpusearch.runtime.plan import Plan, Stop
from gpusearch.runtime.request import Request
from gpusearch.runtime.session import FOLD_UNITS, Session, Summary
from gpusearch.runtime.status import Watcher
from gpusearch.store.stored import StoredJob
from gpusearch.views.boards.text import board_text
from gpusearch.views.terminal.advice import advice
from gpusearch.views.terminal.counts import solution_noun
from gpusearch.views.terminal.meter import meter
from gpusearch.views.terminal.progress import counted, duration, showing_progress

_NOTABLE_STALL = 0.05  # of the run's time
_NOUNS = {"walk": "walked game", "sample": "sampled game"}


@contextmanager
def carried_out(
    order: Request, planner: Callable[[StoredJob], Plan] | None = None
) -> Iterator[tuple[Session, Summary]]:
    """Searches, and then lets the caller tell the result. After a signal, exits with its code."""
    with Signals() as signals:
        watcher = Watcher(cancelled=lambda: signals.caught is not None, say=say)
        with Session(order, watcher, planner) as session:
            signals.defer()
            _announce(session)
            with showing_progress() as (show, say_above):
                session.search.watcher = Watcher(show, watcher.cancelled, say_above)
                for _ in session.search.batches():
                    pass
            with meter("Folding the parts into one file", FOLD_UNITS) as advance:
                summary = session.finish(advance)
            yield session, summary
        if not summary.complete or summary.signature is None:
            name = click.get_current_context().info_name
            again = f"gpusearch run --resume -o {shlex.quote(str(summary.file))}"
            how = f"Go on with: {again}" if name == "run" else "Add --resume to go on."
            say(f"Stopped, with the work saved in {summary.file}. {how}")


def figures(session: Session, summary: Summary) -> dict[str, Any]:
    """The JSON keys that every search has."""
    return {
        "file": str(summary.file),
        "backend": session.search.workers.backend,
        "family": session.job.problem.family,
        "seed": session.job.seed,
        "restarts": summary.restarts,
        "games": summary.games,
        "steps": summary.steps,
        "seconds": round(summary.seconds, 6),
        "complete": summary.complete,
        "signature": summary.signature,
    }


def tell_games(
    session: Session,
    summary: Summary,
    as_json: bool,
    more_figures: dict[str, Any] | None = None,
    remark: str = "",
) -> None:
    """Exits with 1 if a finished search lacks the games asked for."""
    prover = session.search.prover
    example = summary.game or (prover.example if prover else None)
    impossible = session.search.impossible
    if as_json:
        verdict = "solved" if summary.games else "impossible" if impossible else "open"
        solvable = True if summary.games or example else False if impossible else None
        answer = {"verdict": verdict, "solvable": solvable, **(more_figures or {})}
        print_json(figures(session, summary) | answer)
    else:
        _print_games(session, summary, example, impossible)
        if remark:
            click.echo(remark)
        tell_file(summary)
    if summary.complete and not (summary.games or example or impossible):
        say(advice(session.writer.stored(session.job)))
    tell_stalls(session, summary)
    wanted = session.stop.games
    if wanted and summary.games < wanted and summary.complete:
        if summary.games:
            say(
                f"That is fewer than the {wanted:,} asked for. Go on with: --resume -o "
                f"{shlex.quote(str(summary.file))} --games {wanted}"
            )
        raise SystemExit(1)


def tell_file(summary: Summary) -> None:
    signed = f", signature {summary.signature}" if summary.signature else ""
    click.echo(f"Saved in {summary.file}{signed}.")


def tell_stalls(session: Session, summary: Summary) -> None:
    share = session.search.stalled / max(summary.seconds, 1)
    if share > _NOTABLE_STALL:
        say(f"The host fell behind: checking and storing held up {share:.0%} of the search.")


def _announce(session: Session) -> None:
    job, held = session.job, session.held
    say(f"Problem: {job.problem}.")
    how = job.settings.strategy if job.kind in ("search", "sweep") else job.kind
    where = session.search.workers.label
    say(f"Search: {how}, budget {job.settings.budget:,}, seed {job.seed}, on {where}.")
    if held.restarts:
        say(f"Resuming from {counted(held.restarts, 'restart')} and {counted(held.games, 'game')}.")
    if session.stop == Stop(DEFAULT_RESTARTS) != session.order.stop:
        noun = solution_noun(job.problem)
        say(f"This runs a million restarts. Add --games 1 to stop at the first {noun}.")


def _print_games(
    session: Session, summary: Summary, example: Position | None, impossible: bool
) -> None:
    problem, best = session.job.problem, session.search.status.best
    noun = _NOUNS.get(session.job.kind) or solution_noun(problem)
    if example:
        Console().print(board_text(example))
        if not summary.games:
            click.echo(
                f"The exhaustive search found this {solution_noun(problem)}. The file has it as "
                "its best position."
            )
    elif impossible:
        click.echo(f"There is no {solution_noun(problem)}: an exhaustive search proves it.")
    elif best and not summary.games:
        Console().print(board_text(best.position(problem)))
        click.echo(
            f"No {noun} was found in this time, which does not prove that there is none. The best "
            f"position, above, has {len(best.placements)} of {len(problem.turns)} pieces."
        )
    gained, seconds = summary.games - session.held.games, summary.seconds
    pace = f" ({gained / seconds:,.0f} a second)" if gained > seconds >= 1 else ""
    found = f"{counted(summary.games, noun)} from {counted(summary.restarts, 'restart')}"
    timing = "; this call took " if session.held.restarts else " in "
    click.echo(f"{found}{timing}{duration(seconds)}{pace}, family {problem.family}.")

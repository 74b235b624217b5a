"""Counts, estimates and samples, in words."""

import math
import shlex
from typing import Any

from gpusearch.jobs.job import Job
from gpusearch.rules.problem import Problem
from gpusearch.store.stored import StoredJob
from gpusearch.tasks.estimate import LEAST_EFFECTIVE, WeightSums
from gpusearch.words import counted

_UNEVEN = 0.1  # a smaller effective share of the restarts calls for a larger budget


def exact_text(problem: Problem, count: int, finished: bool = True) -> str:
    found = f"{counted(count, solution_noun(problem))}, family {problem.family}"
    if finished:
        return f"Exactly {found}."
    return (
        f"At least {found}. This is only a lower bound, since the count did not finish. Give it "
        "more --time, or leave out --exact for an estimate."
    )


def count_text(stored: StoredJob, figures: dict[str, Any]) -> str:
    """`figures` are the JSON keys of an estimate."""
    if "count" in figures:
        return exact_text(stored.job.problem, figures["count"])
    return estimate_text(stored.job, WeightSums.of(stored, figures["file"]), figures["file"])


def estimate_text(job: Job, weights: WeightSums, file: str | None) -> str:
    assert job.settings.budget
    found, things = weights.estimate, f"{solution_noun(job.problem)}s, family {job.problem.family}"
    worth = (
        f"{counted(weights.restarts, 'restart')}, worth {weights.effective:,.0f} of equal weight"
    )
    uneven = weights.effective < _UNEVEN * weights.restarts
    afresh = f"start again with --budget {10 * job.settings.budget:,}"
    if found and found.high is not None:
        interval = f"95% interval: {_number(found.low)} to {_number(found.high)}"
        doubt = f" Weights so uneven can hide a larger count. To check, {afresh}." * uneven
        return f"About {_number(found.middle)} {things} ({interval}).\nFrom {worth}.{doubt}"
    again = f"`gpusearch count --resume --time 10m -o {shlex.quote(str(file))}`"
    remedy = f"Go on with {again}" if file else "Give it more time"
    remedy += f", or {afresh}" * uneven
    if not weights.restarts:
        return f"No estimate yet: the first restart is still under way. {remedy}."
    if not found:
        return f"No estimate: no restart has reached a game, which proves nothing. {remedy}."
    return (
        f"Too little to trust: {worth}, and an interval needs {LEAST_EFFECTIVE}. There are very "
        f"likely more than {_number(found.low)} {things}, and there may be far more. {remedy}."
    )


def sample_text(figures: dict[str, Any]) -> str:
    worth = f"By their weights, they are worth {figures['effective_games']:,.0f} uniform draws."
    if (excess := figures["excess"]) is None:
        return f"{worth} Without the weights they are not fair."
    if figures["games"] < LEAST_EFFECTIVE:  # too few to have met a heavy one
        return worth
    return f"{worth} Ignoring the weights shifts a share by about {excess:.1%} at most."


def solution_noun(problem: Problem) -> str:
    return "completion" if problem.is_completion else "perfect game"


def _number(log10: float) -> str:
    if log10 < 6:
        return f"{10**log10:,.{0 if log10 >= 2 else 1}f}"
    power = math.floor(log10)
    digits, carry = f"{10 ** (log10 - power):.2e}".split("e")
    return f"{digits}e{power + int(carry)}"

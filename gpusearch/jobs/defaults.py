"""The settings that suit a problem. `bench/tune.py` finds the numbers."""

from dataclasses import replace

from gpusearch.jobs.settings import Settings
from gpusearch.rules.problem import Problem


def settled(settings: Settings, problem: Problem) -> Settings:
    """`settings` with a value for every knob that its strategy reads."""
    plain = problem.family in ("C4", "D2")
    strategy = settings.strategy if settings.strategy not in (None, "auto") else None
    strategy = strategy or ("backtrack" if plain else "refill")
    usual = Settings(budget=400 if strategy == "backtrack" else 30_000, balance_openers=False)
    return replace(usual, **{**settings.chosen(), "strategy": strategy})

"""The public interface: thin wrappers that keep the inner records out of the promise."""

from gpusearch.api.game import Game
from gpusearch.api.problem import Problem
from gpusearch.api.run_file import Run, open_run
from gpusearch.api.searching import find_games, run

__all__ = ["Game", "Problem", "Run", "find_games", "open_run", "run"]

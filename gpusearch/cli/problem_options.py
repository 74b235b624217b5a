"""The options that name a problem, the same on every command that takes them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpusearch.cli.inputs import pick_entry
from gpusearch.cli.output import say
from gpusearch.cli.values import Count
from gpusearch.errors import InputError

if TYPE_CHECKING:
    from gpusearch.formats.reading import FileName
    from gpusearch.rules.position import Position
    from gpusearch.rules.problem import Problem
    from gpusearch.rules.ruleset import Ruleset

# What is on the table, and then what is asked of the game.
_RULES: dict[str, dict[str, Any]] = {
    "variant": {
        "metavar": "NAME",
        "help": "classic (default), duo, junior, trigon, trigon3 or 3d.",
    },
    "board": {"metavar": "WxH", "help": "Another rectangle, such as 18x20."},
    "structure": {
        "metavar": "NAME|FILE",
        "help": "What 3d builds: tower (default), wall, steps, pyramid, or a file of heights.",
    },
    "colours": {"type": Count(1, 4), "help": "How many colours play, 1 to 4."},
    "max_size": {"type": Count(1, 99), "help": "Only pieces of up to N squares."},
    "without": {"metavar": "PIECES", "help": "Leave these pieces out, as in I5,X."},
}
_CONSTRAINTS: dict[str, dict[str, Any]] = {
    "family": {
        "metavar": "NAME",
        "help": "The symmetry imposed: C4, D2, C3, C2, Cs, or C1 for none.",
    },
    "opener": {
        "metavar": "PIECES",
        "help": "The piece on the start square: L5 for all colours, or L5,P,W,1 for each.",
    },
    "hole": {
        "metavar": "disc|central|FILE",
        "help": "Keep empty: the middle, one central hole, or the squares marked # in FILE.",
    },
    "monomino_last": {"is_flag": True, "help": "Every colour plays its single square last."},
    "start": {"metavar": "FILE", "help": "Keep the pieces of this position and complete it."},
    "pieces": {
        "metavar": "PIECES",
        "help": "A puzzle: add only these, as in L5,P for all colours or 'B:L5,P Y:X'.",
    },
}
_OTHER_SPELLINGS = {"colours": ["--colors"]}
_FILES = ("structure", "hole", "start")
_NAMED_HOLES = ("disc", "central")


@dataclass(frozen=True)
class ProblemOptions:
    given: dict[str, Any] = field(default_factory=dict)  # those typed, by name, as in max_size

    @functools.cached_property
    def rules_options(self) -> dict[str, Any]:
        """The keywords for `ruleset` and for the readers."""
        options = {name: value for name, value in self.given.items() if name in _RULES}
        if "structure" in options:
            from gpusearch.formats.reading import read_structure

            options["structure"] = read_structure(options["structure"])
        return options

    def rules_alone(self) -> dict[str, Any]:
        """`rules_options`, for a command that has no use for the rest and should say so."""
        if unused := [_flag(name) for name in self.given if name in _CONSTRAINTS]:
            say(f"Ignoring {', '.join(unused)}: only the rules of the game matter here.")
        return self.rules_options

    @property
    def has_constraints(self) -> bool:
        return not _CONSTRAINTS.keys().isdisjoint(self.given)

    def problem(self, default_family: str | None = None, rules: Ruleset | None = None) -> Problem:
        """The problem named. `rules` are those of a file at hand, if there is one."""
        from gpusearch.formats.reading import read_hole
        from gpusearch.rules.posing import pose
        from gpusearch.rules.ruleset import ruleset

        asked = {name: value for name, value in self.given.items() if name in _CONSTRAINTS}
        if "start" in asked:
            asked["start"] = self._start
            if rules and rules.board != self._start.rules.board:
                raise InputError(f"The start position is not on the {rules.board} board.")
            rules = rules or self._start.rules
        rules = rules or ruleset(**self.rules_options)
        if "hole" in asked and asked["hole"].lower() not in _NAMED_HOLES:
            if not Path(asked["hole"]).exists():
                raise InputError(
                    f"--hole is disc, central or a file, and {asked['hole']!r} is none."
                )
            asked["hole"] = read_hole(asked["hole"], rules)
        return pose(rules, **{"family": default_family, **asked})

    def read_position(self, path: FileName, unfinished: bool = False) -> Position:
        """The first position of a text file, a record or a run."""
        return pick_entry(path, None, unfinished=unfinished, **self.rules_options).position

    @functools.cached_property
    def _start(self) -> Position:
        return self.read_position(self.given["start"], unfinished=True)


def problem_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one `problem_options`."""
    options = _RULES | _CONSTRAINTS

    @functools.wraps(command)
    def gathered(*args: Any, **values: Any) -> Any:
        typed = {name: values.pop(name) for name in options}
        given = {name: value for name, value in typed.items() if value not in (None, False)}
        for name in _FILES:
            if given.get(name) == "":  # as from a shell variable that is not set
                raise InputError(f"{_flag(name)} is empty. Give it a value, or leave it out.")
        return command(*args, problem_options=ProblemOptions(given), **values)

    decorated: Callable[..., Any] = gathered
    for name, details in reversed(options.items()):
        flags = [_flag(name), *_OTHER_SPELLINGS.get(name, ())]
        decorated = click.option(*flags, name, **details)(decorated)
    return decorated


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")

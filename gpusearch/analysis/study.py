"""The files that `stats`, `plot` and `report` are given, opened as one."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from gpusearch.analysis.conditions import Condition
from gpusearch.analysis.survey import Group, Input, survey
from gpusearch.errors import InputError
from gpusearch.formats.reading import STANDARD_INPUT, FileName
from gpusearch.store.game_file import GameFile
from gpusearch.store.stored import Advance, StoredJob


def printable(name: object) -> str:
    """A file's name without the control characters and stray bytes that it may hold."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in str(name))


class Study:
    """A context manager. `hints` are for reading text boards and records."""

    def __init__(
        self,
        paths: Iterable[FileName],
        meter: Callable[[str, int], AbstractContextManager[Advance]],
        where: Sequence[Condition] = (),
        equal_openers: bool = False,
        **hints: Any,
    ) -> None:
        self.where, self.equal_openers = where, equal_openers
        self._meter = meter
        self._files: list[GameFile] = []
        self.inputs: list[Input] = []
        self.jobs: list[tuple[str, StoredJob]] = []  # each with its file's name
        different = list({os.path.realpath(path): path for path in paths}.values())
        names = [Path(path).name for path in different]
        with ExitStack() as opened:
            for path, short in zip(different, names, strict=True):
                name = printable(short if names.count(short) == 1 else path)
                file = opened.enter_context(GameFile(path, **hints))
                if equal_openers and (path == STANDARD_INPUT or Path(path).is_fifo()):
                    raise InputError(f"--equal-openers reads {name} twice. Save it to a file.")
                self._files.append(file)
                self.inputs.append(Input(name, file.games))
                self.jobs += [(name, stored) for stored in file.run.jobs] if file.run else []
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    @cached_property
    def groups(self) -> list[Group]:
        """This reads every game."""
        work = sum(file.length for file in self._files) * (1 + self.equal_openers)
        with self._meter("Measuring", work) as advance:
            return survey(self.inputs, self.where, self.equal_openers, advance)

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures must know of the options."""
        conditions = ", ".join(map(str, self.where))
        notes = {
            f"Only games with {conditions}.": self.where,
            "Weighted so that each of blue's openers counts the same.": self.equal_openers,
        }
        return [note for note, holds in notes.items() if holds]

    @property
    def why_no_games(self) -> str:
        if self.where:
            return "No game meets the conditions. Loosen --where."
        return "There are no games here. Search for longer, or try `plot budget` or `trace`."

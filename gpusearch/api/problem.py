"""A problem, described with the command line's words."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpusearch.api.values import text, whole
from gpusearch.formats.reading import STANDARD_INPUT
from gpusearch.runtime.options import ProblemOptions

FileName = str | os.PathLike[str]
Names = str | Iterable[str]


class Problem:
    """What to search for. Each keyword is the command line's option of that name.

    `board` is "18x20" or (18, 20), width first. Lists of pieces are "I5,X" or ["I5", "X"]. `hole`
    is "disc", "central" or a file. `start` is a file. `pieces` is "B:L5,P Y:X" or a mapping such as
    {"blue": ["L5", "P"]}. `structure` is a name or a file of heights. `seats` is "t20,a1" or a
    list of squares. Raises InputError if the problem plainly has no solution.
    """

    def __init__(
        self,
        *,
        variant: str | None = None,
        family: str | None = None,
        board: str | tuple[int, int] | None = None,
        structure: FileName | None = None,
        colours: int | None = None,
        seats: Names | None = None,
        max_size: int | None = None,
        without: Names | None = None,
        opener: Names | None = None,
        hole: FileName | None = None,
        monomino_last: bool = False,
        start: FileName | None = None,
        pieces: Names | Mapping[str, Names] | None = None,
    ) -> None:
        values = {
            "variant": text(variant),
            "family": text(family),
            "board": text(board, "x"),
            "structure": structure,
            "colours": whole("colours", colours),
            "seats": text(seats),
            "max_size": whole("max_size", max_size),
            "without": text(without),
            "opener": text(opener),
            "hole": hole,
            "monomino_last": bool(monomino_last),
            "start": start,
            "pieces": pieces if isinstance(pieces, Mapping) else text(pieces),
        }
        options = ProblemOptions({name: each for name, each in values.items() if each is not None})
        self._problem = options.problem()
        # The working directory may change before a run is asked not to overwrite them.
        self._files = [f if f == STANDARD_INPUT else Path(f).absolute() for f in options.files]

    @property
    def family(self) -> str:
        """The symmetry imposed, whether it was named or is the default."""
        return self._problem.family

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and self._problem == other._problem

    def __hash__(self) -> int:
        return hash(self._problem)

    def __str__(self) -> str:
        return str(self._problem)

    def __repr__(self) -> str:
        return f"<Problem: {self}>"

"""A problem, described with the command line's words."""

import os
from collections.abc import Iterable, Mapping

from gpusearch.api.values import text, whole
from gpusearch.errors import InputError
from gpusearch.formats.reading import read_hole, read_structure
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.search.sources import GameFile

FileName = str | os.PathLike[str]
Names = str | Iterable[str]


class Problem:
    """What to search for. Each keyword is the command line's option of that name.

    `board` is "18x20" or (18, 20), width first. Lists of pieces are "I5,X" or ["I5", "X"]. `hole`
    is "disc", "central" or a file. `start` is a file. `pieces` is "B:L5,P Y:X" or a mapping such as
    {"blue": ["L5", "P"]}. `structure` is a name or a file of heights. Raises InputError if the
    problem plainly has no solution.
    """

    def __init__(
        self,
        *,
        variant: str | None = None,
        family: str | None = None,
        board: str | tuple[int, int] | None = None,
        structure: FileName | None = None,
        colours: int | None = None,
        max_size: int | None = None,
        without: Names | None = None,
        opener: Names | None = None,
        hole: FileName | None = None,
        monomino_last: bool = False,
        start: FileName | None = None,
        pieces: Names | Mapping[str, Names] | None = None,
    ) -> None:
        table = {
            "variant": text(variant),
            "board": text(board, "x"),
            "structure": None if structure is None else read_structure(structure),
            "colours": whole("colours", colours),
            "max_size": whole("max_size", max_size),
            "without": text(without),
        }
        hints = {name: value for name, value in table.items() if value is not None}
        position = None if start is None else _first_position(start, hints)
        rules = position.rules if position else ruleset(**hints)  # type: ignore[arg-type]
        named = hole is None or (isinstance(hole, str) and hole.lower() in ("disc", "central"))
        self._problem = pose(
            rules,
            text(family),
            text(opener),
            hole if named else read_hole(hole, rules),  # type: ignore[arg-type]
            bool(monomino_last),
            position,
            pieces if isinstance(pieces, Mapping) else text(pieces),  # type: ignore[arg-type]
        )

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


def _first_position(path: FileName, hints: Mapping[str, object]) -> Position:
    with GameFile(path, unfinished=True, **hints) as file:
        if file.run is None or file.run.games:
            game = file.game(0)
            return game if isinstance(game, Position) else game.position()
        if best := file.best():
            return best
    raise InputError(f"{path} holds no position to start from.")

"""The folder beside a run file, in which an unfinished run keeps its lock, parts and spool.

A part is named after the run file's id and the commits that it holds. Each fold draws a new id, so
a part can never be taken for part of another file, or be counted again once it is folded.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

PART_SUFFIX = ".part"
SPOOL_SUFFIX = ".games"
_NAME = re.compile(r"([0-9a-f]+)-(\d+)-(\d+)" + re.escape(PART_SUFFIX))


class Part(NamedTuple):
    base: str  # the id of the run file
    first: int  # commits count from 1
    last: int

    @property
    def id(self) -> str:
        return f"{self.base}-{self.first:07}-{self.last:07}"

    @property
    def name(self) -> str:
        return self.id + PART_SUFFIX


def parts_folder(path: Path) -> Path:
    real = Path(os.path.realpath(path)) if path.is_symlink() else path
    return real.parent / f"{real.name}.parts"


def listed(folder: Path) -> list[Part]:
    """Every part in the folder, whichever file it belongs to."""
    try:
        matches = [_NAME.fullmatch(file.name) for file in folder.iterdir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(Part(match[1], int(match[2]), int(match[3])) for match in matches if match)


def chain(parts: Iterable[Part], base: str) -> list[Part]:
    """The parts that make up a run, oldest first. One that is needed but absent is named too."""
    needed: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.first, -part.last)):
        due = needed[-1].last + 1 if needed else 1
        if part.base == base and part.first >= due:  # else compaction has replaced it
            needed += [Part(base, due, part.first - 1), part] if part.first > due else [part]
    return needed

"""Any FILE of the command line, be it a run, text boards or a record, as positions."""

from collections.abc import Callable
from typing import Any

from gpusearch.formats.reading import Entry, FileName, read_entries


def pick_entry(path: FileName, game: int | None, say: Callable[[str], None], **hints: Any) -> Entry:
    return next(read_entries(path, **hints))

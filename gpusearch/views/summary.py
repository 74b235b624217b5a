"""A group's figures in words, for the terminal and the report."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
from rich.table import Table
from rich.text import Text

from gpusearch.analysis import summary
from gpusearch.analysis.survey import Group
from gpusearch.analysis.tally import Interval
from gpusearch.words import counted

_LISTED = 3
CAVEATS = {
    "walked": "Walked games stay near the game that they came from, so they are no fair sample.",
}


def caption(measures: Mapping[str, Any]) -> str:
    """One game's openers and holes."""
    openers, holes = measures["openers"].split(","), measures["holes"]
    shown = ", ".join(openers if len(set(openers)) > 1 else openers[:1])
    return f"opens {shown}; {counted(holes, 'hole')}"


def summary_rows(group: Group) -> Iterator[tuple[str, list[str]]]:
    """What each figure is, and its lines of text."""
    yield "games", [group.size]
    yield "canonical forms", [f"{group.canonical_forms:,}"]
    yield "true symmetry", _listed(summary.symmetries(group), most=None)
    yield "commonest openers", _listed(summary.openers(group))
    yield "commonest signatures", _listed(summary.signatures(group))
    for headline in summary.HEADLINES.values():
        found = headline.of(group)
        text = headline.lacking if np.isnan(found.value) else found.text(headline.form)
        yield headline.words, [text]


def _listed(shares: Mapping[str, Interval], most: int | None = _LISTED) -> list[str]:
    return [f"{name}: {share.text('.1%')}" for name, share in islice(shares.items(), most)]


def summary_table(group: Group) -> Table:
    title = Text.assemble((group.label, "bold"), f"\n{group.description}")
    caveat = CAVEATS.get(group.origin)
    table = Table(
        title=title,
        title_justify="left",
        box=None,
        show_header=False,
        caption=caveat,
        caption_justify="left",
    )
    table.add_column(style="dim")
    for name, lines in summary_rows(group):
        table.add_row(name, Text("\n".join(lines)))
    return table

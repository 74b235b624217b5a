"""A group's figures in words, for the terminal and the report."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from rich.table import Table
from rich.text import Text

from gpusearch.analysis import summary
from gpusearch.analysis.histograms import Sifting
from gpusearch.analysis.survey import Group
from gpusearch.analysis.tally import Interval
from gpusearch.words import counted

_LISTED = 3
_MOST_BARS, _BAR_WIDTH = 24, 24
CAVEATS = {
    "walked": "Walked games stay near the game that they came from, so they are no fair sample.",
    "enumerated": (
        "These figures are exact for the games that the count kept, so they have no intervals. "
        "If --keep left some out, the rest are no fair sample."
    ),
}


def caption(measures: Mapping[str, Any]) -> str:
    """One game's openers and holes."""
    openers, holes = measures["openers"].split(","), measures["holes"]
    shown = ", ".join(openers if len(set(openers)) > 1 else openers[:1])
    return f"opens {shown}; {counted(holes, 'hole')}"


def summary_rows(group: Group, beside: Sequence[Group] = ()) -> Iterator[tuple[str, list[str]]]:
    """What each figure is, and its lines of text. Groups `beside` each other get the same rows."""
    yield "games", [group.size]
    yield "canonical forms", [f"{group.canonical_forms:,}"]
    yield "true symmetry", _listed(summary.symmetries(group), most=None)
    yield "commonest openers", _listed(summary.openers(group))
    yield "commonest signatures", _listed(summary.signatures(group))
    for headline in summary.headlines([group, *beside]):
        found = headline.of(group)
        text = headline.lacking if np.isnan(found.value) else found.text(headline.form)
        yield headline.words, [text]


def _listed(shares: Mapping[str, Interval], most: int | None = _LISTED) -> list[str]:
    return [f"{name}: {share.text('.1%')}" for name, share in islice(shares.items(), most)]


def sifting_tables(sifting: Sifting) -> Iterator[Text | Table]:
    """In a bar, # stands for games that were kept and - for the rest."""
    yield Text.assemble(
        (", ".join(sifting.files), "bold"), f": {sifting.description}. Only those were kept."
    )
    for histogram in sifting.histograms:
        table, bars = Table(box=None, header_style="dim"), histogram.bars(_MOST_BARS)
        for heading in histogram.measure, "found", "kept":
            table.add_column(heading, justify="right")
        scale = _BAR_WIDTH / max(found for _, found, _ in bars)
        for label, found, kept in (bar for bar in bars if bar[1]):
            marked = math.ceil(kept * scale)
            bar = Text.assemble(("#" * marked, "green"), "-" * (math.ceil(found * scale) - marked))
            table.add_row(label, f"{found:,}", f"{kept:,}", bar)
        yield table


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

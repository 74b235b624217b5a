"""A plot is a list of panels. A picture sets them in a grid, and the report lets them flow."""

import importlib
import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from gpusearch.analysis.study import Study
from gpusearch.views.boards import palette
from gpusearch.views.plots import KINDS

WIDTH = 3.8  # inches; a panel stays legible on a phone
DOTS_PER_INCH = 200
MAX_PANELS = 60
# Okabe and Ito's colours, which colour-blind readers can tell apart.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": palette.LABEL,
    "axes.axisbelow": True,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.06,
    "grid.color": palette.BOARD,
    "text.color": palette.INK,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # a file's name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "gpusearch",  # the same input gives the same bytes
}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], object]
    height: float = 3.0  # inches


def panels_of(kind: str, study: Study) -> list[Panel]:
    """Empty if the files have nothing of this kind to show."""
    module = importlib.import_module(f"{__package__}.{KINDS[kind].module}")
    return list(getattr(module, kind)(study))


def picture(panels: Sequence[Panel], form: str, kind: str = "", notes: Sequence[str] = ()) -> bytes:
    """A "png" or "svg" file, under the title of `kind` if there is one."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    columns = (KINDS[kind].columns if kind else 0) or columns
    # A lone plot of a search runs across the page.
    wide = len(panels) == 1 and kind == "traces"
    width = WIDTH * (2.2 if wide else columns)
    if kind:
        notes = [KINDS[kind].caption, *notes]
    lines = [line for note in notes for line in textwrap.wrap(note, int(15.5 * width))]
    heights = [
        max(panel.height for panel in panels[k : k + columns])
        for k in range(0, len(panels), columns)
    ]
    above, below = 0.4 * bool(kind), 0.15 * len(lines) + 0.15 * bool(lines)
    height = above + sum(heights) + below
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # from a file's name
        # The title and the notes lie outside the panels' rectangle, so nothing runs into them.
        layout = ConstrainedLayoutEngine(rect=(0, below / height, 1, sum(heights) / height))
        figure = Figure((width, height), layout=layout)
        grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
        for place, panel in enumerate(panels):
            axes = figure.add_subplot(grid[place])
            panel.draw(axes)
            axes.set_title(textwrap.fill(panel.title, int(10 * width / columns), max_lines=3))
        if kind:
            figure.text(0.1 / width, 1 - 0.27 / height, KINDS[kind].title, size=13, weight="bold")
        figure.text(0.1 / width, 0.1 / height, "\n".join(lines), size=8, color=palette.LABEL)
        file = io.BytesIO()
        metadata = {"Date": None} if form == "svg" else {}
        figure.savefig(file, format=form, dpi=DOTS_PER_INCH, metadata=metadata)
    return file.getvalue()


def per_cent(share: float, _place: object = None) -> str:
    return f"{round(100 * share, 8):g}%"


def colour_bar(axes: Axes, colours: ScalarMappable, label: str, **options: Any) -> None:
    bar = axes.figure.colorbar(
        colours, ax=axes, label=label, location="bottom", shrink=0.8, aspect=30, pad=0.03, **options
    )
    bar.minorticks_off()


def shortened(label: str) -> str:
    return label if len(label) < 25 else f"{label[:11]}\N{HORIZONTAL ELLIPSIS}{label[-12:]}"


def legend(axes: Axes, columns: int = 3) -> None:
    """Under the axes, where it hides nothing. A label that starts with _ is listed too."""
    marks = [mark for mark in axes.get_children() if mark.get_gid() == "series"]
    labels = [shortened(str(mark.get_label())) for mark in marks]
    columns = min(columns, max(1, 44 // (max(map(len, labels)) + 6)))
    axes.legend(marks, labels, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=columns)

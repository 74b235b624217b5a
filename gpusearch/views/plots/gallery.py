"""Boards, as panels."""

from collections.abc import Iterator
from functools import partial

from gpusearch.analysis.study import Study
from gpusearch.views.boards.png import draw_board
from gpusearch.views.plots.panels import WIDTH, Panel
from gpusearch.views.summary import caption


def games(study: Study) -> Iterator[Panel]:
    for group in study.groups:
        for game in group.examples(6 if len(study.groups) == 1 else 3):
            title = f"{group.label}: {caption(game.measures)}"
            yield Panel(title, partial(draw_board, position=game.position), WIDTH + 0.2)

"""A group's figures under the names that `stats --json` and the report give them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpusearch.analysis.sums import Figures
from gpusearch.analysis.survey import Group
from gpusearch.analysis.tally import Interval, estimate, wilson
from gpusearch.jobs.measures import MEASURES, NUMERIC, ORIGINS, SYMMETRIES
from gpusearch.rules.problem import Problem

SIGNATURES_LISTED = 10
NO_SEAM = "no mirror seam"


class Headline(NamedTuple):
    words: str
    figure: Callable[[Figures], ArrayLike]
    form: str = ".2f"
    lacking: str = "no such square"  # said instead, where it does not apply
    least: float = 0

    def of(self, group: Group) -> Interval:
        most = 1 if self.form.endswith("%") else np.inf
        return estimate(self.figure, group.tally).clipped(self.least, most)


def _mean(name: str) -> Headline:
    form = ".1%" if MEASURES[name].is_share else ".2f"
    lacking = "no quarter turn" if name == "quarter_turn_match" else "does not apply"
    least = -np.inf if name == "lead" else 0
    return Headline(MEASURES[name].meaning, lambda f: f.mean(name), form, lacking, least)


HEADLINES = {name: _mean(name) for name in NUMERIC} | {
    "rim_piece_size": Headline("mean piece size on the rim", lambda f: f.mean_size(f.geometry.rim)),
    "inner_piece_size": Headline(
        "mean piece size in the inner board", lambda f: f.mean_size(f.geometry.inner)
    ),
    "seam_empty": Headline("empty rate on the seam", lambda f: f.seam_empty()[0], ".1%", NO_SEAM),
    "near_seam_empty": Headline(
        "empty rate near the seam", lambda f: f.seam_empty()[1], ".1%", NO_SEAM
    ),
    "straight_twins": Headline(
        "straight twins, times chance",
        lambda f: f.twin_lift(f.straight),
        lacking="no such contacts",
    ),
}


def headlines(groups: Sequence[Group]) -> list[Headline]:
    """Without those that have nothing to tell of any of these groups."""

    def is_partial(group: Group) -> bool:
        pieces = len((group.problem or Problem.plain(group.rules)).turns)
        return not np.isclose(group.tally.figures.mean("pieces"), pieces, rtol=1e-12)

    idle = [
        name
        for name in ("home", "match")
        if all(np.isnan(g.tally.figures.mean(name)) for g in groups)
    ]
    if not any(map(is_partial, groups)):  # the rules decide these for a perfect game
        idle += ["squares", "pieces", "lead"]
    return [headline for name, headline in HEADLINES.items() if name not in idle]


def shares(names: Iterable[str], found: Interval) -> dict[str, Interval]:
    """Those that are not 0, the largest first."""
    pairs = [(name, found.at(k)) for k, name in enumerate(names) if found.value[k] > 0]
    return dict(sorted(pairs, key=lambda pair: -float(pair[1].value)))


def symmetries(group: Group) -> dict[str, Interval]:
    return shares(SYMMETRIES, group.tally.share(lambda f: f.rate("symmetry")))


def opener_shares(group: Group) -> Interval:
    """By piece, over all colours."""
    return group.tally.share(lambda figures: figures.rate("openers").mean(axis=0))


def openers(group: Group) -> dict[str, Interval]:
    return shares(group.rules.sizes, opener_shares(group))


def signatures(group: Group) -> dict[str, Interval]:
    found = group.signatures(SIGNATURES_LISTED)
    return shares(found, wilson(list(found.values()), group.tally.draws))


def summary(groups: list[Group], maps: bool = False) -> dict[str, Any]:
    by_origin = {o: sum(g.tally.games for g in groups if g.origin == o) for o in ORIGINS}
    described = [_described(group) | (_maps(group) if maps else {}) for group in groups]
    return {"games": sum(by_origin.values()), "origins": by_origin, "groups": described}


def _described(group: Group) -> dict[str, Any]:
    tally = group.tally
    twins = tally.share(Figures.twin_rates)
    listed = {
        "symmetry": symmetries(group),
        "openers": openers(group),
        "signatures": signatures(group),
        "twins": shares(group.rules.sizes, twins),
    }
    return {
        "label": group.label,
        "files": list(group.files),
        "problem": str(group.problem or group.rules),
        "family": group.family,
        "origin": group.origin,
        "sampler": group.sampler,
        "where": list(map(str, group.conditions)),
        "games": tally.games,
        "effective_games": round(tally.figures.effective_games, 1),
        "canonical_forms": group.canonical_forms,
        **{name: headline.of(group).to_json() for name, headline in HEADLINES.items()},
        **{name: {k: v.to_json() for k, v in found.items()} for name, found in listed.items()},
    }


def _maps(group: Group) -> dict[str, Any]:
    tally, shape = group.tally, group.rules.board.shape
    maps = {
        "size_map": estimate(lambda f: f.size_map().reshape(shape), tally),
        "empty_map": tally.share(lambda f: f.empty_map().reshape(shape)),
        "piece_maps": tally.share(lambda f: f.piece_maps().reshape(-1, *shape)),
        "contacts_within": tally.lift("within"),
        "contacts_across": tally.lift("across"),
    }
    return {"pieces": list(group.rules.sizes)} | {k: found.to_json() for k, found in maps.items()}

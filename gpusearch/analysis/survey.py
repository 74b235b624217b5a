"""Games from any files, sorted into groups that were made alike, each with its tally."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.analysis.selection import Picked, Selection
from gpusearch.analysis.sums import Floats
from gpusearch.analysis.tally import Tally
from gpusearch.jobs.conditions import Condition
from gpusearch.jobs.job import Job
from gpusearch.jobs.measures import ORIGINS
from gpusearch.measuring.filters import passing
from gpusearch.measuring.games import Games, Source, as_games, origin
from gpusearch.measuring.measured import Measured
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.symmetry import FAMILIES
from gpusearch.store.distinct import Distinct
from gpusearch.store.stored import Advance, mean_log_weights, unwatched
from gpusearch.words import counted


class Input(NamedTuple):
    name: str
    read: Callable[[Advance], Source]  # from the beginning, each time that it is called


def sampler(job: Job | None) -> str:
    """The habits that shaped a job's games, in words."""
    return job.task.sampler(job.settings) if job else "unknown"


class Group:
    """Games of one problem, whatever the openers, from one sampler; or those of one text file."""

    def __init__(self, games: Games, file: str) -> None:
        job = games.job
        self.rules, self.origin, self.sampler = games.rules, origin(job), sampler(job)
        self.problem = job and replace(job.problem, openers=(None,) * games.rules.colours)
        self.family = job.problem.family if job else None
        self.label = self.family or file  # `survey` makes it unique
        self.conditions = job.task.conditions if job else ()
        self.selection = job.task.selection if job else ""
        self.files = {file: None}
        self.tally = Tally(games.rules, is_sample=self.origin != "enumerated")
        self._forms = Distinct()
        self._signatures: dict[str, float] = defaultdict(float)  # the weight of each

    @property
    def description(self) -> str:
        made = f"{self.origin}: {self.sampler}" if self.problem else "origin unknown"
        selected = f"; a selection, of games with {self.selection}" * bool(self.conditions)
        return f"{self.problem or self.rules}; {made}{selected}"

    @property
    def size(self) -> str:
        games, worth = self.tally.games, round(self.tally.figures.effective_games)
        weighed = f", worth {worth:,} by their weights" if worth < games else ""
        return counted(games, "game") + weighed

    def add(self, games: Games, weights: Floats) -> None:
        measured = Measured(games)
        self.tally.add(measured, weights)
        self._forms.add(np.column_stack([measured.hashes] * 2))
        for signature, weight in zip(measured.signature.tolist(), weights.tolist(), strict=True):
            self._signatures[signature] += weight

    @cached_property
    def canonical_forms(self) -> int:
        return self._forms.count()

    def examples(self, count: int) -> list[Picked]:
        """The most unlike of some games that are spread evenly through the group."""
        return list(Selection(unlike=count).pick(self.tally.examples))

    def signatures(self, most: int) -> dict[str, float]:
        """The commonest, with their shares of the games."""
        ranked = sorted(self._signatures.items(), key=lambda pair: (-pair[1], pair[0]))
        total = self.tally.figures.sums["weight"][0]
        return {name: min(weight / total, 1) for name, weight in ranked[:most]}


def survey(
    inputs: Sequence[Input],
    where: Sequence[Condition] = (),
    equal_openers: bool = False,
    advance: Advance = unwatched,
) -> list[Group]:
    """With `equal_openers`, each of blue's openers weighs the same within a group."""
    totals: dict[Hashable, Floats] = {}
    if equal_openers:
        for key, _, games, weights in _weighed(inputs, where, advance):
            found = np.bincount(_openers(games), weights, len(games.rules.sizes) + 1)
            totals[key] = found.astype(float) + totals.get(key, 0)
    groups: dict[Hashable, Group] = {}
    for key, file, games, weights in _weighed(inputs, where, advance):
        if key not in groups:
            groups[key] = Group(games, file)
        groups[key].files[file] = None
        groups[key].add(games, weights / (totals[key][_openers(games)] if totals else 1))
    order = [*reversed(FAMILIES), None]
    ranked = sorted(groups.values(), key=lambda g: (ORIGINS.index(g.origin), order.index(g.family)))
    return _labelled(ranked)


def _openers(games: Games) -> NDArray[np.int8]:
    return Measured(games).opening_pieces[:, 0] + np.int8(1)


def _weighed(
    inputs: Iterable[Input], where: Sequence[Condition], advance: Advance
) -> Iterator[tuple[Hashable, str, Games, Floats]]:
    """Each block's group, file, games that pass, and their weights, which average 1 in a job."""
    for name, read in inputs:
        scales: dict[Job | None, float] = {}
        for games in as_games(read(advance)):
            if games.log_weights.any() and not scales:
                scales = mean_log_weights((g.job, g.log_weights) for g in as_games(read(unwatched)))
            weights = np.exp(games.log_weights - scales.get(games.job, 0))
            weights = np.maximum(weights, 1e-100)  # so that no game's square underflows to 0
            if where:
                passed = passing(games, where)
                games, weights = games[passed], weights[passed]
            if len(games):
                yield _group_key(games, name), name, games, weights


def job_group(job: Job) -> Hashable:
    return replace(job.problem, openers=()), origin(job), sampler(job), job.task.conditions


def _group_key(games: Games, file: str) -> Hashable:
    return job_group(games.job) if games.job else (games.rules, file)


def _labelled(groups: list[Group]) -> list[Group]:
    """Lengthen the labels of groups that share one, until none do."""
    are_alike = len({group.rules for group in groups}) == 1
    for group in groups:
        is_implied = are_alike and not group.rules.variant.is_built_in  # and its name may be long
        if group.family and group.rules != ruleset() and not is_implied:
            usual = group.rules == ruleset(group.rules.variant)
            group.label = (
                f"{group.rules.variant.name if usual else group.rules.board} {group.label}"
            )
        if group.family and group.origin != "cold":
            group.label += f" {group.origin}"
        group.label += " selected" * bool(group.conditions)
    for label, count in Counter(group.label for group in groups).items():
        alike = [group for group in groups if group.label == label and group.family]
        files = [next(iter(group.files)) for group in alike]
        strategies = [group.sampler.partition(",")[0] for group in alike]
        marks = strategies if len(set(strategies)) > len(set(files)) == 1 else files
        for group, mark in zip(alike, marks, strict=True):
            group.label += f" ({mark})" * (count > 1)
    shared = Counter(group.label for group in groups)
    met: Counter[str] = Counter()
    for group in groups:
        met[group.label] += 1
        if shared[group.label] > 1:
            group.label += f" #{met[group.label]}"
    return groups

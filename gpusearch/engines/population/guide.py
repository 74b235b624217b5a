"""The stages by which a count goes from the opening to a full board.

A stage favours boards by a guide: snug, well linked, and with the awkward pieces down. The guide
is divided out in the end, so these numbers change how fast a count settles and never its mean.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.common import layout as k
from gpusearch.engines.common.encoding import Encoding
from gpusearch.engines.population.arithmetic import LN2, NATS_PER_UNIT, POINT, ROOTS, log2, power
from gpusearch.engines.population.defaults import is_cramped_toy, is_full
from gpusearch.rules.problem import Problem

_NATS_PER_ENERGY = LN2 / k.ENERGY_PER_BIT
STEPS_PER_TRY = k.MOVES_PER_TRY + 1
# By layout. These keep a launch short, and a chain's weight within 63 bits.
_MOST_TRIES = {"square": 2**11, "triangle": 2**11, "large": 2**7}
_PENTOMINO = 5  # the size for which the guide of squares was tuned


class Tuning(NamedTuple):
    """A triple holds a value, in nats, for the first stage, the knee and the last piece."""

    rim: tuple[float, ...]  # against each edge between a covered square and an empty one
    size: tuple[float, ...] = (0.4, 0.4, 0.8)  # for each covered square
    link: tuple[float, ...] = (0.0, 0.3, 0.1)  # for each corner shared within a colour
    stray: tuple[float, ...] = (0.0, 0.0, 0.0)  # against each gap in a cover, or off the centre
    # These four make up the outlook of a full board.
    pinhole: tuple[float, ...] = (0.0, 0.0, 0.0)  # against each empty square that lies alone
    leaf: tuple[float, ...] = (0.0, 0.0, 0.0)  # against each piece that meets at most one other
    anchor: tuple[float, ...] = (0.0, 0.0, 0.0)  # for each square that the colour could grow from
    snags: tuple[float, ...] = ()  # against each snag, in the stages that add the last few pieces
    outline: float = 0.2  # for each edge of a piece
    orientations: float = 0.8  # against the logarithm of their number
    knee: float = 0.7
    lateness: float = 3.0  # a stage's share of the steps grows as this power of its progress
    last_shares: tuple[float, ...] = ()  # factors on the shares of the last few stages
    fading_stages: int = 4  # stages with every piece down, in which the guide fades
    depth: float = 8.0  # a chain's mean steps for each chain of a population


def tuning_for(problem: Problem) -> Tuning:
    """The fewer squares are spare, the more it pays to pack snugly from the start."""
    spare = problem.spare / len(problem.usable)
    if is_cramped_toy(problem):
        return _CRAMPED_TOY
    if is_full(problem):
        return _FULL
    if problem.central_hole:
        return Tuning(rim=(0.15, 0.45, 0.5), stray=(0.0, 0.1, 0.5))
    rim = [_between(spare, (0, 0.11, 0.4), (tight, usual, 0)) for tight, usual in _RIM]
    return Tuning(rim=tuple(map(float, rim)), stray=_COVER if problem.covered else (0.0, 0.0, 0.0))


_COVER = 0.0, 0.3, 0.8
_RIM = (0.15, 0.15), (0.45, 0.28), (0.6, 0.18)
# Saving the small pieces for last would all but hide the games in which they link others. With one
# piece in hand a board can hardly change, so the steps go to the stages before.
_FULL = Tuning(
    rim=(0.2, 0.52, 0.65),
    size=(0.3, 0.2, -0.1),
    link=(0.1, 0.35, 0.35),
    pinhole=(1.3, 1.3, 0.8),
    leaf=(1.0, 0.8, 0.0),
    anchor=(0.25, 0.25, 0.3),
    snags=(0.2, 0.35, 0.6, 0.95, 1.5, 4.0),
    outline=0.35,
    orientations=1.1,
    lateness=4.0,
    last_shares=(1.2, 1.6, 0.04, 0.01),
    fading_stages=1,
    depth=3.0,
)
# A strong guide would all but hide most of a toy's games, and the count would look sure and be
# low. Gibbs moves achieve little there, so the steps go to a wide population.
_CRAMPED_TOY = Tuning(
    rim=(0.05, 0.15, 0.2),
    size=(0.0, 0.0, 0.0),
    link=(0.0, 0.0, 0.0),
    stray=(0.0, 0.1, 0.3),
    outline=0.0,
    orientations=0.0,
    lateness=1.0,
    fading_stages=1,
    depth=0.25,
)


class Schedule(NamedTuple):
    stages: NDArray[np.void]  # and one more, without energies
    population: int
    log_divisors: NDArray[np.int64]  # by stage: these turn a total weight into a mean

    @property
    def steps(self) -> NDArray[np.int64]:
        """Those of a restart by the end of each stage."""
        return np.cumsum(self.stages["tries"], dtype=np.int64) * STEPS_PER_TRY * self.population


def plan_schedule(problem: Problem, budget: int) -> Schedule:
    """Stages that take about `budget` steps in all."""
    tuning, hands = tuning_for(problem), [problem.to_place(c) for c in problem.free_colours]
    # The colours grow in step, and all end together.
    turns = sorted(((n + 1) / len(h), c) for c, h in enumerate(hands) for n in range(len(h)))
    colours = [colour for _, colour in turns] + [k.NO_COLOUR] * tuning.fading_stages
    stages = np.zeros(len(colours) + 1, k.layout_for(problem.rules).Stage)
    stages["colour"][:-1], stages["last"][-2] = colours, True

    progress = np.minimum((np.arange(len(colours)) + 1) / max(len(turns), 1), 1)
    fading = np.minimum(np.arange(len(colours), 0, -1) / (tuning.fading_stages + 1), 1)
    _fill_stages(stages[:-1], problem, tuning, progress, fading)
    if is_full(problem):
        _fill_outlook(stages[:-1], tuning, progress[: len(turns)])

    shares = np.array([power(each, tuning.lateness) for each in progress])
    shares[len(turns) :] /= 4
    for back, factor in enumerate(tuning.last_shares[::-1][: len(shares)], start=1):
        shares[-back] *= factor
    tries = shares / math.fsum(shares) * budget / STEPS_PER_TRY
    balanced = math.sqrt(budget / len(colours) / tuning.depth)
    most_tries = _MOST_TRIES[k.layout_name(problem.rules)]
    population = max(round(balanced), math.ceil(tries.max() / most_tries), 2)
    stages["tries"][:-1] = np.ceil(tries / population)
    logs = log2(stages["tries"][:-1].astype(np.int64) * population) + (k.FULL_WEIGHT_BITS << POINT)
    # Copies of a piece are told apart, so a board is counted once for each order of them.
    factors = [hand[: n + 1].count(name) for hand in hands for n, name in enumerate(hand)]
    logs[0] += log2(factors).sum()
    return Schedule(stages, population, logs)


def _between(x: Any, knots: Sequence[float], values: Sequence[float]) -> Any:
    """As np.interp, which on some CPUs multiplies and adds with one rounding instead of two."""
    slopes = np.diff(values) / np.diff(knots)
    early, late = np.minimum(x, knots[1]) - knots[0], np.clip(x, knots[1], knots[2]) - knots[1]
    return values[0] + slopes[0] * early + slopes[1] * late


def _energies(knots: Sequence[float], tuning: Tuning, progress: Any) -> Any:
    return _between(progress, (0, tuning.knee, 1), knots) / _NATS_PER_ENERGY


def _fill_stages(stages: Any, problem: Problem, tuning: Tuning, progress: Any, fading: Any) -> None:
    rules, encoding = problem.rules, Encoding(problem.rules)
    energies = partial(_energies, tuning=tuning, progress=progress)

    # A piece adds its gaps to the rim, and takes away the rest of its outline.
    rim = np.rint(2 * energies(tuning.rim) * fading) / 2
    stages["gap_energy"] = 2 * rim
    # The opening has strays too, but starts with a weight of one.
    stages["stray_energy"][1:] = np.rint(energies(tuning.stray) / fading)[1:]
    largest = _PENTOMINO
    if rules.board.lattice == "square":  # more triangles meet at a corner than a halo can tell
        stages["link_gain"] = np.rint(energies(tuning.link) * fading)
        largest = max(largest, *(rules.sizes[name] for name in rules.hand))
    # Merits that spread more widely would leave a small piece's weight too few bits.
    scale = (_PENTOMINO - 1) / (largest - 1)
    merits = []
    for name in rules.hand:
        piece = list(rules.sizes).index(name)
        shapes = [shape for shape in rules.placements.shapes if shape.piece == piece]
        outline = encoding.touching(shapes[0], rules.board.edge_steps).total()
        turning = tuning.orientations * log2(len(shapes)) * NATS_PER_UNIT
        awkward = scale * tuning.outline * outline - turning
        covering = scale * energies(tuning.size) * rules.sizes[name]
        merits.append(covering + awkward / _NATS_PER_ENERGY + rim * outline)
    lowest = (largest + 3) * stages["link_gain"]  # a link at every corner that a piece can have
    stages["piece_energies"][:, : len(merits)] = np.rint(np.max(merits, axis=0) - merits + lowest).T


def _fill_outlook(stages: Any, tuning: Tuning, progress: Any) -> None:
    """`progress` is that of the stages that add a piece."""
    stages["stray_energy"] = 1  # the outlook is an energy already
    stages["seam_gain"] = stages["gap_energy"]
    judged = stages[1 : len(progress)]  # the opening weighs one, and so does a game
    energies = partial(_energies, tuning=tuning, progress=progress[1:])
    judged["pinhole_energy"] = np.rint(energies(tuning.pinhole))
    judged["leaf_energy"] = np.rint(energies(tuning.leaf))
    judged["anchor_gain"] = np.rint(energies(tuning.anchor))
    for stage, nats in zip(judged[::-1], tuning.snags[::-1], strict=False):
        stage["snag_energy"] = round(nats / _NATS_PER_ENERGY)


def guide_table(problem: Problem, opening: Any) -> NDArray[np.void]:
    """What all stages share. `opening` is the position with only the given pieces down."""
    rules, board, encoding = problem.rules, problem.rules.board, Encoding(problem.rules)
    array = np.zeros(1, k.layout_for(rules).Guide)
    guide = array[0]
    bits, rest = np.divmod(np.arange(k.MAX_ENERGY + 1), k.ENERGY_PER_BIT)
    halves = ROOTS[rest] >> np.minimum(61 - k.FULL_WEIGHT_BITS + bits, 63)
    guide["weights"] = np.maximum((halves + 1) // 2, 1)
    for halo, shape in zip(guide["halos"], rules.placements.shapes, strict=False):
        for name, steps in ("edges", board.edge_steps), ("corners", board.corner_steps):
            counts = encoding.touching(shape, steps)
            for least, layer in enumerate(halo[name]["words"], start=1):
                layer[:] = encoding.window(point for point in counts if counts[point] >= least)

    if is_full(problem):
        _fill_seams(guide["seams"], problem)

    def entries(names: Sequence[str]) -> int:
        return sum(1 << entry for entry, name in enumerate(rules.hand) if name in names)

    for free, colour in enumerate(problem.free_colours):
        opener = problem.openers[colour]
        guide["openers"][free] = entries([opener] if opener else rules.hand)
        guide["movable"][free] = (1 << np.flatnonzero(opening["moves"][free] == k.HELD)).sum()
    guide["singles"] = entries([name for name in rules.hand if rules.sizes[name] == 1])
    guide["finishers"] = entries([problem.rules.monomino] if problem.monomino_last else [])
    return array


def _fill_seams(seams: Any, problem: Problem) -> None:
    """For each move, how many edges it shares with its own images, as along a mirror line."""
    board, table = problem.rules.board, problem.rules.placements
    meets = np.zeros((board.size, board.size), np.uint8)
    for image, square in product(problem.images[1:], board.squares):
        for other in board.beside[square]:
            meets[square, image.squares[other]] += 1
    is_cell = np.arange(table.squares.shape[1]) < table.size[:, None]  # and no repeat of one
    pairs = meets[table.squares[:, :, None], table.squares[:, None]]
    shared = (pairs * is_cell[:, :, None] * is_cell[:, None]).sum(axis=(1, 2))
    seams[table.shape, *np.divmod(table.origin, board.width)] = shared

"""The settings as the integer weights that steer a search. A hundred stands for one square."""

import math
from collections import Counter
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from gpusearch.engines.common import layout as k
from gpusearch.engines.local.front_tables import fill_front
from gpusearch.jobs.job import Job
from gpusearch.rules.constraints.pieces import possible_openers

SQUARE = 100
# Ranks are far enough apart that no noise lifts a piece out of its class.
_RANK_LAST, _RANK_USUAL, _RANK_GIVEN = 1, 20_000, 50_000
_SHUFFLE, _STRICT = 10_000, 4_000


def fill_weights(tables: Any, job: Job, given_stay: bool) -> None:
    knobs = SimpleNamespace(**{**dict.fromkeys(vars(job.settings), 0), **job.settings.chosen()})
    _fill_pieces(tables, job, knobs, given_stay)
    for weights in tables["weights"], tables["first_weights"], tables["lead_weights"]:
        weights["gap"], weights["pinhole"] = SQUARE, knobs.pinhole_penalty
        weights["own_corner"], weights["empty_corner"] = knobs.corner_bonus, knobs.elbow_room
        weights["noise"] = knobs.placement_noise
    _fill_first_weights(tables, job.settings.chosen())
    # A lead stays where it falls, so each of its placements must have a fair chance.
    tables["lead_weights"]["inward"] = min(knobs.inward_pull, SQUARE // 4)
    tables["lead_weights"]["noise"] = 8 * SQUARE
    if knobs.placement_order == "random":
        for name in "weights", "first_weights", "lead_weights":
            tables[name] = 0
            tables[name]["noise"] = _SHUFFLE
    for name in ("tries", "first_moves", "impatience", "repeat_penalty", "frustration", "slack"):
        tables[name] = getattr(knobs, name)
    tables["anchor_gain"], tables["open_gain"] = knobs.anchor_gain, knobs.open_gain
    # These are counted over the whole board, images included.
    tables["vertex_cost"] = knobs.gap_cost // tables["images"]
    tables["stray_cost"] = knobs.stray_cost // tables["images"]
    for name in "roaming", "borrowing", "small_lifts":
        tables[name] = _chances(getattr(knobs, name))
    if not tables["small_count"]:
        tables["small_lifts"] = 0
    if knobs.front_cost and fill_front(tables, job, knobs):
        tables["near_cost"] = knobs.front_cost // tables["images"]
        tables["behind_cost"] = 3 * tables["near_cost"] // 2  # on top of that
        tables["aim_at_front"] = tables["roaming"] + _chances(knobs.front_aim // 3)
        tables["aim_at_near_gaps"] = tables["roaming"] + _chances(knobs.front_aim)
        tables["front_gain"] = SQUARE * tables["sizes"] - tables["spent_cost"] // 2
    tables["thresholds"] = exponential(knobs.temperature)
    _fill_patches(tables, knobs.window or SQUARE, job.problem.rules.board.lattice == "triangle")


def exponential(mean: int) -> Any:
    """Evenly spaced quantiles of the distribution."""
    return np.rint(-mean * np.log((np.arange(k.THRESHOLDS) + 0.5) / k.THRESHOLDS))


def _fill_first_weights(tables: Any, knobs: dict[str, Any]) -> None:
    weights, stages = tables["first_weights"], np.arange(k.FILL_STAGES)
    for term, knob in ("own_corner", "first_corner_bonus"), ("empty_corner", "first_elbow_room"):
        weights[term] = knobs.get(knob, weights[term])
    if penalty := knobs.get("anchor_penalty"):  # it takes the marks that pinholes would need
        weights["contested"], weights["pinhole"] = penalty // 2, 0
    inward = knobs.get("inward_pull", 0)
    last = -knobs.get("outward_pull", -inward)
    weights["inward"] = inward + (last - inward) * stages // stages[-1]
    held = int(np.count_nonzero(tables["opening"]["moves"] == k.HELD))
    tables["fill_pace"] = (k.FILL_STAGES << k.PACE_BITS) // max(held, 1)


def _chances(percentage: int) -> int:
    return round(k.CHANCES * percentage / 100)


def _fill_pieces(tables: Any, job: Job, knobs: SimpleNamespace, given_stay: bool) -> None:
    rules = job.problem.rules
    largest = max(rules.sizes.values())
    orientations = Counter(rules.variant.pieces[s.piece].name for s in rules.placements.shapes)
    openers = [possible_openers(rules, colour) for colour in job.problem.free_colours]
    shuffled = knobs.piece_order == "shuffled"
    strict = knobs.strategy == "backtrack"  # where "largest first" means just that
    tables["order_noise"] = _SHUFFLE if shuffled else knobs.order_noise
    for entry, name in enumerate(rules.hand):
        size = rules.sizes[name]
        # A large piece with few orientations is the hardest to fit in late.
        awkward = math.log2(max(orientations.values()) / orientations[name]) * (size > 3)
        rank = size * (_STRICT if strict else SQUARE) + round(knobs.awkwardness * awkward)
        tables["rank"][:, entry] = _RANK_USUAL + (0 if shuffled else rank)
        opening = _RANK_USUAL + (0 if shuffled else size * _STRICT)
        for free, names in enumerate(openers):
            opens = name in names and entry != tables["last_entry"]
            tables["opener_rank"][free, entry] = opening if opens else _RANK_LAST
        discount = knobs.small_discount * (largest - size) // largest
        cost = size * (SQUARE - discount) + round(knobs.awkward_cost * awkward)
        tables["cost"][entry] = max(cost, 1)
        tables["sizes"][entry] = size
        tables["loan_gain"][entry] = size * SQUARE - knobs.borrow_penalty
        spent = knobs.front_saving * (largest - size) // largest
        tables["spent_cost"][entry] = spent - round(knobs.awkward_cost * awkward * 1.5)
    sizes = tables["sizes"][: len(rules.hand)]
    small = np.flatnonzero(5 * sizes <= 3 * largest)
    tables["small_entries"][: len(small)], tables["small_count"] = small, len(small)
    tables["small"] = sum(1 << int(entry) for entry in small)
    if given_stay:
        banks = len(tables["cost"]) // k.LANES  # the ranks of large sets reach higher
        tables["rank"][tables["opening"]["moves"] < k.BOXED] = _RANK_GIVEN * banks
    if tables["last_entry"] >= 0:
        tables["rank"][:, tables["last_entry"]] = _RANK_LAST


def _fill_patches(tables: Any, window: int, triangles: bool) -> None:
    """Rectangles whose sides average `window` hundredths, each around the square at offset 0."""
    sides = [(window + SQUARE * (2 * step + 1) // 16) // SQUARE for step in range(8)]
    for patch, (height, side) in enumerate(product(sides, repeat=2)):
        width = min(side + side // 2 if triangles else side, k.OWNER_MARGIN + 1)
        top, left = -((patch + patch // 8) % height), -((patch // 8 + patch // 3) % width)
        points = product(range(top, top + height), range(left, left + width))
        offsets = [y * k.OWNER_STRIDE + x for y, x in points]
        tables["patches"][patch, : len(offsets)] = offsets
        tables["patch_size"] = max(tables["patch_size"], len(offsets))

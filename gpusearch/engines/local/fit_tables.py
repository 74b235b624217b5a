"""The tables of options that `fits` looks up."""

from functools import lru_cache
from typing import Any

import numpy as np

from gpusearch.engines.common import layout as k
from gpusearch.rules.ruleset import Ruleset

_PAGE_OPTIONS = 8 * k.PAGE_BYTES


def fill_fits(tables: Any, rules: Ruleset) -> None:
    for name, table in _tables(rules).items():
        tables[name] = table


@lru_cache(maxsize=4)
def _tables(rules: Ruleset) -> dict[str, Any]:
    sizes = k.SIZES[k.layout_name(rules)]
    radius, room = sizes.cells - 1, sizes.pages * _PAGE_OPTIONS
    firsts, masks = np.zeros(sizes.entries, int), np.zeros(sizes.entries, np.uint64)
    entries, lendable = np.zeros(room, int), np.zeros(room, bool)
    moves = np.zeros((sizes.kinds, room), int)
    # By row, the squares that an option needs, as bits from `radius` left of the anchor on.
    needs = np.zeros((2 * radius + 1, sizes.kinds, room), np.int32)
    end = 0
    for entry, name in enumerate(rules.hand):
        by_kind = _options(rules, name, sizes.kinds)
        count = max(map(len, by_kind))
        first = end + -end % 8
        if first % _PAGE_OPTIONS + count > _PAGE_OPTIONS:
            first += -first % _PAGE_OPTIONS
        firsts[entry], masks[entry], end = first, 2**count - 1, first + count
        entries[first:end], lendable[first:end] = entry, rules.sizes[name] >= 3
        for kind, options in enumerate(by_kind):
            for option, (shape, top, left) in enumerate(options, first):
                moves[kind, option] = (shape << k.SHAPE_SHIFT) - (top << k.ROW_SHIFT) - left
                for y, x in rules.placements.shapes[shape].cells:
                    needs[y - top + radius, kind, option] |= 1 << (x - left + radius)

    fitting = []
    for line, skipped, width in sizes.strips:
        closed = ~np.arange(1 << width, dtype=np.int32) & (1 << width) - 1
        fitting.append((needs[line] >> skipped & closed[:, None, None] == 0) & (needs[radius] != 0))
    fits = np.packbits(np.concatenate(fitting), -1, "little")
    return {
        "fits": np.moveaxis(fits.reshape(len(fits), sizes.kinds, sizes.pages, -1), 0, 2),
        "first_option": firsts,
        "option_masks": masks.view(np.int64),
        "option_moves": moves,
        "option_entries": entries,
        "option_count": end,
        "lendable": np.packbits(lendable, bitorder="little"),
    }


def _options(rules: Ruleset, name: str, kinds: int) -> list[list[tuple[int, int, int]]]:
    """For each kind of anchor: the piece's shapes, each with the row and column of a cell."""
    options: list[list[tuple[int, int, int]]] = [[] for _ in range(kinds)]
    for number, (piece, cells, kind) in enumerate(rules.placements.shapes):
        if rules.variant.pieces[piece].name == name:
            for y, x in cells:
                options[(kind + y + x + 1) % kinds].append((number, y, x))
    return options

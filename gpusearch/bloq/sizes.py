"""The games on offer. The last of each range is the full game's."""

SIDES = range(2, 8)
BLOQS = range(6)

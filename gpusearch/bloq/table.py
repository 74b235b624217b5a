"""What has been proved, in a hash table that threads share without locks.

An entry is one word, so it is never torn, and it cannot be mistaken for another position's: it
holds all the clear squares, and given those, the bucket's number determines the rest of the key.
"""

import numpy as np
from numpy.typing import NDArray

from gpusearch.bloq.bitboard import NO_MOVE, Position, count
from gpusearch.jit import inlined, kernel

Table = NDArray[np.int64]

KEY_BITS = 20
BUCKET = 4
ENDLESS = 127  # as a number of plies: no limit

# An entry, from the top: 49 bits of clear squares, 6 of the deciding move, 2 flags, 7 of plies.
_SQUARES_AT, _MOVE_AT = 15, 9
WON = 1 << 8  # the attacker wins within the entry's plies; without it, the attacker does not
WON_AT_LAST = 1 << 7  # the attacker wins, however long it takes


def new_table(doublings: int) -> Table:
    """An empty table of 32 MB, doubled so many times."""
    return np.zeros(BUCKET << KEY_BITS + doublings, np.int64)


@inlined
def key_of(p: Position, attacking: bool) -> int:
    """All of a question but the clear squares, in KEY_BITS bits."""
    roles = 2 * (p.goal == 0) + attacking
    return p.pawn | p.rival << 6 | p.hand << 12 | p.rival_hand << 15 | roles << 18


@inlined
def _packed(clear: int) -> int:
    """The board without its unused file."""
    clear = clear & 0x007F007F007F007F | (clear & 0x7F007F007F007F00) >> 1
    clear = clear & 0x00003FFF00003FFF | (clear & 0x3FFF00003FFF0000) >> 2
    return clear & 0x000000000FFFFFFF | (clear & 0x0FFFFFFF00000000) >> 4


@inlined
def _bucket(table: Table, squares: int, key: int) -> int:
    mixed = (squares ^ squares >> 23) * 0x2545F4914F6CDD1D
    return ((mixed >> 32) + key) * BUCKET & len(table) - 1


@inlined
def _holds(entry: int, squares: int) -> bool:
    return (entry ^ squares << _SQUARES_AT) >> _SQUARES_AT == 0


@inlined
def look_up(table: Table, clear: int, key: int) -> int:
    """The entry for a question, or 0."""
    squares = _packed(clear)
    first = _bucket(table, squares, key)
    for slot in range(first, first + BUCKET):
        entry: int = table[slot]
        if _holds(entry, squares):
            return entry
    return 0


@inlined
def record(table: Table, clear: int, key: int, verdict: int, move: int) -> None:
    """Keep a verdict (flags and plies) in place of the one that is cheapest to prove again."""
    squares = _packed(clear)
    first = _bucket(table, squares, key)
    victim, least = first, 1 << 30
    for slot in range(first, first + BUCKET):
        entry = table[slot]
        if _holds(entry, squares):
            victim = slot
            verdict |= entry & WON_AT_LAST
            break
        worth = 4 * count(entry >> _SQUARES_AT & (1 << 49) - 1) + min(plies_of(entry), 24)
        if worth < least:
            victim, least = slot, worth
    table[victim] = squares << _SQUARES_AT | move << _MOVE_AT | verdict


@inlined
def is_won(entry: int, plies: int) -> bool:
    """Whether an entry proves that the attacker wins within so many plies."""
    if plies == ENDLESS:
        return entry & WON_AT_LAST != 0
    return entry & WON != 0 and plies_of(entry) <= plies


@inlined
def is_safe(entry: int, plies: int) -> bool:
    return entry & WON == 0 and plies_of(entry) >= plies


@inlined
def plies_of(entry: int) -> int:
    return entry & ENDLESS


@inlined
def move_of(entry: int) -> int:
    return entry >> _MOVE_AT & 63


@kernel
def known_move(table: Table, p: Position, attacking: bool, plies: int) -> int:
    """A move with which the mover is known to succeed, or NO_MOVE."""
    entry = look_up(table, p.clear, key_of(p, attacking))
    succeeds = is_won(entry, plies) if attacking else is_safe(entry, plies)
    return move_of(entry) if succeeds else NO_MOVE

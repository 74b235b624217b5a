"""The records and constants that the CPU and CUDA kernels share, declared once.

numba reads the dtypes as they are, and `cuda_header` writes them out as C++ structs. A board is a
word for each row, with column x at bit x + MARGIN and zeros all round. A move is a shape, row and
column packed into one word. A piece is `entries * colour + entry`, where only free colours are
counted and an entry is a place in the hand. A slot, a warp or a CPU thread, runs one search.

The records come in three layouts, so that large sets of pieces cost the published games nothing.
numba tells a layout from the types of a kernel's arguments, and CUDA from its header's constants.
"""

from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from gpusearch.engines.common import launch, structs
from gpusearch.engines.common.structs import layout_header
from gpusearch.engines.common.structs import record as _record
from gpusearch.jobs import batch, leads, measures
from gpusearch.rules import limits
from gpusearch.rules.lattices.square import MAX_SIDE
from gpusearch.rules.ruleset import Ruleset

WARPS_PER_BLOCK, LANES = structs.WARPS_PER_BLOCK, structs.LANES
COLOURS = 4
IMAGES = 4
MARGIN = 2
MAX_LEAD, NO_PIECE = leads.MAX_LEAD, leads.NO_PIECE

ROW_SHIFT = 6
SHAPE_SHIFT = 11
SCORE_SHIFT = 15  # a candidate is a score above a move, whose shape counts from its piece's first
SPOTS = MAX_SIDE << ROW_SHIFT
ANY_KEY = 2**31 - 1  # above every key
HELD = 2**31 - 1  # in place of a move: the piece is in hand
BOXED = 2**31 - 2  # or it is not in the game

# The kinds of stray, a bit each: an empty square outside a central hole, or one to be covered.
OFF_CENTRE, UNCOVERED = 1, 2

OWNER_STRIDE = 48
OWNER_MARGIN = 4
PATCHES = 64
THRESHOLDS = 1024
CHANCES = 32  # how often a step does something is counted out of these

STRIP_WIDTH = 9  # the most squares that one lookup of `local/fits.py` takes in
PAGE_BYTES = 64
FRONT_LEVELS = 256
FILL_STAGES = 8
PACE_BITS = 16  # of the fraction of a stage that each piece of the first fill takes

SPENT, SOLVED, DRY, DROPPED = launch.SPENT, launch.SOLVED, launch.DRY, launch.DROPPED
RUNNING, UNTRACED, SLOT_BITS = launch.RUNNING, launch.UNTRACED, launch.SLOT_BITS
MAX_DOUBLINGS = 10
LOOSE_COST = 5000  # so high that a colour almost never falls apart

# Measuring. A set of measures is a word with these bits.
measure_number = [name for name, each in measures.MEASURES.items() if each.on_device].index
MEASURE_OPENERS = measure_number("openers")
MEASURE_DIFFERENT_OPENERS = measure_number("different_openers")
MEASURE_HOLES = measure_number("holes")
MEASURE_LARGEST_HOLE = measure_number("largest_hole")
MEASURE_CENTRAL_SHARE = measure_number("central_share")
MEASURE_INNER_EMPTY = measure_number("inner_empty")
MEASURE_QUARTER_TURN_MATCH = measure_number("quarter_turn_match")
MEASURE_SQUARES = measure_number("squares")
MEASURE_PIECES = measure_number("pieces")
MEASURE_LEAD = measure_number("lead")
MEASURE_HOME = measure_number("home")
MEASURE_MATCH = measure_number("match")
MAX_MEASURES = 16
STRENGTH_BITS = 8  # of the fraction with which measures steer
FINE_SHARE = measures.FINE_SHARE
OPTION_LISTS = 32
RANK_STEP = 1000  # between the pieces of a game that ends early, where their order is given
GAME_MERIT, NO_VALUE = batch.GAME_MERIT, batch.NO_VALUE
PASS = -1  # in place of a code: all ones

# Counting. A placement with an energy weighs 2 ** (FULL_WEIGHT_BITS - energy / ENERGY_PER_BIT).
ENERGY_PER_BIT = 16
MAX_ENERGY = 1023
FULL_WEIGHT_BITS = 38
NEEDS = 3  # groups that a new piece must join; any further ones are checked afterwards
MOVES_PER_TRY = 4
NO_COLOUR = -1
OUTLOOK = 4  # on a full board, in place of the kinds of stray; see `population.outlook`

CONSTANTS = {name: value for name, value in globals().items() if name.isupper()}
_VECTOR_BYTES = 16
# Records that a GPU loads many fields of at once, and so must know to be aligned.
_ALIGNMENTS = {"Shape": _VECTOR_BYTES, "Weights": _VECTOR_BYTES}
_ALIGNMENTS |= dict.fromkeys(("Slope", "ImageRow", "Option"), 8)


class Sizes(NamedTuple):
    """What a layout has room for."""

    row: str  # the word of a board's row
    cells: int  # of a piece
    hand: int  # pieces of a colour
    shapes: int
    codes: int  # see `Encoding.codes`
    window_rows: int  # a piece and all that touches it fit into so many rows
    window_columns: int
    kinds: int = 1  # of square: triangles point up or down

    @property
    def entries(self) -> int:
        """The hand in whole banks of lanes. The last entry holds no piece."""
        return (self.hand // LANES + 1) * LANES

    @property
    def window_words(self) -> int:
        return self.window_rows * self.window_columns // 32

    @property
    def strips(self) -> list[tuple[int, int, int]]:
        """What pieces on one anchor can reach: each strip's row, squares skipped, and width."""
        radius, side = self.cells - 1, 2 * self.cells - 1
        return [
            (line, cut + part, min(max(side - 2 * cut - part, 0), STRIP_WIDTH))
            for part in range(0, side, STRIP_WIDTH)
            for line, cut in enumerate(map(abs, range(-radius, radius + 1)))
        ]

    @property
    def pages(self) -> int:
        """Of options. A piece has a byte of them for each cell at most, all on one page."""
        return -(-self.hand // (PAGE_BYTES // self.cells))

    @property
    def code(self) -> np.dtype[np.unsignedinteger]:
        return np.min_scalar_type(self.codes - 1)


_MOST_PIECES = limits.LIMITS["blokus"].pieces
SIZES = {
    "square": Sizes("u4", 5, 24, 160, 2**16, 8, 8),
    "triangle": Sizes("u8", 6, 24, 160, 2**16, 8, 16, kinds=2),
    "large": Sizes("u4", limits.MAX_CELLS, _MOST_PIECES, 8 * _MOST_PIECES, 2**18, 10, 16),
}


def layout_name(rules: Ruleset) -> str:
    """The smallest layout that holds the variant's whole set, whose shapes keep their numbers."""
    if rules.board.lattice == "triangle":
        return "triangle"
    small, shapes = SIZES["square"], len(rules.placements.shapes)
    fits = (
        max(rules.sizes.values()) <= small.cells
        and len(rules.variant.hand) <= small.hand
        and shapes <= small.shapes
        and shapes * rules.board.size < small.codes
    )
    return "square" if fits else "large"


def layout_for(rules: Ruleset) -> SimpleNamespace:
    return layout(layout_name(rules))


def _padded(record: np.dtype[np.void]) -> np.dtype[np.void]:
    """To whole vectors, as C++ pads a struct that holds an aligned one."""
    fields = {name: record[name] for name in record.names or ()}
    return _record(**fields, unused=("u1", -record.itemsize % _VECTOR_BYTES or _VECTOR_BYTES))


@cache
def layout(name: str) -> SimpleNamespace:
    """The dtypes by name, in the order in which C++ must see them."""
    records, sizes = SimpleNamespace(), SIZES[name]
    row, cells, entries, shapes = sizes.row, sizes.cells, sizes.entries, sizes.shapes
    window_words = sizes.window_words
    entry_set = "u4" if entries == LANES else "i8"  # numba would mix a u8 into a float
    board, boards = (row, LANES), (row, (COLOURS, LANES))
    by_piece = ("i4", (COLOURS, entries))
    patterns, options = sum(1 << width for *_, width in sizes.strips), sizes.pages * PAGE_BYTES * 8

    records.Window = _record(words=("u4", window_words))  # squares, as `window` cuts them out
    records.Shape = _record(
        edges=("u4", window_words),  # the squares beside it, as `window` cuts them out
        corners=("u4", window_words),
        image_offset=("i4", IMAGES),  # the image of a move, less what `Slope` gives for its spot
        down=("u1", cells),  # a small piece repeats its cells
        across=("u1", cells),  # MARGIN included
        middle="u2",  # its middle cell's spot, from its origin
        unused=("u1", -(8 * window_words + 2 * cells + 2) % _VECTOR_BYTES),
    )
    # How far a move's image shifts, in spots, for a step of its own. Triangles count in halves.
    records.Slope = _record(down="i4", across="i4")
    # One row of one image of a shape, and its spot less what `Slope` gives.
    records.ImageRow = _record(squares="u4", offset="i4")
    # What a placement scores for each square of each sort; `noise` is the range of a random term.
    terms = "gap", "own_corner", "empty_corner", "pinhole", "inward", "noise", "contested"
    records.Weights = _record(**dict.fromkeys(terms, "i4"), has_affinities="i4")
    records.Position = _record(
        empty=board,
        own=boards,
        strays=board,  # empty squares that the problem does not allow
        moves=by_piece,
    )
    records.Source = _record(colour="u1", symmetry="u1")  # a colour as the image of a free one
    # A shape, with the cell of it that goes on an anchor.
    shape = np.min_scalar_type(shapes)
    fields = dict.fromkeys(("entry", "size", "down", "across"), "u1")
    records.Option = _record(shape=shape, **fields, unused=("u1", 4 - shape.itemsize))
    records.Tables = _record(
        shapes=(records.Shape, shapes),
        lead_weights=records.Weights,
        first_weights=(records.Weights, FILL_STAGES),  # as the first fill goes on
        weights=records.Weights,
        slopes=(records.Slope, IMAGES),
        image_rows=(records.ImageRow, (shapes, IMAGES, LANES // IMAGES)),
        options=(records.Option, (OPTION_LISTS, sizes.hand * 8 * cells)),  # 8 orientations
        origins=(row, (shapes, LANES)),  # where a shape may go without meeting its own image
        cells=(records.Window, shapes),  # a shape's own squares
        bodies=(row, (shapes + 2) * LANES),  # a shape's rows, after MAX_SIDE empty ones
        territory=boards,
        starts=boards,
        usable=board,
        kept_empty=board,
        inland=board,
        centre=board,
        must_cover=board,
        rank=by_piece,  # higher goes down sooner
        opener_rank=by_piece,  # the same for a first move; low if the piece cannot make it
        cost=("i4", entries),  # of a piece left in hand
        piece_numbers=("i4", entries),  # by entry, among the variant's pieces
        first_shape=("i4", entries),
        end_shape=("i4", entries),
        opening=records.Position,
        inwardness=("u1", SPOTS),
        row_numbers=("i4", (shapes, MAX_SIDE)),  # a placement's code, less its column's part
        turns=("u1", (IMAGES, COLOURS, sizes.hand)),  # where a colour's nth move stands in a game
        patches=("i2", (PATCHES, LANES)),  # sets of squares to clear, as offsets among owners
        thresholds=("i4", THRESHOLDS),  # how much worse a step may be
        seed="u8",
        budget="i8",
        leads="u8",
        attempts_per_doubling="u8",
        first_traced="u8",
        traced="u8",
        trace_steps="i8",
        **dict.fromkeys(("height", "width", "colours", "images", "game_moves"), "i4"),
        **dict.fromkeys(("shared_starts", "last_entry", "stray_kinds"), "i4"),
        **dict.fromkeys(("tries", "first_moves", "order_noise", "patch_size"), "i4"),
        **dict.fromkeys(("impatience", "repeat_penalty", "frustration", "slack"), "i4"),
        **dict.fromkeys(("vertex_cost", "roaming", "anchor_gain", "open_gain", "stray_cost"), "i4"),
        sizes=("i4", entries),
        small=entry_set,
        small_entries=("u1", entries),  # the same, listed
        **dict.fromkeys(("small_count", "small_lifts", "borrowing", "fill_pace"), "i4"),
        loan_gain=("i4", entries),  # what borrowing a piece gains, besides its change of score
        first_option=("i4", entries),
        option_masks=("i8", entries),  # a bit for each option of the entry
        fits=("u1", (sizes.kinds, sizes.pages, patterns, PAGE_BYTES)),
        lendable=("u1", options // 8),  # a bit for each option that may be borrowed
        option_moves=("i4", (sizes.kinds, options)),  # less the anchor's spot
        option_entries=("u1", options),
        option_count="i4",
        # For the front.
        fronts=(row, (FRONT_LEVELS, LANES)),  # the squares behind it, at each level
        levels=("u1", SPOTS),  # the last at which a square is not behind it
        # The empty squares, and those of small pieces, that it may leave behind at each level.
        **dict.fromkeys(("most_gaps", "most_small"), ("i2", FRONT_LEVELS)),
        spent_cost=("i4", entries),  # of a piece that lies near it
        front_gain=("i4", entries),  # of borrowing a piece to lie there
        **dict.fromkeys(("last_level", "front_width", "behind_cost", "near_cost"), "i4"),
        reserved=board,  # these do not count as empty until it reaches the release level
        release_level="i4",
        **dict.fromkeys(("aim_at_front", "aim_at_near_gaps"), "i4"),  # each with the chances before
        origin=by_piece,  # moves that a chain begins with, and may take back
        # For measures.
        wishes=(row, (COLOURS + 1, LANES)),  # by any colour, and then for empty
        homes=boards,
        inner=board,
        sources=(records.Source, COLOURS),
        next_colour=("u1", 2 * COLOURS),  # after a quarter turn; empty stays empty
        sides=("i4", COLOURS),  # what a free colour's square adds to `lead`, with its images
        opener_digits=("i4", COLOURS),
        measure_costs=("i4", MAX_MEASURES),  # the energy of each unit of a steering measure
        # By a placement's code, a score for what it does for the goal.
        affinities=("i2", (COLOURS, sizes.codes)),
        sought_empty=board,  # the goal wants these empty, so they are no gaps
        passing_offsets=("i4", MAX_MEASURES),  # the bit of a recorded measure's amount 0
        passing=("u4", ((sizes.hand + 1) ** COLOURS + 4 * FINE_SHARE) // 32),
        **dict.fromkeys(("recorded", "steering", "direction", "bound_merit"), "i4"),
        # For games that have ended.
        option_counts=("i4", OPTION_LISTS),
        image_spots=("i2", (IMAGES, SPOTS)),
        jitter=("i4", THRESHOLDS),  # random terms of a score
        square_costs=("i4", COLOURS),
        # By colour, other colour and symmetry: whether that image moves first in each round.
        moves_sooner=("u1", (COLOURS, COLOURS, IMAGES)),
        singles=entry_set,  # the entries of one square
        extra_moves="i4",
        patience="i4",
        **dict.fromkeys(("finished", "hand_size", "live_cost", "loose_cost", "block_gain"), "i4"),
    )
    records.Tables = _padded(records.Tables)
    # The hot part of a search, which a warp keeps in shared memory.
    records.Work = _record(
        keys=by_piece,
        found=board,
        open=board,
        anchors=board,
        marks=board,  # squares that count in a score, such as dead ends
        position=records.Position,
    )
    records.Level = _record(salt="u4", key="i4", runner_up="i4", tries="u2", piece="u1")
    # The scalars that change with every step.
    records.Progress = _record(
        stream="u8",
        steps="i8",
        budget="i8",
        **dict.fromkeys(("active", "trace", "pieces", "deepest", "record"), "i4"),
        **dict.fromkeys(("depth", "last_depth", "missing", "flaw_cost", "energy"), "i4"),
        loose_bytes="u4",  # for each colour, its groups that do not hang on the start square
        objective="i4",
    )
    # Checkpoints hold these bytes, so a change here must raise the revisions.
    records.State = _record(
        work=records.Work,
        accepted=records.Position,
        penalty=by_piece,  # what a piece has come to cost by staying in hand
        record_moves=by_piece,
        owners=("u1", (MAX_SIDE + 2 * OWNER_MARGIN) * OWNER_STRIDE),
        levels=(records.Level, COLOURS * sizes.hand),
        progress=records.Progress,
        number="u8",
        lead="i4",
    )
    # An optimiser's slot begins as any other. `latest` is the value of the chain's last game.
    records.Best = _record(
        moves=by_piece, ranks=by_piece, latest_step="i8", latest="i4", merit="i4"
    )
    state = {field: records.State[field] for field in records.State.names}
    records.OptimiserState = _record(
        **state,
        best=records.Best,
        # The rest serves games that have ended.
        ranks=by_piece,
        trial_ranks=by_piece,
        boards=boards,  # scratch
    )
    records.Control, records.Result = launch.CONTROL, launch.RESULT

    # Counting. A halo holds the squares that touch at least one cell of a shape, at least two, and
    # so on. It takes seven cells to touch all edges of a square, and nine for three corners alone.
    records.Halo = _record(edges=(records.Window, 3 + (cells >= 7)), corners=(records.Window, 2))
    records.Guide = _record(
        weights=("u8", MAX_ENERGY + 1),
        halos=(records.Halo, shapes),
        # By shape, row and column: the edges that a move shares with its own images.
        seams=("u1", (shapes if name == "square" else 1, MAX_SIDE, LANES)),
        **dict.fromkeys(("movable", "openers"), (entry_set, COLOURS)),
        singles=entry_set,  # the entries of one square
        finishers=entry_set,  # of which one must be able to come last
    )
    records.Stage = _record(
        piece_energies=("i2", entries),
        **dict.fromkeys(("gap_energy", "link_gain", "stray_energy"), "i4"),
        **dict.fromkeys(("colour", "tries", "last"), "i4"),
        # For a full board.
        **dict.fromkeys(("snag_energy", "pinhole_energy", "leaf_energy"), "i4"),
        **dict.fromkeys(("anchor_gain", "seam_gain"), "i4"),
    )
    records.Scratch = _record(
        position=records.Position,
        open=board,
        found=board,
        needs=(row, (NEEDS, LANES)),
        links=(entry_set, (COLOURS, entries)),  # for each piece, those that it meets at a corner
        **dict.fromkeys(("down", "roots"), (entry_set, COLOURS)),  # on the board, and that open
    )
    records.Chain = _record(
        moves=by_piece,
        number="u8",
        weight="u8",
        **dict.fromkeys(("index", "stage", "energy"), "i4"),
        random="u4",
    )
    return records


def cuda_header(name: str) -> str:
    """The source of `layout.cuh`."""
    sizes, switches = SIZES[name], {"TRIANGLES": name == "triangle", "LARGE": name == "large"}
    own = {"MAX_HAND": sizes.hand, "ENTRIES": sizes.entries, "WINDOW_ROWS": sizes.window_rows}
    defined = "".join(f"#define {switch} {int(on)}\n" for switch, on in switches.items())
    return defined + layout_header(CONSTANTS | own, vars(layout(name)), _ALIGNMENTS)

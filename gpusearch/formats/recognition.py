"""Which game a text board shows: its variant, how many colours play, and where each one sits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from gpusearch.errors import InputError
from gpusearch.formats.grids import Grid
from gpusearch.rules.board import Board, Square, parse_board
from gpusearch.rules.cubes.structure import Structure, find_structure
from gpusearch.rules.legality import faults
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import COLOUR_LETTERS, COLOUR_NAMES, Ruleset, corners, ruleset
from gpusearch.rules.variants import BLOKUS_3D, VARIANTS, Variant, find_variant

Patches = list[list[tuple[Square, ...]]]  # for each colour


@dataclass(frozen=True)
class Hints:
    """What the user has said of the rules. The file tells the rest."""

    variant: str | None = None
    board: str | None = None
    colours: int | None = None
    max_size: int | None = None
    without: str | Iterable[str] | None = None
    structure: str | Structure | None = None
    unfinished: bool = False  # pieces are to be added, so a colour that is absent still plays

    def expected_board(self) -> Board | None:
        if self.board:
            return parse_board(self.board)
        variant = find_variant(self.variant) if self.variant else None
        return variant.board if variant and variant.starts else None

    def rules(self, variant: Variant, board: Board, colours: int) -> Ruleset:
        structure = board if isinstance(board, Structure) else None
        size = None if structure or board == variant.board else str(board)
        without = self.without if isinstance(self.without, str) else ",".join(self.without or ())
        return _ruleset(variant.name, size, colours, self.max_size, without, structure)

    def check(self, rules: Ruleset) -> None:
        """Raises InputError if a file's own rules are not those that the user named."""
        pieces_named = self.max_size is not None or self.without is not None
        agrees = {
            "--variant": self.variant is None or find_variant(self.variant) == rules.variant,
            "--board": self.board is None or parse_board(self.board) == rules.board,
            "--structure": self.structure is None
            or find_structure(self.structure, rules.colours) == rules.board,
            "--colours": self.colours in (None, rules.colours),
            "--max-size or --without": not pieces_named
            or self.rules(rules.variant, rules.board, rules.colours).hand == rules.hand,
        }
        for option in (option for option, agreed in agrees.items() if not agreed):
            raise InputError(f"The file's game ({rules}) contradicts {option}. Leave it out.")


_ruleset = lru_cache(64)(ruleset)


def recognise(grid: Grid, hints: Hints) -> Position:
    """The position on a grid, under those rules that it breaks least."""
    if hints.structure or (hints.variant and find_variant(hints.variant) == BLOKUS_3D):
        raise InputError(
            f"Line {grid.line} begins a flat board. A game of the 3d variant begins with a line "
            "like 'Blokus 3D, 4 colours'."
        )
    expected = hints.expected_board()
    if expected and expected != grid.board:
        raise InputError(
            f"Line {grid.line} begins a {grid.board} board, but the options name a {expected} one."
        )
    marked = list(zip(grid.board.squares, grid.marks, strict=True))
    patches = [
        grid.board.regions(square for square, mark in marked if mark == letter)
        for letter in COLOUR_LETTERS
    ]
    readings, errors = [], []
    for variant in _variants(grid, hints):
        try:
            readings.append(_position(grid, variant, patches, hints))
        except InputError as error:
            errors.append(error)
    if not readings:
        raise errors[-1]
    if len(readings) == 1:
        return readings[0]
    return min(readings, key=lambda position: sum(1 for _ in faults(position)))


def _variants(grid: Grid, hints: Hints) -> list[Variant]:
    """Those that can be played on this board, the likeliest first."""
    named = [find_variant(hints.variant)] if hints.variant else VARIANTS.values()
    own = [variant for variant in named if variant.board == grid.board and variant.starts]
    elastic = [v for v in named if not v.starts and type(v.board) is type(grid.board)]
    if not own + elastic:
        raise InputError(
            f"Line {grid.line} begins a {grid.board} board, which {hints.variant} is not played on."
        )
    return elastic + own if hints.board else own + elastic


def _position(grid: Grid, variant: Variant, patches: Patches, hints: Hints) -> Position:
    present = [colour for colour, own in enumerate(patches) if own]
    colours = hints.colours or _colours(hints.rules(variant, grid.board, 1), patches, hints)
    if len(present) > colours:
        raise InputError(
            f"Line {grid.line} begins a board with {', '.join(COLOUR_NAMES[c] for c in present)} "
            f"on it, but this {variant.name} game has {colours} colour{'s' * (colours > 1)}."
        )
    if present and present[-1] >= colours:  # as when red and green play Duo
        patches = sorted(patches, key=lambda own: not own)
    rules = _seated(hints.rules(variant, grid.board, colours), patches)
    moves = tuple(Move(colour, patch) for colour, own in enumerate(patches) for patch in own)
    return Position(rules, moves, setup=len(moves))


def _colours(alone: Ruleset, patches: Patches, hints: Hints) -> int:
    """All of the variant's colours play, unless the board shows that fewer do."""
    most, board = alone.variant.colours, alone.board
    present = [own for own in patches if own]
    if present and not hints.unfinished and all(len(own) == len(alone.hand) for own in present):
        return min(len(present), most)
    if alone.variant.starts:
        return most
    seats = [{n for n, c in enumerate(corners(board)) if _covers(own, c)} for own in patches]
    facing = any((seat + 2) % 4 in seats[1] for seat in seats[0])
    if facing and len(present) == 2 and not (0 in seats[0] and 1 in seats[1]):
        return 2
    room = len(board.squares) // sum(alone.sizes[name] for name in alone.hand)
    return min(max(room, len(present)), most) or most


def _seated(rules: Ruleset, patches: Patches) -> Ruleset:
    if rules.variant.shared_starts:
        return rules
    usual = tuple(start for (start,) in rules.starts)

    def taken(seats: tuple[Square, ...]) -> int:
        return sum(map(_covers, patches, seats))

    if taken(usual) == sum(map(bool, patches)):
        return rules
    return rules.seated(max(_seatings(rules, usual), key=taken))


def _seatings(rules: Ruleset, usual: tuple[Square, ...]) -> Iterator[tuple[Square, ...]]:
    """The usual one first, then the same seen from another side, then the rest."""
    seats = tuple(map(rules.board.square, rules.variant.starts)) or corners(rules.board)
    for turn in range(len(seats)):
        yield tuple(seats[(seats.index(seat) + turn) % len(seats)] for seat in usual)
    yield from permutations(seats, len(usual))


def _covers(patches: list[tuple[Square, ...]], square: Square) -> bool:
    return any(square in patch for patch in patches)

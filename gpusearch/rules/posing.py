"""From options to a problem, or to the reason why it cannot be solved."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from gpusearch.errors import InputError
from gpusearch.rules.cubes.posing import pose_3d
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.legality import CURABLE_RULES, faults
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.placements import orientations
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem, family_images, rings
from gpusearch.rules.reach import fitting_placements
from gpusearch.rules.ruleset import COLOUR_NAMES, Ruleset
from gpusearch.rules.symmetry import FAMILIES

Names = str | Iterable[str]
_DIAGONAL_NAMES = ("diagonal", "diag", "cd", "d1", "d2d", "d4")


def pose(
    rules: Ruleset,
    family: str | None = None,
    opener: Names | None = None,
    hole: str | Iterable[Square] | None = None,
    monomino_last: bool = False,
    start: Position | None = None,
    pieces: str | Mapping[str | int, Names] | None = None,
    kept_empty: frozenset[Square] = frozenset(),
) -> Problem:
    """The problem that these options name. Raises InputError if it plainly has no solution.

    `hole` is "disc", "central" or squares. `pieces` makes a puzzle: only they are added to `start`.
    With no `family`, it is C1 after a start position, and otherwise the first that is allowed.
    `kept_empty` are squares that stay empty besides the hole's.
    """
    if rules.is_3d:
        asked = {"opener": opener, "hole": hole, "start": start, "pieces": pieces}
        return pose_3d(rules, family, monomino_last=monomino_last, **asked)
    plain = Problem(rules, "C1", (rules.hand,) * rules.colours, _openers(rules, opener))
    plain = replace(plain, blocked=kept_empty, monomino_last=monomino_last)
    if start is not None:
        plain = replace(plain, presets=tuple(sorted(start.moves)))
        _check_presets(plain)
    if pieces is not None:
        plain = replace(plain, hands=_puzzle_hands(plain, pieces))
    plain = _with_hole(plain, hole)
    _check(plain)
    if family is not None:
        return _in_family(plain, _family_name(rules, family))
    for name in FAMILIES if start is None else ():
        try:
            return _in_family(plain, name)
        except InputError:
            continue
    return plain


def possible_openers(rules: Ruleset, colour: int = 0) -> list[str]:
    """The pieces that can cover a colour's start square."""
    table = rules.placements
    covering = set(table.piece[np.isin(table.squares, rules.starts[colour]).any(axis=1)].tolist())
    return [name for n, name in enumerate(rules.sizes) if n in covering and name in rules.hand]


def without_diagonal_symmetry(rules: Ruleset) -> list[str]:
    """The pieces that no orientation makes their own reflection in a diagonal."""
    return [
        piece.name
        for piece in rules.variant.pieces
        if piece.name in rules.hand
        and not any(
            set(cells) == {(x, y) for y, x in cells}
            for cells, _ in orientations(rules.board, piece)
        )
    ]


def _family_name(rules: Ruleset, name: str) -> str:
    plain = name.strip().lower()
    for family in FAMILIES:
        if family.lower() == plain:
            return family
    choose = f"Choose from {', '.join(FAMILIES)}."
    if plain in _DIAGONAL_NAMES and rules.colours == 4 and rules.board.lattice == "square":
        lacking = len(without_diagonal_symmetry(rules))
        if lacking:
            raise InputError(
                "A diagonal mirror maps the colours in its corners onto themselves, piece by "
                "piece, "
                f"and {lacking} of the {len(rules.hand)} pieces have no diagonal symmetry. {choose}"
            )
    raise InputError(f"There is no family {name[:40]!r}. {choose}")


def _openers(rules: Ruleset, opener: Names | None) -> tuple[str | None, ...]:
    if opener is None:
        return (None,) * rules.colours
    names = rules.piece_names(opener)
    if len(names) not in (1, rules.colours):
        raise InputError(
            f"Give one opener, or one for each of the {rules.colours} colours, not {len(names)}."
        )
    return names * (rules.colours // len(names))


def _puzzle_hands(
    problem: Problem, pieces: str | Mapping[str | int, Names]
) -> tuple[tuple[str, ...], ...]:
    """Each colour's given pieces and those to add: "L5,P" for all colours, or "B:L5,P Y:X"."""
    rules = problem.rules
    wanted = _pieces_by_colour(rules, pieces) if isinstance(pieces, str) else pieces
    hands = [Counter(rules.hand) - Counter(problem.to_place(c)) for c in range(rules.colours)]
    for who, names in wanted.items():
        colour = rules.colour(who)
        hands[colour].update(rules.piece_names(names))
        for name in hands[colour] - Counter(rules.hand):
            raise InputError(
                f"{COLOUR_NAMES[colour].title()} has no {name} left to add. Name pieces colour by "
                "colour, as in B:L5,P Y:X."
            )
    if sum(hand.total() for hand in hands) == len(problem.presets):
        raise InputError("The puzzle names no piece to add. List some, as in L5,P or B:L5,P Y:X.")
    return tuple(tuple(sorted(hand.elements(), key=rules.hand.index)) for hand in hands)


def _pieces_by_colour(rules: Ruleset, text: str) -> dict[str | int, Names]:
    wanted: dict[str | int, list[str]] = {name: [] for name in COLOUR_NAMES[: rules.colours]}
    takers = list(wanted)
    for word in text.replace(";", " ").replace(",", " ").replace(":", ": ").split():
        if word.endswith(":"):
            takers = [COLOUR_NAMES[rules.colour(word[:-1])]]
        else:
            for taker in takers:
                wanted[taker].append(word)
    return dict(wanted)


def _with_hole(problem: Problem, hole: str | Iterable[Square] | None) -> Problem:
    if hole is None:
        return problem
    if not isinstance(hole, str):
        blocked = problem.blocked.union(hole)
        if not blocked <= set(problem.rules.board.squares):
            raise InputError(
                f"The hole has squares that are not on the {problem.rules.board} board."
            )
        return replace(problem, blocked=blocked)
    if hole.lower() == "central":
        return replace(problem, central_hole=True)
    if hole.lower() != "disc":
        raise InputError(f"There is no hole {hole[:40]!r}. Choose disc, central or a marked board.")
    blocked = problem.blocked
    for ring in rings(problem.rules):
        if len(blocked.union(ring) - problem.blocked) > problem.spare:
            break
        blocked = blocked.union(ring)
    return replace(problem, blocked=blocked)


def _in_family(plain: Problem, family: str) -> Problem:
    try:
        images = family_images(plain.rules, family)
        for image in images:
            if {image.squares[square] for square in plain.blocked} != plain.blocked:
                raise InputError(f"The hole does not have the symmetry of {family}.")
            if tuple(plain.openers[colour] for colour in image.colours) != plain.openers:
                raise InputError(f"The openers differ between colours that {family} makes alike.")
            if tuple(plain.hands[colour] for colour in image.colours) != plain.hands:
                raise InputError(f"The pieces differ between colours that {family} makes alike.")
        presets = {image.of(move) for move in plain.presets for image in images}
        problem = replace(plain, family=family, presets=tuple(sorted(presets)))
        _check_presets(problem, f"The start position does not have the symmetry of {family}")
        _check(problem)
    except InputError as error:
        raise InputError(f"{error} Choose another --family; C1 imposes no symmetry.") from None
    return problem


def _check_presets(problem: Problem, complaint: str = "The start position is illegal") -> None:
    for fault in faults(Position(problem.rules, problem.presets, len(problem.presets))):
        if fault.rule not in CURABLE_RULES:
            raise InputError(f"{complaint}: {fault.message}.")


def _check(problem: Problem) -> None:
    rules = problem.rules
    if problem.spare < 0:
        raise InputError(
            f"Too few squares: the pieces cover {problem.needed}, and the {rules.board} board has "
            f"{len(problem.usable)} that they can use."
        )
    for move in problem.presets:
        if clash := problem.blocked.intersection(move.squares):
            raise InputError(f"The start position covers the hole at {rules.board.names(clash)}.")
    for colour in problem.free_colours:
        if problem.hands[colour]:
            _check_opening(problem, colour)
            _check_room(problem, colour)
    if not problem.is_puzzle:
        _check_walls(problem)
    if problem.central_hole:
        _check_central_hole(problem)


def _check_opening(problem: Problem, colour: int) -> None:
    rules, who, opener = problem.rules, COLOUR_NAMES[colour].title(), problem.openers[colour]
    where = " or ".join(map(rules.board.name, rules.starts[colour]))
    others = {s for move in problem.presets if move.colour != colour for s in move.squares}
    starts = (set(rules.starts[colour]) & problem.usable) - others
    if not starts:
        raise InputError(f"{who}'s start square, {where}, is blocked.")
    own = [move.squares for move in problem.presets if move.colour == colour]
    opened = [rules.piece_on(squares) for squares in own if starts.intersection(squares)]
    candidates = opened if opened and len(starts) == 1 else opened + problem.to_place(colour)
    candidates = [name for name in candidates if name in possible_openers(rules, colour)]
    if opener and opener not in candidates:
        if opener not in problem.hands[colour]:
            raise InputError(f"The opener {opener} is not among the pieces of this problem.")
        if opener not in possible_openers(rules, colour):
            raise InputError(
                f"{opener} cannot open: it cannot cover {where} and stay on the board. Choose "
                "another opener."
            )
        raise InputError(f"{who} cannot open with {opener} in this start position.")
    if not candidates:
        raise InputError(f"{who} has no piece that can cover {where}.")
    if problem.monomino_last:
        hand = problem.hands[colour]
        if MONOMINO not in hand:
            raise InputError(f"The single square cannot come last: {who.lower()} does not play it.")
        if len(hand) > hand.count(MONOMINO) == 1 and {*([opener] if opener else candidates)} == {
            MONOMINO
        }:
            raise InputError(f"{who}'s single square cannot both open the game and come last.")


def _check_room(problem: Problem, colour: int) -> None:
    rules, table = problem.rules, problem.rules.placements
    fitting = set(table.piece[fitting_placements(problem, colour)].tolist())
    for name in problem.to_place(colour):
        if list(rules.sizes).index(name) not in fitting:
            raise InputError(
                f"There is no completion: {COLOUR_NAMES[colour]}'s {name} fits nowhere on the "
                "board."
            )


def _check_walls(problem: Problem) -> None:
    """A colour hangs together, so it stays in the part of the board where it starts."""
    rules, size = problem.rules, problem.needed // problem.rules.colours
    for region in map(set, rules.board.regions(problem.usable, corners=True)):
        inside = [
            COLOUR_NAMES[colour]
            for colour, starts in enumerate(rules.starts)
            if problem.usable.intersection(starts) <= region
        ]
        if size * len(inside) > len(region):
            raise InputError(
                f"Too few squares: the pieces of {' and '.join(inside)} cover "
                f"{size * len(inside)}, and the hole walls them in on {len(region)}."
            )


def _check_central_hole(problem: Problem) -> None:
    board = problem.rules.board
    empty = len(board.squares) - problem.needed
    middle = (
        set(next(iter(rings(problem.rules)))) - Position(problem.rules, problem.presets).covered()
    )
    if not empty or not middle - board.rim:
        raise InputError("There can be no central hole: no square at the centre can stay empty.")
    if empty > len(board.squares) - len(board.rim) or not board.rim <= problem.usable:
        raise InputError(
            "There can be no central hole: empty squares would reach a side of the board."
        )

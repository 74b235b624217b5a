"""Small problems, and their games by playing every order of every legal move."""

from functools import cache
from itertools import product

from gpusearch.rules.legality import legal_moves
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.verdict import objections


def problem(family="C1", variant=None, board=None, colours=None, size=3, without=None, **options):
    """`start` is a list of (colour, square names); `hole` and `cover` may be square names too."""
    rules = ruleset(variant, board, colours, size, without)

    def squares(names):
        return tuple(sorted(map(rules.board.square, names.split(","))))

    if given := options.get("start"):
        moves = tuple(Move(colour, squares(names)) for colour, names in given)
        options["start"] = Position(rules, moves, len(moves))
    if options.get("hole") not in (None, "disc", "central"):
        options["hole"] = squares(options["hole"])
    if "cover" in options:
        options["cover"] = squares(options["cover"])
    return pose(rules, family, **options)


def plays(problem, colour, lead):
    """One legal order for each set of pieces that a colour could put down were it alone."""
    given = {move for move in problem.presets if move.colour == colour}
    others = Position(problem.rules, tuple(set(problem.presets) - given)).covered()
    closed = problem.blocked | others
    given_squares = Position(problem.rules, tuple(given)).covered()
    hand, found = problem.hands[colour], {frozenset(): Position(problem.rules)}
    piece_on = cache(problem.rules.piece_on)
    for turn in range(len(hand)):
        wanted = {*lead[turn : turn + 1], *([problem.openers[colour]] if turn == 0 else [])}
        wanted |= {"1"} if problem.monomino_last and turn == len(hand) - 1 else set()
        longer = {}
        for before in found.values():
            played = [piece_on(move.squares) for move in before.moves]
            mirrored = {i.squares[s] for i in problem.images[1:] for s in before.covered()}
            for move in legal_moves(before, colour):
                if not mirrored.isdisjoint(move.squares):  # under an image of an earlier piece
                    continue
                name = piece_on(move.squares)
                allowed = wanted <= {name, None} and played.count(name) < hand.count(name)
                free = move in given or given_squares.isdisjoint(move.squares)
                missing = len(given - {move, *before.moves})
                if (
                    allowed
                    and free
                    and closed.isdisjoint(move.squares)
                    and missing < len(hand) - turn
                ):
                    longer[frozenset((*before.moves, move))] = before.after(move)
        found = longer
    return [position.moves for position in found.values()]


@cache
def games(problem, lead=()):
    """Every solution, as a set of moves."""
    found = set()
    for chains in product(*(plays(problem, c, () if c else lead) for c in problem.free_colours)):
        moves = [image.of(move) for chain in chains for move in chain for image in problem.images]
        if len({square for move in moves for square in move.squares}) == problem.needed:
            hands = [iter([m for m in moves if m.colour == c]) for c in range(len(problem.hands))]
            game = Position(problem.rules, tuple(next(hands[c]) for c in problem.turns))
            if not list(objections(problem, game, lead)):
                found.add(frozenset(moves))
    return found


def full(family, **options):
    """Pieces of up to four squares on 12x12, around a hole that leaves no square to spare."""
    rules = ruleset(board="12x12", max_size=4)
    quarter = {(1, 1), (1, 3), (3, 1), (3, 3), (1, 5), (5, 1), (5, 5)}
    hole = (s for s in range(144) if (abs(s // 12 * 2 - 11), abs(s % 12 * 2 - 11)) in quarter)
    return pose(rules, family, hole=tuple(hole), **options)


CONSTRAINED = {
    "two colours": problem(board="5x4", colours=2, without="I3"),
    "three colours": problem(board="4x4", colours=3, size=2),
    "opener": problem("C2", board="6x5", colours=2, opener="V3"),
    "mixed openers": problem(board="5x4", colours=2, without="I3", opener="1,V3"),
    "single last": problem("C2", board="6x5", colours=2, monomino_last=True),
    "opener and single": problem("D2", board="8x8", opener="2", monomino_last=True),
    "given hole": problem("C4", board="6x6", without="I3", hole="a3,c6,f4,d1"),
    "cover": problem("C2", board="6x5", colours=2, cover="c3,a1"),
    "central hole and cover": problem("C4", board="7x7", hole="central", cover="c5"),
    "left and right": problem("Cs", board="6x4", size=2, hole="c4,d4", cover="b2"),
    "odd board": problem("C4", board="7x7"),
    "central hole": problem("C4", board="8x8", size=4, without="I4,O,T4,Z4", hole="central"),
    "odd central hole": problem("C4", board="7x7", hole="central"),
    "loose start": problem(board="6x6", colours=1, start=[(0, "d3,e3")]),
    "two loose pieces": problem(board="6x6", colours=1, start=[(0, "d3,e3"), (0, "f2")]),
    "start and single": problem(board="6x6", colours=1, start=[(0, "c4")], monomino_last=True),
    "puzzle": problem(board="7x7", size=5, start=[(0, "a7,b7")], pieces="B:X,1 R:L4"),
    "copies": problem("C2", "junior", size=2, hole="d9,f9,d11" + ",k6,i6,k4"),
    "copies and single": problem(
        "C2", "junior", size=2, hole="d9,f9,d11,k6,i6,k4", monomino_last=True, opener="1"
    ),
    "triangles": problem("C3", "trigon3", size=2, opener="2"),
    "shared starts": problem("C1", "trigon", colours=2, size=1),
}

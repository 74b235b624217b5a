"""Bloq written straight from its rules, with sets of squares, and solved by brute force."""

from collections import defaultdict, deque
from typing import NamedTuple

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Game(NamedTuple):
    side: int
    bloqs: frozenset
    pawns: tuple  # White's and Black's, as (file, rank)
    hands: tuple
    turn: int

    @classmethod
    def new(cls, side, bloqs):
        return cls(side, frozenset(), ((0, 0), (side - 1, side - 1)), (bloqs, bloqs), 0)

    def goal(self, player):
        return (0, 0) if player else (self.side - 1, self.side - 1)

    def is_clear(self, square):
        return min(square) >= 0 and max(square) < self.side and square not in self.bloqs

    def slides(self):
        for dx, dy in STEPS:
            x, y = self.pawns[self.turn]
            while self.is_clear((x + dx, y + dy)) and (x + dx, y + dy) not in self.pawns:
                x, y = x + dx, y + dy
            if (x, y) != self.pawns[self.turn]:
                yield x, y

    def has_path(self, player):
        reached, pending = set(), [self.pawns[player]]
        while pending:
            x, y = square = pending.pop()
            if square not in reached and self.is_clear(square):
                reached.add(square)
                pending += [(x + dx, y + dy) for dx, dy in STEPS]
        return self.goal(player) in reached

    def moves(self):
        """The game after each legal move, by the move's name."""
        me, you, found = self.turn, 1 - self.turn, {}
        if self.pawns[you] == self.goal(you):
            return found
        for end in self.slides():
            then = self._replace(pawns=_with(self.pawns, me, end), turn=you)
            if end == self.goal(me) or any(then.slides()):
                found[f"{_name(self.pawns[me])}-{_name(end)}"] = then
        squares = [(x, y) for x in range(self.side) for y in range(self.side) if self.hands[me]]
        for square in set(squares) - self.bloqs - set(self.pawns):
            hands = _with(self.hands, me, self.hands[me] - 1)
            then = self._replace(bloqs=self.bloqs | {square}, hands=hands, turn=you)
            if then.has_path(me) and then.has_path(you) and any(then.slides()):
                found[f"@{_name(square)}"] = then
        return dict(sorted(found.items()))

    def text(self):
        marks = dict.fromkeys(self.bloqs, "#") | dict(zip(self.pawns, "WB", strict=True))
        lines = range(self.side)
        rows = ["".join(marks.get((x, y), ".") for x in lines) for y in reversed(lines)]
        return f"{'/'.join(rows)} {('white', 'black')[self.turn]} {self.hands[0]} {self.hands[1]}"


def _with(pair, index, value):
    return (pair[0], value) if index else (value, pair[1])


def _name(square):
    return f"{'abcdefg'[square[0]]}{square[1] + 1}"


def lengths(first):
    """Plies left with best play in each reachable game: odd if the mover wins, None if drawn."""
    parents, undecided, pending = defaultdict(list), {}, [first]
    while pending:
        game = pending.pop()
        if game not in undecided:
            children = list(game.moves().values())
            undecided[game] = len(children)
            pending += children
            for child in children:
                parents[child].append(game)
    result = {game: None if moves else 0 for game, moves in undecided.items()}
    queue = deque(game for game, length in result.items() if length == 0)
    while queue:
        game = queue.popleft()
        for parent in parents[game]:
            undecided[parent] -= 1
            if result[parent] is None and (result[game] % 2 == 0 or not undecided[parent]):
                result[parent] = result[game] + 1
                queue.append(parent)
    return result

"""Times a constraint solver, OR-Tools CP-SAT, and gpusearch to a first perfect game.

    pip install -e ".[bench]"
    python bench/peers.py --cap 600 --threads 2 --seeds 3

First the model must count exactly the games of a small board. Both sides get the same threads, the
same symmetry and the same cap, and `tests/referee.py` judges each board. Setting up is not timed:
neither building the model nor starting gpusearch.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from common import ROOT, parser_for
from ortools.sat.python import cp_model

from gpusearch.formats.text import to_text
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from tests import referee


class Model(cp_model.CpModel):
    """A variable for each placement of each free colour. The other colours are images."""

    def __init__(self, problem):
        super().__init__()
        self.problem, self.board, self.played = problem, problem.rules.board, {}
        claims = defaultdict(list)
        for colour in problem.free_colours:
            for square, owned in self._add_colour(colour).items():
                claims[self._orbit(square)].append(owned)
        for rivals in claims.values():
            self.add_at_most_one(rivals)

    def _orbit(self, square):
        return min(image.squares[square] for image in self.problem.images)

    def _add_colour(self, colour):
        rules = self.problem.rules
        table, names = rules.placements, list(rules.sizes)
        hand = {name: [] for name in rules.hand}
        covering, joining = defaultdict(list), defaultdict(list)
        moves = {}
        for number in range(len(table)):
            name, squares = names[table.piece[number]], table.squares_of(number)
            clear_of_its_images = len(set(map(self._orbit, squares))) == len(squares)
            if name in hand and clear_of_its_images and self.problem.usable.issuperset(squares):
                moves[squares] = self.played[Move(colour, squares)] = played = self.new_bool_var("")
                hand[name].append(played)
                for square in squares:
                    covering[square].append(played)
                    for other in set(self.board.beside[square]).intersection(squares):
                        joining[square, other].append(played)
        for placements in hand.values():
            self.add_exactly_one(placements)
        owned = {square: self._one_of(covering[square]) for square in self.board.squares}
        self.add(sum(owned.values()) == sum(rules.sizes[name] for name in hand))  # implied
        joined = {edge: self._one_of(joining[edge]) for edge in self._edges()}
        for (a, b), same_piece in joined.items():
            self.add(owned[a] + owned[b] <= 1 + same_piece)  # own pieces share no edge
        self._connect(rules.starts[colour][0], moves, owned, joined)
        return owned

    def _connect(self, start, moves, owned, joined):
        """Each piece but the opener touches, at a corner, a piece of lower rank."""
        pieces = len(self.problem.rules.hand)
        rank = {square: self.new_int_var(0, pieces - 1, "") for square in owned}
        self.add(owned[start] == 1)
        self.add(rank[start] == 0)
        for (a, b), same_piece in joined.items():
            self.add(rank[a] == rank[b]).only_enforce_if(same_piece)
        entered = {}
        for square in owned:
            for parent in self.board.diagonal[square]:
                entered[square, parent] = link = self.new_bool_var("")
                self.add_bool_and(owned[square], owned[parent]).only_enforce_if(link)
                self.add(rank[parent] < rank[square]).only_enforce_if(link)
        for squares, played in moves.items():
            if start not in squares:
                near = {other for square in squares for other in self.board.beside[square]}
                corners = [(s, p) for s in squares for p in self.board.diagonal[s] if p not in near]
                self.add_bool_or([entered[corner] for corner in corners]).only_enforce_if(played)

    def _edges(self):
        return [(a, b) for a in self.board.squares for b in self.board.beside[a] if a < b]

    def _one_of(self, literals):
        """True if one of `literals` is. No more than one can be."""
        result = self.new_bool_var("")
        self.add_exactly_one([*literals, ~result])
        return result

    def solve(self, cap, threads, **parameters):
        """The free colours' moves in a game. None if time runs out, and [] if there is no game."""
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = cap
        solver.parameters.num_workers = threads
        for name, value in parameters.items():
            setattr(solver.parameters, name, value)
        status = solver.solve(self)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return [] if status == cp_model.INFEASIBLE else None
        return [move for move, played in self.played.items() if solver.value(played)]

    def text(self, moves):
        game = tuple(image.of(move) for move in moves for image in self.problem.images)
        return to_text(Position(self.problem.rules, game, setup=len(game)))


def check_model(families):
    """The model's games on 6x6, with the pieces of up to three squares, are as many as exist."""
    known = json.loads((ROOT / "tests/data/exact.json").read_text())["perfect_games"]["6x6"]
    known = {family: known[family] for family in families}
    for family, expected in known.items():
        model, found = Model(pose(ruleset(board="6x6", max_size=3), family)), 0
        while moves := model.solve(cap=60, threads=1, cp_model_presolve=False):
            model.add_bool_or([~model.played[move] for move in moves])
            found += 1
        if moves is None or found != expected:
            sys.exit(f"The model is wrong: it has {found} {family} games on 6x6, not {expected}.")
    print(f"The model counts the games on 6x6 exactly: {known}\n", flush=True)


def by_solver(family, board, cap, threads, seed):
    model = Model(pose(ruleset(board=board), family))
    began = time.perf_counter()
    moves = model.solve(cap, threads, random_seed=seed)
    return (time.perf_counter() - began, model.text(moves)) if moves else None


def by_gpusearch(family, board, cap, threads, seed):
    def gpusearch(*words):
        command = [sys.executable, "-m", "gpusearch", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "run.h5")
        problem = ["--family", family, "--board", board, "--seed", seed]
        limits = ["--games", 1, "--time", cap, "--backend", "cpu", "--threads", threads]
        done = gpusearch("run", *problem, *limits, "-o", file, "--json")
        result = json.loads(done.stdout or sys.exit(done.stderr))
        if result["games"]:
            return result["seconds"], gpusearch("export", file, "--format", "text").stdout
    return None


def refereed(found, cap):
    if found is None:
        return f"none in {cap:g} s"
    seconds, text = found
    if fault := referee.fault(referee.read_boards(text)[0]):
        sys.exit(f"The referee refuses this board: {fault}.\n{text}")
    return f"{seconds:.2f} s"


def main():
    parser = parser_for(
        __doc__,
        cap=(600.0, "seconds for each attempt"),
        threads=(2, None),
        seeds=(1, "attempts at each problem"),
    )
    parser.add_argument("--families", nargs="+", default=["C4", "C1"])
    parser.add_argument("--boards", nargs="+", default=["20x20"], help="larger ones are easier")
    parser.add_argument(
        "--check", nargs="*", default=["C4", "D2", "C2"], help="families to count; C1 takes minutes"
    )
    options = parser.parse_args()
    check_model(options.check)
    print("| Board | Family | Seed | CP-SAT | gpusearch |\n|---|---|---|---|---|")
    for board in options.boards:
        for family in options.families:
            for seed in range(1, options.seeds + 1):
                task = family, board, options.cap, options.threads, seed
                times = [refereed(side(*task), options.cap) for side in (by_solver, by_gpusearch)]
                print(f"| {board} | {family} | {seed} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()

"""A game between a person at the terminal and the engine."""

import sys
import time

import click

from gpusearch.bloq.bitboard import Position, play
from gpusearch.bloq.game import move_name, move_names, moves_of, parse_move, players, position_text
from gpusearch.bloq.solver import Solver
from gpusearch.bloq.words import diagram, sentence
from gpusearch.errors import InputError

_HELP = """\
Reach the corner where the other pawn started. A pawn slides until something stops it.
Slide with up, down, left, right (u, d, l, r) or a1-a7. Place a bloq with @c3.
Also: hint, undo, help, quit."""
_REPETITIONS = 3  # stands in for endless play


class Match:
    def __init__(self, first: Position, person: str, solver: Solver, seconds: float) -> None:
        self._person, self._solver, self._seconds = person, solver, seconds
        self._positions: list[Position] = [first]
        self._moves: list[int] = []

    def play(self) -> None:
        click.echo(f"You are {self._person.title()}. {_HELP}")
        while not (ending := self._ending()):
            position = self._positions[-1]
            if players(position)[0] == self._person:
                click.echo(f"\n{diagram(position)}")
                if not self._persons_turn():
                    ending = f"Stopped. To go on: --position '{position_text(position)}'"
                    break
            else:
                move = self._solver.solve(position, time.monotonic() + self._seconds).move
                assert move is not None
                click.echo(f"{players(position)[0].title()} plays {move_name(position, move)}.")
                self._make(move)
        else:
            click.echo(f"\n{diagram(self._positions[-1])}")
        click.echo(ending)
        if self._moves:
            click.echo(f"Moves: {' '.join(move_names(self._positions[0], self._moves))}")

    def _ending(self) -> str | None:
        position = self._positions[-1]
        loser, winner = players(position)
        if moves_of(position):
            repeated = self._positions.count(position) >= _REPETITIONS
            return "A draw: the same position has come up three times." if repeated else None
        why = (
            "" if position.rival == position.rival_goal else f"{loser.title()} has no legal move. "
        )
        return why + ("You win." if winner == self._person else f"{winner.title()} wins.")

    def _make(self, move: int) -> None:
        self._moves.append(move)
        self._positions.append(play(self._positions[-1], move))

    def _persons_turn(self) -> bool:
        """Ask until the position changes. False if the person leaves."""
        position = self._positions[-1]
        while True:
            click.echo("Your move: ", nl=False)
            line = sys.stdin.readline()
            word = line.strip().lower()
            if not line or not sys.stdin.isatty():
                click.echo(word)
            if not line or word in ("quit", "q", "exit"):
                return False
            if word in ("help", "?", ""):
                click.echo(_HELP)
            elif word == "hint":
                verdict = self._solver.solve(position, time.monotonic() + self._seconds)
                assert verdict.move is not None
                click.echo(f"Try {move_name(position, verdict.move)}. {sentence(verdict)}")
            elif word == "undo" and len(self._moves) < 2:
                click.echo("You have no move to take back.")
            elif word == "undo":
                del self._moves[-2:], self._positions[-2:]
                return True
            else:
                try:
                    self._make(parse_move(position, word))
                    return True
                except InputError as error:
                    click.echo(error)

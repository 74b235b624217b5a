"""Boards and verdicts for people to read."""

import click

from gpusearch.bloq.bitboard import Position
from gpusearch.bloq.game import BLACK, WHITE, hands_of, rows_of
from gpusearch.bloq.solver import DRAW, UNKNOWN, Verdict

_MARKS = {
    "W": click.style("W", fg="black", bg="bright_white"),
    "B": click.style("B", fg="bright_white", bg="blue"),
    "#": click.style("#", fg="yellow", bold=True),
    ".": click.style(".", dim=True),
}


def diagram(position: Position) -> str:
    """The board, with each player's bloqs and goal beside its starting rank."""
    rows, hands = rows_of(position), hands_of(position)
    files = "abcdefg"[: len(rows)]
    lines = [
        f"{len(rows) - y}  {' '.join(map(_MARKS.__getitem__, row))}" for y, row in enumerate(rows)
    ]
    for line, player, goal in ((0, BLACK, "a1"), (-1, WHITE, f"{files[-1]}{len(rows)}")):
        held = _counted(hands[player], "bloq", "bloqs")
        lines[line] += f"    {player.title()} heads for {goal} and holds {held}"
    return "\n".join([*lines, f"   {' '.join(files)}"])


def sentence(verdict: Verdict) -> str:
    winner, plies = verdict.winner.title(), _counted(verdict.plies or 0, "ply", "plies")
    if verdict.winner == DRAW:
        return "A draw: neither player can force a win."
    if verdict.winner == UNKNOWN:
        never = "".join(f" {player.title()} never can." for player in verdict.never_wins)
        return f"Nobody can force a win within {plies}.{never}"
    if verdict.plies is None:
        return f"{winner} can force a win."
    return f"{winner} wins in {plies}." if verdict.plies else f"{winner} has won."


def _counted(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"

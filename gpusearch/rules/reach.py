"""Where a colour's pieces could go if nothing but the problem stood in their way."""

import numpy as np
from numpy.typing import NDArray

from gpusearch.errors import InputError
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import COLOUR_NAMES

Chosen = NDArray[np.bool_]  # a truth value for each placement


def fitting_placements(problem: Problem, colour: int) -> Chosen:
    """Those on free squares that share no edge with the colour's given pieces."""
    rules, given = problem.rules, Position(problem.rules, problem.presets)
    touched = {other for square in given.covered(colour) for other in rules.board.beside[square]}
    is_open = np.zeros(rules.board.size, bool)
    is_open[list(problem.usable - given.covered() - touched)] = True
    return np.asarray(is_open[rules.placements.squares].all(axis=1))


def check_hole(problem: Problem) -> None:
    """Raises InputError if the hole hems a colour in, so that a search would never end.

    Toys and completions are left to the exhaustive search, whose answer is a verdict and no error.
    """
    is_provable = problem.is_completion or problem.is_toy
    if problem.blocked and not is_provable and (why := dead_end(problem)):
        raise InputError(f"The hole leaves no game: {why}.")


def dead_end(problem: Problem) -> str | None:
    """Why some colour cannot play all its pieces, if no chain from its start reaches one."""
    for colour in problem.free_colours:
        if stranded := _out_of_reach(problem, colour):
            starts = " or ".join(map(problem.rules.board.name, problem.rules.starts[colour]))
            opener = problem.openers[colour]
            terms = [f"{opener} opens"] * bool(opener)
            terms += ["the single square comes last"] * problem.monomino_last
            return (
                f"from {starts}, {COLOUR_NAMES[colour]} reaches no place for its {stranded[0]}"
                + f" if {' and '.join(terms)}" * bool(terms)
            )
    return None


def _out_of_reach(problem: Problem, colour: int) -> list[str]:
    """Chains grow from corner to corner. They may repeat a piece, so they never fall short."""
    rules, table = problem.rules, problem.rules.placements
    board, names, held = rules.board, list(rules.sizes), problem.to_place(colour)

    def placements_of(pieces: list[str]) -> Chosen:
        return np.isin(table.piece, list(map(names.index, pieces)))

    def covering(squares: set[int]) -> Chosen:
        return np.asarray(np.isin(table.squares, list(squares)).any(axis=1))

    def corners_of(squares: tuple[int, ...]) -> set[int]:
        touched = {near for square in squares for near in (square, *board.beside[square])}
        return {near for square in squares for near in board.diagonal[square]} - touched

    fitting = fitting_placements(problem, colour) & placements_of(held)
    ends_only = problem.monomino_last and problem.hands[colour].count(MONOMINO) == 1
    links = ~placements_of([MONOMINO] * ends_only)
    given = [move.squares for move in problem.presets if move.colour == colour]
    starts, opener = set(rules.starts[colour]), problem.openers[colour]
    reached = fitting & covering(starts) & placements_of([opener] if opener else held)
    anchors = set().union(*map(corners_of, given))
    if any(map(starts.intersection, given)):
        reached |= fitting & covering(anchors)
    elif not (reached & links).any() and len(problem.hands[colour]) > 1:
        return held[::-1]  # nothing can open
    new = reached
    while stranded := set(map(names.index, held)) - set(table.piece[reached].tolist()):
        for number in np.flatnonzero(new & links).tolist():
            anchors |= corners_of(table.squares_of(number))
        new = fitting & covering(anchors) & ~reached
        if not new.any():
            return [names[number] for number in sorted(stranded, reverse=True)]
        reached = reached | new
    return []

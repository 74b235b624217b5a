"""The population's one knob, the budget, as it suits a problem."""

from gpusearch.engines.common.layout import layout_name
from gpusearch.rules.problem import TOY_SQUARES, Problem


def default_budget(problem: Problem) -> int:
    """Steps enough for the weights of a count's restarts to differ by a small factor only."""
    sizes = problem.rules.sizes
    squares = sum(sizes[name] for c in problem.free_colours for name in problem.to_place(c))
    budget = max(12 * squares**2, 1000)
    if is_cramped_toy(problem):  # with each further colour, fewer boards live to the last piece
        return int(budget * 3 ** (len(problem.free_colours) - 1))
    if squares <= TOY_SQUARES:
        return budget
    if is_full(problem):
        return 32 * budget
    if problem.central_hole or problem.is_tight:
        return 16 * budget
    return 4 * budget if problem.rules.colours == 2 else budget


def is_cramped_toy(problem: Problem) -> bool:
    """Such a board has few games, and too little room to change one into another."""
    return problem.has_toy_board and (problem.central_hole or problem.is_tight)


def is_full(problem: Problem) -> bool:
    """One free colour of small square pieces, and no square to spare: it pays to look ahead."""
    return (
        problem.spare == 0
        and len(problem.free_colours) == 1
        and layout_name(problem.rules) == "square"
        and not (problem.has_toy_board or problem.central_hole)
    )

"""The check that every game passes before it is stored. It shares no code with the search.

It is the fast twin of `rules.constraints.objections`, against which it is tested. It labels
each square with the move that covers it, and compares that grid with shifted copies of itself.
Where some colours copy another move for move, what holds for that one holds for them.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.cores import usable_cpus
from gpusearch.errors import GpusearchError
from gpusearch.jit import device, kernel
from gpusearch.jobs.batch import Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import NO_PIECE
from gpusearch.rules.constraints import objections
from gpusearch.rules.position import Position
from gpusearch.search.check_3d import solves_3d
from gpusearch.search.check_tables import (
    COLOUR_STEP,
    CORNER,
    EDGE,
    EMPTY,
    MAX_COLOURS,
    Bytes,
    CheckTables,
    Numbers,
    Scope,
    check_tables,
)

_SLICE = 2**14  # games that one thread takes at a time


class BadGame(NamedTuple):
    game: int  # its index among those given
    message: str


def check_batch(job: Job, batch: Batch) -> None:
    """Raises GpusearchError unless the batch has a true solution for each solved restart."""
    numbers, moves = batch.game_numbers, len(job.problem.turns)
    if batch.games.size != len(numbers) * moves:
        why = f"{len(numbers)} solved restarts came with {len(batch.games)} games"
    elif batch.rows["outcome"].max(initial=0) > max(Outcome):
        why = "a restart has an outcome that does not exist"
    elif len(numbers) and (bad := first_fault(job, numbers, batch.games)):
        why = f"in the game of restart {numbers[bad.game]}, {bad.message}"
    else:
        return
    raise GpusearchError(
        f"The search failed its check, and the result was not stored: {why}. This is a fault in "
        f"gpusearch or in the hardware: try --backend cpu, and report it with seed {job.seed}."
    )


def first_fault(job: Job, numbers: NDArray[np.uint64], games: Numbers) -> BadGame | None:
    """The first of these games that does not solve the job, and why."""
    for index in np.flatnonzero(~solves(job, numbers, games))[:1].tolist():
        return BadGame(index, _objection(job, int(numbers[index]), games[index]))
    return None


def solves(job: Job, numbers: NDArray[np.uint64], games: Numbers) -> NDArray[np.bool_]:
    """For each game, whether it is a solution that the restart of that number may give."""
    if job.problem.rules.is_3d:
        return solves_3d(job.problem, games)
    tables, verdicts = check_tables(job), np.zeros(len(numbers), np.bool_)
    numbers = np.require(numbers, np.uint64, ("C", "W"))
    games = np.require(games, np.uint16, ("C", "W")).reshape(len(numbers), len(tables.labels))

    def check_slice(first: int) -> None:
        some, squares = slice(first, first + _SLICE), len(tables.inner)
        grids = np.zeros(3 * squares, np.uint8), np.zeros(squares, np.uint8)
        scratch = np.zeros_like(tables.hands), *grids, np.zeros(squares, np.uint16)
        _check_games(tables, numbers[some], games[some], verdicts[some], *scratch)

    if len(numbers) <= _SLICE:
        check_slice(0)
    else:
        with ThreadPoolExecutor(usable_cpus(), "gpusearch-check") as pool:
            list(pool.map(check_slice, range(0, len(numbers), _SLICE)))
    return verdicts


def prepare_check(job: Job) -> None:
    """Builds the tables and compiles or loads the code, so that the first batch need not."""
    solves(job, np.zeros(0, np.uint64), np.zeros(0, np.uint16))


def _objection(job: Job, number: int, game: Numbers) -> str:
    problem, rules = job.problem, job.problem.rules
    if game.max() >= len(rules.placements):
        return f"there is no placement {game.max()}"
    position = Position.from_placements(rules, problem.turns, game)
    lead = f"a colour does not begin with the pieces that restart {number} is given"
    return next(objections(problem, position), lead)


@kernel
def _check_games(
    t: CheckTables,
    numbers: NDArray[np.uint64],
    games: Numbers,
    verdicts: NDArray[np.bool_],
    held: Bytes,
    padded: Bytes,
    contacts: Bytes,
    queue: Numbers,
) -> None:
    """The last four are scratch. The grid is the middle third of `padded`, so that it can shift."""
    _check_each(t, numbers, games, verdicts, held, padded, contacts, queue)


@device
def _check_each(
    t: CheckTables,
    numbers: NDArray[np.uint64],
    games: Numbers,
    verdicts: NDArray[np.bool_],
    held: Bytes,
    padded: Bytes,
    contacts: Bytes,
    queue: Numbers,
) -> None:
    """Apart from the kernel, which would count references to every table for every game."""
    grid = padded[len(contacts) : 2 * len(contacts)]
    is_plain = len(t.blocked) + len(t.presets) + len(t.middle) == 0  # these need the whole grid
    for index in range(len(games)):
        game = games[index]
        if not _has_real_placements(t, game):
            continue
        copied = is_plain and _is_copied(t, game)
        scope = t.free if copied else t.whole
        verdicts[index] = (
            _has_right_pieces(t, numbers[index], game, scope.moves, held)
            and _lies_without_overlap(t, game, scope, grid, contacts)
            and _touches_rightly(t, game, scope.moves, padded, contacts)
            and _keeps_what_is_given(t, game, grid)
            and (copied or _is_symmetric(t, game, grid))
            and (len(t.middle) == 0 or _has_central_hole(t, grid, queue))
        )


@device
def _has_real_placements(t: CheckTables, game: Numbers) -> bool:
    highest = np.uint16(0)
    for move in range(len(game)):
        highest = max(highest, game[move])
    return bool(highest < len(t.pieces))


@device
def _is_copied(t: CheckTables, game: Numbers) -> bool:
    """Whether the images of each free move are played in its own round."""
    differences = 0
    for image in range(len(t.images)):
        images, image_moves = t.images[image], t.image_moves[image]
        for index in range(len(t.free.moves)):
            move = t.free.moves[index]
            differences |= game[image_moves[move]] ^ images[game[move]]
    return differences == 0


@device
def _has_right_pieces(
    t: CheckTables, number: np.uint64, game: Numbers, moves: Numbers, held: Bytes
) -> bool:
    """With as many moves as pieces, a colour that plays none too often plays each."""
    for index in range(len(held)):
        held[index] = t.hands[index]
    lead = number % np.uint64(len(t.leads))
    for index in range(len(moves)):
        move = moves[index]
        colour, place = t.labels[move] // COLOUR_STEP, t.labels[move] % COLOUR_STEP
        piece = t.pieces[game[move]]
        if held[piece * MAX_COLOURS + colour] == 0 or not _suits(piece, t.pinned[move]):
            return False
        if place <= t.leads.shape[2] and not _suits(piece, t.leads[lead, colour, place - 1]):
            return False
        held[piece * MAX_COLOURS + colour] -= 1
    return True


@device
def _suits(piece: int, wanted: int) -> bool:
    return (wanted == NO_PIECE) | (wanted == piece)


@device
def _lies_without_overlap(
    t: CheckTables, game: Numbers, scope: Scope, grid: Bytes, taken: Bytes
) -> bool:
    """Labels the grid. The right pieces cover fewer places than they should if any overlap."""
    for square in range(len(grid)):
        grid[square] = EMPTY
    for place in range(scope.room):
        taken[place] = 0
    for index in range(len(scope.moves)):
        placement, label = game[scope.moves[index]], t.labels[scope.moves[index]]
        for cell in range(len(t.cells)):
            square = t.squares[placement, cell]
            grid[square], taken[scope.places[square]] = label, 1
    covered = np.uint16(0)
    for place in range(scope.room):
        covered = np.uint16(covered + taken[place])  # narrow, for more to a vector
    return bool(covered == scope.needed and not taken[0])


@device
def _touches_rightly(
    t: CheckTables, game: Numbers, moves: Numbers, padded: Bytes, contacts: Bytes
) -> bool:
    """`contacts` becomes, for each square, how it touches earlier pieces of its own colour."""
    size = len(contacts)
    for square in range(size):
        contacts[square] = 0
    for step in range(len(t.steps)):
        here, there, touches = padded[size:], padded[size + t.steps[step] :], t.touches[step]
        for square in range(size):
            label, other = here[square], there[square]
            earlier = (other < label) & (other > np.uint8(label & (256 - COLOUR_STEP)))
            contacts[square] |= np.uint8(touches[square] * earlier)
    right = True
    for index in range(len(moves)):
        placement, label, found = game[moves[index]], t.labels[moves[index]], 0
        marks = t.starts[label // COLOUR_STEP] if label % COLOUR_STEP == 1 else contacts
        for cell in range(len(t.cells)):
            found |= marks[t.squares[placement, cell]]
        right &= found == CORNER
    return right


@device
def _keeps_what_is_given(t: CheckTables, game: Numbers, grid: Bytes) -> bool:
    """The blocked squares, and the preset pieces."""
    kept = True
    for index in range(len(t.blocked)):
        kept &= grid[t.blocked[index]] == EMPTY
    for index in range(len(t.presets)):
        kept &= _is_played(t, game, grid, t.presets[index, 0], t.presets[index, 1])
    return kept


@device
def _is_symmetric(t: CheckTables, game: Numbers, grid: Bytes) -> bool:
    symmetric = True
    for image in range(len(t.images)):
        for move in range(len(game)):
            colour = t.labels[t.image_moves[image, move]] // COLOUR_STEP
            symmetric &= _is_played(t, game, grid, colour, t.images[image, game[move]])
    return symmetric


@device
def _is_played(t: CheckTables, game: Numbers, grid: Bytes, colour: int, placement: int) -> bool:
    label = grid[t.squares[placement, 0]]
    return bool((label // COLOUR_STEP == colour) & (game[t.moves[label]] == placement))


@device
def _has_central_hole(t: CheckTables, grid: Bytes, queue: Numbers) -> bool:
    """Floods the grid's empty squares from one in the middle, and must reach them all."""
    flooded, reached = 0, 0
    for index in range(len(t.middle)):
        if reached == 0 and grid[t.middle[index]] == EMPTY:
            queue[0], grid[t.middle[index]], reached = t.middle[index], 1, 1
    while flooded < reached:
        square = queue[flooded]
        flooded += 1
        if not t.inner[square]:
            return False
        for step in range(len(t.steps)):
            other = square + t.steps[step]
            if t.touches[step, square] == EDGE and grid[other] == EMPTY:
                queue[reached], grid[other] = other, 1
                reached += 1
    return reached > 0 and reached == t.hole

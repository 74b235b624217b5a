"""The check that every game passes before it is stored. It shares no code with the search.

It is the fast twin of `rules.constraints.objections`, against which it is tested.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.errors import GpusearchError
from gpusearch.jit import device, kernel
from gpusearch.jobs.batch import Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import NO_PIECE
from gpusearch.rules.constraints import objections
from gpusearch.rules.position import Position
from gpusearch.search.check_tables import (
    ANCHOR,
    BODY,
    CORNERS,
    EDGES,
    FIRST_WORD,
    PIECE,
    CheckTables,
    Numbers,
    Words,
    check_tables,
)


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
    tables = check_tables(job)
    shape = len(numbers), len(tables.turns)
    words, verdicts = len(tables.squares), np.zeros(len(numbers), np.bool_)
    _check_games(
        tables,
        np.require(numbers, np.uint64, ("C", "W")),
        np.require(games, np.uint16, ("C", "W")).reshape(shape),
        np.zeros((len(tables.hands) + 3, words), np.uint64),
        np.zeros_like(tables.hands),
        np.zeros(len(tables.beside), np.uint32),
        verdicts,
    )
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
    tables: CheckTables,
    numbers: Words,
    games: Numbers,
    sets: Words,
    held: Numbers,
    anchored: NDArray[np.uint32],
    verdicts: NDArray[np.bool_],
) -> None:
    """`sets` has room for the squares of each colour, those of all colours, and two more sets."""
    for index in range(len(games)):
        game = games[index]
        verdicts[index] = (
            _has_right_pieces(tables, numbers[index], game, held)
            and _is_legal(tables, game, sets)
            and _has_presets_and_symmetry(tables, game, anchored)
            and _has_right_hole(tables, sets)
        )


@device
def _has_right_pieces(t: CheckTables, number: np.uint64, game: Numbers, held: Numbers) -> bool:
    """With as many moves as pieces, a colour that plays none too often plays each."""
    for colour in range(held.shape[0]):
        for kind in range(held.shape[1]):
            held[colour, kind] = t.hands[colour, kind]
    lead = number % np.uint64(len(t.leads))
    for move in range(len(game)):
        if game[move] >= len(t.facts):
            return False
        colour, piece = t.turns[move], t.facts[game[move], PIECE]
        if held[colour, piece] == 0 or (t.pinned[move] != NO_PIECE and t.pinned[move] != piece):
            return False
        held[colour, piece] -= 1
        if t.rounds[move] < t.leads.shape[2]:
            wanted = t.leads[lead, colour, t.rounds[move]]
            if wanted != NO_PIECE and wanted != piece:
                return False
    return True


@device
def _is_legal(t: CheckTables, game: Numbers, sets: Words) -> bool:
    """Plays the game, and leaves the covered squares in the set after those of the colours."""
    anyone = len(t.hands)
    for row in range(anyone + 1):
        for word in range(sets.shape[1]):
            sets[row, word] = 0
    clashes, attached = np.uint64(0), True
    for move in range(len(game)):
        colour, placement = t.turns[move], game[move]
        first, contact = np.uint64(t.facts[placement, FIRST_WORD]), np.uint64(0)
        for step in range(t.masks.shape[1]):
            at = first + np.uint64(step)
            body, own = t.masks[placement, step, BODY], sets[colour, at]
            clashes |= body & sets[anyone, at] | t.masks[placement, step, EDGES] & own
            if t.rounds[move]:
                contact |= t.masks[placement, step, CORNERS] & own
            else:
                contact |= body & t.starts[colour, at]
            sets[colour, at] = own | body
            sets[anyone, at] |= body
        attached &= bool(contact)
    return attached and not clashes


@device
def _has_presets_and_symmetry(t: CheckTables, game: Numbers, anchored: NDArray[np.uint32]) -> bool:
    """Pieces that do not overlap have different anchors, so a move is looked up by its anchor."""
    if len(t.presets) == 0 and len(t.image_colours) == 0:
        return True
    for square in range(len(anchored)):
        anchored[square] = 0
    for move in range(len(game)):
        anchored[t.facts[game[move], ANCHOR]] = _label(t.turns[move], game[move])
    found = True
    for preset in range(len(t.presets)):
        colour, placement = t.presets[preset, 0], t.presets[preset, 1]
        found &= anchored[t.facts[placement, ANCHOR]] == _label(colour, placement)
    for image in range(len(t.image_colours)):
        for move in range(len(game)):
            colour = t.image_colours[image, t.turns[move]]
            placement = t.image_placements[image, game[move]]
            found &= anchored[t.facts[placement, ANCHOR]] == _label(colour, placement)
    return found


@device
def _label(colour: int, placement: int) -> int:
    return (colour + 1) << 16 | placement


@device
def _has_right_hole(t: CheckTables, sets: Words) -> bool:
    anyone, central = len(t.hands), False
    for word in range(sets.shape[1]):
        if sets[anyone, word] & t.blocked[word]:
            return False
        central |= bool(t.middle[word])
    return not central or _has_central_hole(t, sets)


@device
def _has_central_hole(t: CheckTables, sets: Words) -> bool:
    """Floods the empty squares from one of them in the middle."""
    words, anyone = sets.shape[1], len(t.hands)
    dry, front, seeded = anyone + 1, anyone + 2, False
    for word in range(words):
        sets[dry, word] = t.squares[word] & ~sets[anyone, word]
        if sets[dry, word] & t.rim[word]:
            return False
        sets[front, word] = 0 if seeded else _lowest_bit(sets[dry, word] & t.middle[word])
        seeded |= bool(sets[front, word])
    word = 0
    while word < words:
        bit = _lowest_bit(sets[front, word])
        if not bit:
            word += 1
            continue
        square = 64 * word + int(np.log2(bit) + 0.5)
        sets[dry, word] &= ~bit
        for other in range(words):
            sets[front, other] = (sets[front, other] | t.beside[square, other]) & sets[dry, other]
        word = 0
    unreached = np.uint64(0)
    for word in range(words):
        unreached |= sets[dry, word]
    return seeded and not unreached


@device
def _lowest_bit(word: np.uint64) -> np.uint64:
    return word & (~word + np.uint64(1))

"""From batch to disk, behind model GPUs: the backlog, the threads beside them, and races."""

import time
from dataclasses import replace

import numpy as np
import pytest

import gpusearch
from gpusearch.errors import GpusearchError, InputError
from gpusearch.jobs.batch import Outcome, Shipment
from gpusearch.jobs.ranges import Ranges
from gpusearch.jobs.stop import Stop
from gpusearch.runtime import allocator as allocator
from gpusearch.runtime import scheduler
from gpusearch.runtime import search as engine
from gpusearch.runtime.allocator import Allocator, Assignee
from gpusearch.runtime.status import Watcher
from gpusearch.store.reader import open_run
from tests.search.fakes import FOREVER, FakeWorker, fake_run, solved_below
from tests.search.replaying import Recording, Replayer, replayed_run
from tests.support import answer, invoke

SMALL = ["--board", "12x12", "--max-size", 4, "--seed", 3, "--budget", 50, "--backend", "cpu"]
INSTANT = 1e12  # steps a second


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "run.h5"
    assert 0 < answer("run", *SMALL, "--restarts", 500, "-o", path)["games"] < 500
    return Recording.of(path)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.h5"


def long_restarts(recording, solved, steps):
    """Of 500 restarts, only `solved` have games. Each takes `steps(number)`."""
    rows = recording.rows.copy()
    rows["outcome"] = np.isin(range(500), solved)
    rows["steps"] = [steps(number) for number in range(500)]
    return replace(recording, rows=rows)


def test_many_gpus_give_the_file_that_one_thread_gives(recording, tmp_path):
    crews = [Replayer(recording, 1, INSTANT)], [Replayer(recording, 64, INSTANT) for _ in range(8)]
    stop = Stop(games=3000)
    one, many = (replayed_run(tmp_path / f"{len(c)}.h5", recording, c, stop)[1] for c in crews)
    assert (one.signature, one.games) == (many.signature, 3000)


def test_the_backlog_is_bounded_by_games_across_all_workers(recording, path, monkeypatch):
    for module in allocator, scheduler:
        monkeypatch.setattr(module, "BACKLOG_GAMES", 800)
    monkeypatch.setattr(allocator, "_LEAST_ASSIGNMENT", 1)
    games = replace(recording, rows=recording.rows.copy())
    games.rows["outcome"] = Outcome.SOLVED
    gpus, ahead, accept = (
        [Replayer(games, 16, INSTANT) for _ in range(8)],
        [],
        engine.Search._accept,
    )

    def slowly(search, *delivery):
        time.sleep(0.005)
        ahead.append(sum(sum(gpu.ended) for gpu in gpus) - search.status.restarts)
        return accept(search, *delivery)

    monkeypatch.setattr(engine.Search, "_accept", slowly)
    replayed_run(path, games, gpus, Stop(10_000))
    # The backlog, a launch of each worker, and the batch in hand; eight batches each are 6,400.
    assert 400 < max(ahead) < 3 * 800


def test_a_batch_that_never_arrives_is_run_again(path):
    class Lossy(FakeWorker):
        def launch(self):
            def fail():
                raise GpusearchError("The copy failed.")

            return Shipment.of(self.advance())._replace(fetch=fail)

        def release(self, numbers):
            return {}

    said = []
    _, summary = fake_run(
        path, Lossy(), FakeWorker(pause=0.01), restarts=600, watcher=Watcher(say=said.append)
    )
    assert (summary.restarts, summary.games) == (600, len(solved_below(600)))
    assert "The copy failed." in said[0]


@pytest.mark.parametrize("stop", [Stop(games=1), Stop(restarts=12)], ids=["games", "tail"])
def test_threads_take_over_what_the_result_waits_for(recording, path, stop):
    slow = long_restarts(recording, [11], lambda number: 10**7)
    gpu, threads = Replayer(slow, 64, 1e4), [Replayer(slow, 1, 1e8) for _ in range(2)]
    _, summary = replayed_run(path, slow, [gpu, *threads], replace(stop, seconds=100))
    assert (summary.restarts, summary.games, summary.steps) == (12, 1, 12 * 10**7)
    assert sum(gpu.ended) == 0 < len(gpu.ended) - 1


def test_a_race_takes_a_quick_game_from_any_slot(recording, path):
    lucky = long_restarts(recording, [0, 40], lambda number: 100 if number == 40 else 10**14)
    workers = [Replayer(lucky, 64, 1e5), Replayer(lucky, 1, 1e6)]
    _, summary = replayed_run(path, lucky, workers, Stop(games=1, seconds=100), race=True)
    assert summary.complete and open_run(path).game(0).numbers.tolist() == [40]


def test_a_race_stores_exactly_its_games_and_stays_a_race(path):
    def stuck():
        return FakeWorker(slots=40, length=lambda n: FOREVER if n < 20 else 1)

    wanted = solved_below(500, 20)
    for games, options in (3, {"race": True}), (7, {"resume": True}), (2, {"resume": True}):
        fake_run(path, stuck(), games=games, seconds=100, **options)
        found = [n for block in open_run(path).game_blocks() for n in block.numbers.tolist()]
        assert found == wanted[: 3 if options.get("race") else 7]


def test_a_race_from_the_command_line_and_from_python(path):
    assert answer("run", *SMALL, "--race", "--games", 5, "-o", path)["games"] == 5
    assert answer("verify", path)["perfect"] == 5
    assert "--games" in invoke("run", *SMALL, "--race", expect=2).stderr
    problem = gpusearch.Problem(board="12x12", max_size=4)
    assert len(list(gpusearch.find_games(problem, games=4, race=True, backend="cpu"))) == 4
    with pytest.raises(InputError, match="--games"):
        gpusearch.find_games(problem, race=True)


def dealt(*slots):
    allocator = Allocator({})
    allocator.assignees += [Assignee(str(n), ready=True, slots=s) for n, s in enumerate(slots)]
    with allocator.change:
        allocator.offer(Ranges.span(0, 10**6), Ranges())
    return allocator, *allocator.assignees


def test_a_gpu_leaves_the_lowest_numbers_to_the_threads():
    allocator, gpu, first, second = dealt(4224, 1, 1)
    assert allocator.assign(gpu, 4224, True)[0] == Ranges.span(4, 4228)
    assert [allocator.assign(thread, 1, True)[0].start for thread in (first, second)] == [0, 1]
    allocator.finish(first, Ranges.of([0]))
    assert not allocator.misplaced(gpu)  # a short restart ends sooner where it is
    for _ in range(3):
        allocator.assign(gpu, 0, False)
    assert allocator.misplaced(gpu) == Ranges.of([4])


def test_threads_rest_while_a_gpu_floods_the_host():
    allocator, gpu, thread = dealt(4224, 1)
    gpu.ended = 10**5
    assert not allocator.available(thread)
    assert allocator.assign(gpu, 10**5, True)[0] == Ranges.span(0, 10**5)

import numpy as np
import pytest
from matplotlib.figure import Figure

from gpusearch import InputError, open_run, plot, read, report, stats
from tests.studies.conftest import made, mirrored, weighted  # noqa: F401
from tests.studies.files import WEIGHTS
from tests.support import DATA, answer, invoke

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_stats_are_the_commands_from_any_source(mirrored):
    told = answer("stats", mirrored, "--where", "holes>1", "--equal-openers", "--maps")
    with open_run(mirrored) as run:
        for source in mirrored, run, [run], run[:], iter(run):
            found = stats(source, where="holes>1", equal_openers=True, maps=True, colors=4)
            found["groups"][0]["files"] = [mirrored.name]
            assert found == told
        assert stats(*run[:3])["games"] == stats(run.boards(0, 3))["games"] == 3
    boards = DATA / "perfect_boards.txt"
    assert stats(read(boards))["games"] == stats([boards])["games"] == len(read(boards))


def test_weights_travel_with_their_games(weighted):
    with open_run(weighted) as run:
        expected, measures = WEIGHTS / WEIGHTS.mean(), run.measures()
        np.testing.assert_allclose(measures["weight"], expected)
        np.testing.assert_allclose([game.weight for game in run], expected)
        np.testing.assert_allclose([game.weight for game in read(run, where="holes>0")], expected)
        assert run[-1].weight == run.measures(-1)["weight"][0] == pytest.approx(expected[-1])
        mean = np.average(measures["holes"], weights=measures["weight"])
        for source in run, run[:]:
            assert stats(source)["groups"][0]["holes"]["value"] == pytest.approx(mean)


def test_a_plot_is_a_figure_or_goes_on_given_axes(mirrored, tmp_path):
    figure = plot("size", mirrored, output="size.svg")
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert "Piece size" in (tmp_path / "size.svg").read_text()
    for kind, columns, panels in ("size", 1, 1), ("holes", 1, 3), ("holes", 3, 3), ("traces", 1, 1):
        axes = (mine := Figure()).subplots(1, columns)
        assert plot(kind, mirrored, ax=axes) is mine
        assert sum(bool(each.get_title()) for each in mine.axes) == panels
    assert plot("trace", mirrored, restart=5).axes[0].get_xlabel() == "steps of restart 5"


def test_different_samplers_are_pointed_out_everywhere(mirrored, weighted, tmp_path):
    assert stats(mirrored)["warning"] is None
    assert "gpusearch sample" in stats(mirrored, weighted)["warning"]
    assert "different samplers" in invoke("stats", mirrored, weighted).stdout
    assert "different samplers" in invoke("plot", "size", mirrored, weighted, "-o", "a.svg").stderr
    assert "different samplers" in (tmp_path / "a.svg").read_text()
    plot("inner", mirrored, weighted, ax=(axes := Figure().subplots(1, 2)))
    assert "Different samplers" in axes[0].texts[-1].get_text()
    page = report(mirrored, weighted, output="page.html").read_text()
    assert "different samplers" in page[: page.index("<main>")]


@pytest.mark.parametrize(
    "call",
    [
        lambda file: stats(),
        lambda file: stats(3),
        lambda file: stats([None]),
        lambda file: stats(file, maps="no"),
        lambda file: stats(file, family="C2"),
        lambda file: plot(file),
        lambda file: plot("size", file, ax=3),
        lambda file: plot("holes", file, ax=Figure().subplots(2)),
        lambda file: plot("size", file, restart=1),
        lambda file: plot("trace", file, where="holes>1"),
        lambda file: plot("trace", 3),
        lambda file: report(file, output=None),
        lambda file: report(open_run(file), output=file, overwrite=True),
    ],
)
def test_a_wrong_value_is_bad_input(mirrored, call):
    with pytest.raises(InputError):
        call(mirrored)

"""The notebook, in a real kernel and at a small size."""

import re

import nbformat
from nbclient import NotebookClient

from tests.support import ROOT


def test_the_tour_runs_on_the_public_api_and_draws_each_result_once(tmp_path, monkeypatch):
    monkeypatch.setenv("TOUR_GAMES", "40")
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        assert not re.search(r"\._|(from|import) gpusearch\.", cell.source)
        shown = [kind for output in cell.outputs for kind in output.get("data", ())]
        assert shown.count("image/png") == bool(re.search(r"plot\(|plt\.", cell.source)), (
            cell.source
        )
        if cell.source.startswith("gpusearch.read("):
            assert cell.outputs[-1].data["text/html"].count("<svg") == 3
    assert not list(tmp_path.iterdir())

"""The notebooks run from top to bottom away from the checkout, and their stored outputs show faces."""

import json
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def code_cells(name):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    nbformat.validate(notebook)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.fixture
def execute(monkeypatch, tmp_path):
    """Run a notebook in this process, which spares a kernel's start, and give its variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plt.switch_backend("agg")

    def run(name):
        variables = {}
        for cell in code_cells(name):
            exec(compile(cell.source, f"{name}, {cell.id}", "exec"), variables)
        return variables

    yield run
    plt.close("all")


@pytest.mark.parametrize("name", ["tour.ipynb", "methods.ipynb"])
def test_the_stored_outputs_are_of_one_clean_run(name):
    cells = code_cells(name)
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(output.output_type == "error" or output.get("name") == "stderr" for output in outputs)
    assert json.dumps(outputs).count("data:image/jpeg") >= 12


def test_the_tour(execute):
    variables = execute("tour.ipynb")
    assert variables["run"].name == variables["own"].name == ["Grace", "Eileen"] * 6
    assert variables["labelled"].by_person.sum() == 2


def test_the_methods_compared(execute):
    variables = execute("methods.ipynb")
    accuracy = variables["figures"]["accuracy"]
    assert len(accuracy) == 5 and accuracy["dialogue, subtitles"] == accuracy.max() == 1
    assert len(variables["history"]) == 4

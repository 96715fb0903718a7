"""The notebooks are stored clean, and run from top to bottom."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[3] / "notebooks"


def code_cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.fixture
def execute(monkeypatch, tmp_path):
    """Run a notebook in this process, which spares a kernel's start, and give its variables."""
    monkeypatch.chdir(NOTEBOOKS)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plt.switch_backend("agg")

    def run(name):
        variables = {}
        for cell in code_cells(NOTEBOOKS / name):
            exec(compile(cell.source, f"{name}, {cell.id}", "exec"), variables)
        return variables

    yield run
    plt.close("all")


@pytest.mark.parametrize("name", ["tour.ipynb", "methods.ipynb"])
def test_no_output_is_stored(name):
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(NOTEBOOKS / name))


def test_the_tour(execute):
    variables = execute("tour.ipynb")
    assert set(variables["run"].name) >= {"Alba", "Boris", "Chandra", "Dmitri"}
    assert variables["labelled"].by_person.sum() == 5


def test_the_methods_compared(execute):
    variables = execute("methods.ipynb")
    assert variables["results"]["em naive_bayes, transcript"].figures["accuracy"] > 0.7
    assert len(variables["results"]) == 6 and min(variables["active"]) > 0.7

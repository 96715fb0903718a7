import json
import shutil

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

import facenamer
from facenamer.cli.main import run
from facenamer.evaluation import evaluate
from facenamer.naming.dialogue.weights import load_weights
from facenamer.training import choices
from facenamer.training.choices import Observations, conditional_logit
from tests.synthetic import write_show


@pytest.fixture
def shows(tmp_path, monkeypatch):
    """Two labelled shows in the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truth").mkdir()
    for seed, name in enumerate(("one", "two")):
        folder, truth = write_show(tmp_path / "made", scenes=6, seed=seed)
        shutil.move(folder, name)
        shutil.move(truth, f"truth/{name}.names.csv")
    return tmp_path


def test_a_fit_from_neutral_values_names_a_show_that_it_has_not_seen(shows, capsys):
    assert run(["fit", "one", "two", "start=neutral", "steps=30", "folds=folds"]) == 0
    header, *rows = capsys.readouterr().out.splitlines()[:3]
    assert header.split()[-3:] == ["named_precision", "named_recall", "calibration_error"]
    assert [row.split()[0] for row in rows] == ["one", "two"]
    assert json.loads((shows / "folds/without-two.json").read_text())["fitted_on"] == ["one"]

    weights = load_weights(shows / "weights.json")
    assert weights != load_weights()
    assert weights["addressee"]["in_the_exchange"] > 0 and weights["picture"]["lips_long"] > 0
    named = facenamer.name("two", transcripts="ignore", dialogue_weights="folds/without-two.json")
    figures = evaluate(named, "truth/two.names.csv").figures
    assert figures["named_precision"] == 1 and figures["named_recall"] > 0.7
    assert rows[1].split()[6] == f"{figures['named_recall']:.3f}"


def test_one_run_with_labels_is_judged_by_halves(shows, capsys):
    facenamer.name("one", labels="truth/one.names.csv", output="run")
    assert run(["fit", "run", "steps=3", "output=mine.json"]) == 0
    assert [row.split()[0] for row in capsys.readouterr().out.splitlines()[1:3]] == ["run-odd", "run-even"]
    assert load_weights(shows / "mine.json").keys() == load_weights().keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give one or more"),
        (["three"], "three: no such file"),
        (["one", "truth=made"], "one: has no true names"),
        (["one", "two", "truth=truth/one.names.csv"], "truth= is a folder"),
        (["one", "steps=0"], "steps=0: should be greater"),
        (["one/s01e01.faces.csv", "truth=truth/one.names.csv"], "label two episodes or two shows"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(shows, capsys, arguments, cause):
    assert run(["fit", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not (shows / "weights.json").exists()


def test_a_file_that_happens_to_have_the_default_name_is_kept(shows, capsys):
    (shows / "weights.json").write_text("mine")
    assert run(["fit", "one", "two"]) == 1
    assert "exists already" in capsys.readouterr().err
    assert (shows / "weights.json").read_text() == "mine"


def test_a_choice_between_one_candidate_and_nobody_is_a_logistic_regression():
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 3))
    is_right = random.random(400) < 1 / (1 + np.exp(-features @ [1.0, -2.0, 0.0] - 0.5))
    table = torch.tensor(np.column_stack([np.ones(400), features])).float()[:, None]
    observations = Observations(table, torch.tensor(np.column_stack([is_right, ~is_right])), torch.ones(400))
    reference = LogisticRegression(C=1 / (2 * choices.RIDGE), tol=1e-8).fit(features, is_right)
    found = conditional_logit([observations], torch.zeros(4))
    np.testing.assert_allclose(found, [*reference.intercept_, *reference.coef_[0]], atol=0.01)

import gzip

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from facenamer.text.linear import LinearModel, fitted
from facenamer.text.vocabulary import common_words
from scripts.text_corpus import read_corpus, without_last_seasons
from scripts.text_examples import Whereabouts, whereabouts
from scripts.text_fitting import Examples, fit

FEATURES = ["bias", "a", "b", "c"]
TRUE_WEIGHTS = np.array([[0, 0.5, -0.5], [0, 2, 0], [0, -1, 1.5], [0, 0, -2]])


def drawn(count):
    """Which features each example has, and its class."""
    rng = np.random.default_rng(0)
    present = np.c_[np.ones(count), rng.random((count, 3)) < 0.5]
    return present, np.array([rng.choice(3, p=row) for row in softmax(present @ TRUE_WEIGHTS, axis=1)])


def named(present):
    return [[feature for feature, has in zip(FEATURES, row, strict=True) if has] for row in present]


def test_true_labels_give_scikit_learns_regression():
    present, classes = drawn(500)
    model = fit(Examples(named(present), list(np.eye(3)[classes])), frozenset(), penalty=2, least_uses=1)
    reference = LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8).fit(present, classes)
    assert model.probabilities(named(present)) == pytest.approx(reference.predict_proba(present), abs=0.01)


def test_weak_labels_give_the_true_probabilities():
    present, classes = drawn(8000)
    emission = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.1, 0.1, 0.8]])
    rng = np.random.default_rng(1)
    seen = [rng.choice(3, p=emission[each]) for each in classes]
    model = fit(Examples(named(present), list(emission.T[seen])), frozenset(), penalty=0.1, least_uses=1)
    assert model.probabilities(named(present)) == pytest.approx(softmax(present @ TRUE_WEIGHTS, axis=1), abs=0.08)


def test_a_sign_holds_against_the_data():
    examples = Examples([["bias", "a"], ["bias"], ["bias"]] * 20, [(1, 0), (0, 1), (0, 1)] * 20)
    assert fit(examples, frozenset(), 1, 1).weights["a"][0] < -1
    assert "a" not in fit(examples, frozenset(), 1, 1, sign_of=lambda feature: feature == "a").weights


def test_an_unknown_feature_counts_for_nothing():
    assert LinearModel({"a": [np.log(3)]}).probabilities([["a", "z"], ["z"]])[:, 1] == pytest.approx([0.75, 0.5])


@pytest.mark.parametrize("task", ["turns", "references"])
def test_the_shipped_weights_hold_only_everyday_words(task):
    features = [feature for weights in fitted(task).values() for feature in weights if feature.startswith("word ")]
    assert features
    assert {feature.rpartition(" ")[2] for feature in features} <= common_words()


def test_a_corpus_gives_split_cues_whereabouts_and_a_season_to_hold_out(tmp_path):
    rows = ["s01e01,0,1,1,Ann,- Tom? - Yes.", "s01e01,2,3,1,Tom,Here.", "s01e01,4,5,2,Joe,Hi.", "s02e01,0,1,1,Ann,Hi."]
    with gzip.open(tmp_path / "show.csv.gz", "wt") as file:
        file.write("\n".join(["episode,start_s,end_s,scene,speaker,text", *rows]))
    (episode,) = without_last_seasons(read_corpus(tmp_path))
    assert [line.text for line in episode.lines] == ["Tom?", "Yes.", "Here.", "Hi."]
    assert episode.speakers == ["Ann", "Tom", "Tom", "Joe"]
    assert whereabouts(episode, 0, "Tom") == Whereabouts.NEXT_TURN
    assert whereabouts(episode, 2, "Ann") == Whereabouts.PREVIOUS_TURN
    assert whereabouts(episode, 2, "Joe") == Whereabouts.ABSENT

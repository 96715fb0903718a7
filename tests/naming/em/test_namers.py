"""method=em and method=exemplar on whole shows."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from facenamer.episode import Exemplars, Hints
from facenamer.errors import InputError
from facenamer.labels import read_labels
from facenamer.naming.em.candidates import resolve_candidates
from facenamer.pipeline import load_show
from facenamer.script import Character, Script
from facenamer.settings import Settings

both_methods = pytest.mark.parametrize("method", ["em", "exemplar"])


def name(show, hints=None, method="em", **keys):
    """By the method's own scores."""
    return Settings(method=method).part("method").function()(show, Settings(min_confidence=0, **keys), hints or Hints())


def names_of(naming):
    return [naming.names[index] for index in naming.decide()[0]]


def recall(naming, truth):
    names = names_of(naming)
    return np.mean([names[row] == true for row, true in truth.items() if true != "unknown"])


def with_tracks(show, **columns):
    def changed(index, episode):
        tracks = replace(episode.footage.tracks, **{key: column[show.rows(index)] for key, column in columns.items()})
        return replace(episode, footage=replace(episode.footage, tracks=tracks))

    return replace(show, episodes=tuple(changed(*each) for each in enumerate(show.episodes)))


def without_text(show):
    return replace(show, episodes=tuple(replace(episode, script=Script()) for episode in show.episodes))


@pytest.mark.parametrize("em_init", ["clusters", "naive_bayes"])
@pytest.mark.parametrize("likelihood", ["joint", "pictured_named", "naive_bayes", "naive_bayes_pictured_named"])
def test_every_likelihood_names_the_cast_from_every_start(show, truth, likelihood, em_init):
    naming = name(show, likelihood=likelihood, em_init=em_init)
    np.testing.assert_allclose(naming.probability.sum(axis=1), 1)
    assert recall(naming, truth) > 0.97


@pytest.mark.parametrize("keys", [{"em_adapt_rounds": 2}, {"method": "exemplar", "exemplar_classifier": "nearest"}])
def test_the_other_classifiers_name_the_cast(show, truth, keys):
    assert recall(name(show, **keys), truth) > 0.97


@both_methods
def test_the_cast_is_named_and_most_strangers_are_not(show, truth, method):
    naming = name(show, method=method)
    names = names_of(naming)
    assert recall(naming, truth) > 0.97
    assert np.mean([names[row] == "unknown" for row, true in truth.items() if true == "unknown"]) > 0.5


def test_links_alone_leave_tracks_without_text_unknown(show):
    half = replace(show, episodes=(show.episodes[0], without_text(show).episodes[1]))
    assert set(names_of(name(half, em_unlinked="unknown"))[half.rows(1)]) == {"unknown"}
    assert set(names_of(name(half))[half.rows(1)]) == set(show.names)


@both_methods
def test_a_label_stays_against_the_transcript_and_is_a_seed(show, truth, method):
    row = next(row for row, true in truth.items() if true == "Alba")
    naming = name(show, Hints(labels={row: "Boris"}), method)
    assert naming.probability[row, show.names.index("Boris")] == 1
    assert naming.seeds == (row,)


@both_methods
@pytest.mark.parametrize("source", ["labels", "exemplars"])
def test_seeds_name_a_character_whom_no_text_names(show, files, method, source):
    rows = [row for row, person in read_labels(files[1], show, "person").items() if person == "stranger0"]
    exemplars = Exemplars(("Extra",) * 3, show.column("descriptor")[rows[:3]])
    hints = Hints(dict.fromkeys(rows[:3], "Extra")) if source == "labels" else Hints(exemplars=exemplars)
    naming = name(replace(show, cast=(*show.cast, Character("Extra"))), hints, method)
    found = {row for row, given in enumerate(names_of(naming)) if given == "Extra"}
    assert found <= set(rows) and len(found) >= 0.8 * len(rows)


@both_methods
def test_without_a_transcript_it_says_so(files, method):
    settings = Settings(transcripts="ignore")
    with pytest.raises(InputError, match=f"method={method} needs a transcript's speakers.*transcripts=ignore"):
        Settings(method=method).part("method").function()(load_show(files[0], settings), settings, Hints())


@both_methods
@pytest.mark.parametrize("labelled", [("Alba",), ("Alba", "Boris")])
def test_labels_alone_name_their_own_people_and_nobody_else(show, truth, method, labelled, caplog):
    labels = {row: true for row, true in truth.items() if true in labelled and row % 8 == 0}
    names = names_of(name(without_text(show), Hints(labels), method))
    assert np.mean([names[row] == (true if true in labelled else "unknown") for row, true in truth.items()]) > 0.9
    assert "labelled faces alone" in caplog.text


@both_methods
def test_the_users_groups_shape_the_group_column(show, truth, method):
    one, other = ([row for row, true in truth.items() if true == each] for each in ("Alba", "Boris"))
    group = name(show, Hints(groups={one[0]: 0, one[-1]: 1, other[-1]: 0}), method).group
    assert group[one[0]] == group[other[-1]] != group[one[-1]]


@pytest.mark.parametrize("em_picks", ["active", "random"])
def test_answers_come_from_the_truth_only_when_asked_for(show, truth, em_picks):
    lies = dict.fromkeys(truth, "Dmitri")
    np.testing.assert_array_equal(name(show, Hints(truth=lies)).probability, name(show).probability)
    naming = name(show, Hints(truth=lies), em_labelled=0.1, em_picks=em_picks, em_init="seeds")
    assert len(naming.seeds) == round(0.1 * show.track_count)
    assert {names_of(naming)[row] for row in naming.seeds} == {"Dmitri"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"em_labelled": 0.1}, "needs truth="),
        ({"em_init": "seeds"}, "there are no seeds"),
        ({"em_appearance": "clothing"}, "s01e01 has no clothing"),
        ({"em_appearance": "both"}, "s01e01 has no clothing"),
    ],
)
def test_what_cannot_be_done_is_said(show, keys, message):
    with pytest.raises(InputError, match=message):
        name(show, **keys)


@pytest.mark.parametrize("likelihood", ["joint", "naive_bayes"])
def test_clothing_tells_apart_what_faces_do_not(show, truth, likelihood):
    random = np.random.default_rng(0)
    wardrobe = dict(zip(show.names, random.dirichlet(np.full(24, 0.3), len(show.names)), strict=True))
    clothing = np.array([random.dirichlet(200 * wardrobe[truth[row]] + 0.01) for row in range(show.track_count)])
    clothing[::20] = np.nan
    dressed = with_tracks(show, clothing=clothing, descriptor=random.normal(size=(show.track_count, 64)))
    found = {
        appearance: recall(
            name(dressed, likelihood=likelihood, em_appearance=appearance, em_unlinked="classify"), truth
        )
        for appearance in ("face", "clothing", "both")
    }
    assert found["clothing"] > 0.9
    assert found["both"] > found["face"]


def test_single_faces_stand_for_a_track_where_it_has_them(show, truth):
    descriptor = show.column("descriptor")
    samples = np.repeat(descriptor[:, None], 4, axis=1)
    samples[::2, 2:] = np.nan
    assert recall(name(with_tracks(show, samples=samples, descriptor=descriptor * 0)), truth) > 0.97


@pytest.mark.parametrize("likelihood", ["joint", "naive_bayes"])
def test_faces_that_are_all_alike_still_get_probabilities(show, likelihood):
    naming = name(
        with_tracks(show, descriptor=np.ones((show.track_count, 8))), likelihood=likelihood, em_adapt_rounds=1
    )
    np.testing.assert_allclose(naming.probability.sum(axis=1), 1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("keys", [{}, {"likelihood": "joint"}, {"em_adapt_rounds": 1}, {"method": "exemplar"}])
def test_cuda_agrees_with_the_cpu(show, keys):
    on_cuda, on_cpu = (name(show, device=device, **keys).probability for device in ("cuda", "cpu"))
    assert np.abs(on_cuda - on_cpu).mean() < 0.01


def test_candidates_are_resolved_and_faces_without_any_are_classified():
    random = np.random.default_rng(0)
    person = np.arange(200) % 5
    candidates = np.eye(5, dtype=bool)[person] | np.eye(5, dtype=bool)[random.integers(5, size=200)]
    candidates[:20] = False
    probability = resolve_candidates(random.normal(size=(5, 32))[person] + random.normal(size=(200, 32)), candidates)
    assert (probability.argmax(axis=1) == person).mean() > 0.95
    assert probability[20:][~candidates[20:]].max() == 0


@pytest.mark.parametrize(("rounds", "floor"), [(0, 0.63), (10, 0.8)])
def test_the_lost_faces(shared, rounds, floor):
    with np.load(shared / "data/mil/lost_ambiguous.npz") as lost:
        probability = resolve_candidates(lost["X"], lost["candidates"], Settings(em_adapt_rounds=rounds))
        assert (probability.argmax(axis=1) == lost["y"]).mean() >= floor


def test_the_big_bang_theory(shared):
    show = load_show(shared / "data/kit/bbt")
    truth = read_labels(shared / "data/kit/truth/bbt.names.csv", show)
    for method in ("em", "exemplar"):
        names = names_of(name(show, method=method))
        assert np.mean([names[row] == true for row, true in truth.items()]) >= 0.78

"""EM's steps, and the features that they count."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.naive_bayes import CategoricalNB

from facenamer.naming.active import centred_unit
from facenamer.naming.em import codes as codes_module
from facenamer.naming.em.codes import Appearance, bin_features, binned_codes, cluster_codes, cluster_faces, similarity
from facenamer.naming.em.fit import Problem, cooccurrences, fit_after, iterate, maximise
from facenamer.naming.em.links import Members, stack_links

FACES, NAMES = 60, 8


def people(random, faces=FACES, noise=0.5):
    person = np.arange(faces) % 4
    descriptors = random.normal(size=(4, 24))[person] + noise * random.normal(size=(faces, 24))
    return torch.tensor(centred_unit(descriptors), dtype=torch.float32), person


def random_problem(random, sizes):
    sides = []
    for counts, pool in zip(np.transpose(sizes), (FACES - 5, NAMES), strict=True):
        members = np.concatenate([random.permutation(pool)[:count] for count in counts])
        sides.append(Members(np.repeat(np.arange(len(counts)), counts), members, random.normal(size=len(members))))
    seeds = torch.zeros(FACES, NAMES)
    seeds[range(FACES - 5, FACES), random.integers(NAMES, size=5)] = 1
    return Problem(
        stack_links(*sides, "cpu"), torch.tensor(np.bincount(sides[1].index, minlength=NAMES)).float(), seeds
    )


@settings(max_examples=25)
@given(st.integers(0, 2**31), st.sampled_from(["bins", "clusters", "clothes"]), st.booleans())
def test_the_likelihood_never_falls(seed, features, with_crowd):
    random = np.random.default_rng(seed)
    face, _ = people(random)
    clothing = torch.tensor(random.dirichlet(np.ones(6), FACES)).float().index_fill(0, torch.arange(9), torch.nan)
    appearance = Appearance(face, clothing, 0.3) if features == "clothes" else Appearance(face)
    codes = cluster_codes(appearance, 1.0) if features == "clusters" else binned_codes(appearance, 3, None)
    problem = random_problem(random, [*random.integers(0, 4, (50, 2)), *[(9, 7)] * with_crowd])
    history = fit_after(iterate(problem, codes, cooccurrences(problem), smoothing=2.0), 10).log_likelihoods
    assert np.diff(history).min() > -1e-3
    assert history[-1] > history[0]


def test_the_m_step_is_scikit_learns_naive_bayes():
    random = np.random.default_rng(0)
    values = torch.tensor(random.normal(size=(FACES, 5))).float()
    codes, soft = bin_features(values, 3, weight=1.0), random.random((FACES, NAMES))
    problem = random_problem(random, [(1, 1)])
    model = maximise(problem, codes, torch.tensor(soft).float() - problem.seeds, smoothing=3.0)
    bins = codes.one_hot.argmax(dim=2).numpy()
    reference = CategoricalNB(alpha=1.0, fit_prior=False)
    reference.fit(np.repeat(bins, NAMES, axis=0), np.tile(np.arange(NAMES), FACES), soft.ravel())
    np.testing.assert_allclose(model.face_log_ratio(codes).softmax(dim=1), reference.predict_proba(bins), atol=1e-5)


def test_bins_are_equally_full_and_ties_share_one():
    spread, histogram, constant = torch.arange(12.0), torch.tensor([0.0] * 9 + [1, 2, 3]), torch.ones(12)
    codes = bin_features(torch.stack([spread, histogram, constant], dim=1), 3)
    assert codes.one_hot.sum(dim=0).tolist() == [[4, 4, 4], [9, 0, 3]]


def test_copies_of_a_feature_count_once():
    values = torch.tensor(np.random.default_rng(0).normal(size=(5000, 20))).float()
    assert float(bin_features(values, 3).weight.sum()) == pytest.approx(20, rel=0.01)
    assert float(bin_features(values.repeat(1, 5), 3).weight.sum()) == pytest.approx(20, rel=0.01)


def test_similarity_is_equations_1_and_2():
    face = torch.tensor([[1.0, 0], [0.6, 0.8], [0, 1]])
    clothing = torch.tensor([[1.0, 0], [0.5, 0.5], [0, 1]])
    first_row = similarity(Appearance(face, clothing, 0.25), torch.arange(3), torch.arange(3))[0]
    np.testing.assert_allclose(first_row, 0.25 * np.array([1, 0.6, 0]) + 0.75 * np.exp([0, -0.25, -1]), atol=1e-6)


def test_clusters_are_scikit_learns_group_average():
    face, _ = people(np.random.default_rng(0), noise=2.0)
    distances = (1 - face @ face.T).numpy()[np.triu_indices(FACES, 1)]
    cut = float(distances.mean() - distances.std())
    reference = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=cut)
    assert adjusted_rand_score(reference.fit_predict(face), cluster_faces(Appearance(face), 1.0)) == 1


def test_faces_past_the_limit_join_their_clusters(monkeypatch):
    monkeypatch.setattr(codes_module, "MOST_CLUSTERED", 50)
    face, person = people(np.random.default_rng(0), faces=400, noise=0.3)
    assert adjusted_rand_score(person, cluster_faces(Appearance(face), 1.0)) == 1

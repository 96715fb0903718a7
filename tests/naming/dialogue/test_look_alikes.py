import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans

from facenamer.naming.grouping.parting import part_look_alikes, two_means
from facenamer.naming.grouping.plda import Means, Plda

DIM = 32


@pytest.mark.parametrize("seed", range(5))
def test_the_log_ratio_is_that_of_two_normal_densities(seed):
    random = np.random.default_rng(seed)
    plda = Plda(np.zeros(4), np.eye(4), between=random.uniform(0.5, 3, 4))
    means = Means(random.normal(size=(2, 4)), random.uniform(0.5, 9, 2))
    noise = np.diag(np.repeat(means.noise, 4))
    one_person, two_people = (np.kron(shared, np.diag(plda.between)) + noise for shared in (np.ones((2, 2)), np.eye(2)))
    both = means.position.ravel()
    expected = multivariate_normal(cov=one_person).logpdf(both) - multivariate_normal(cov=two_people).logpdf(both)
    assert plda.log_ratio(means[np.array([0])], means[np.array([1])])[0] == pytest.approx(expected)


def test_all_pairs_at_once_agree_with_each_pair():
    random = np.random.default_rng(0)
    plda = Plda(np.zeros(4), np.eye(4), between=random.uniform(0.5, 3, 4))
    means = Means(random.normal(size=(6, 4)), np.ones(6))
    np.testing.assert_allclose(plda.all_pairs(means), plda.log_ratio(means[:, None], means[None, :]), atol=1e-9)


def faces(random, apart):
    """Forty appearances, of which the odd ones lie so many standard deviations off."""
    return random.normal(size=(40, DIM)) + apart * np.eye(DIM)[0] * (np.arange(40) % 2)[:, None]


@pytest.mark.parametrize("seed", range(5))
def test_two_means_agree_with_scikit_learn(seed):
    points = faces(np.random.default_rng(seed), apart=8)
    assert len(set(zip(two_means(points), KMeans(2, n_init=5, random_state=0).fit_predict(points), strict=True))) == 2


@pytest.mark.parametrize("seed", range(5))
def test_look_alikes_who_are_seen_together_are_parted(seed):
    together = np.arange(8).reshape(4, 2)
    group = part_look_alikes(faces(np.random.default_rng(seed), apart=8), np.zeros(40, int), together)
    assert group.tolist() == [0, 1] * 20


def test_one_person_in_a_mirror_is_seldom_parted_and_two_poses_never():
    together, one_group = np.arange(12).reshape(6, 2), np.zeros(40, int)
    parted = [part_look_alikes(faces(np.random.default_rng(seed), 0), one_group, together).any() for seed in range(100)]
    assert np.mean(parted) < 0.15
    assert not part_look_alikes(faces(np.random.default_rng(0), 8), one_group, np.zeros((0, 2), int)).any()


@pytest.mark.parametrize("together", [[[0, 1], [2, 3]], [[0, 1], [0, 3], [0, 5], [0, 7], [0, 9]]])
def test_a_face_with_two_looks_is_not_parted_by_a_stray_track_or_two(together):
    assert not part_look_alikes(faces(np.random.default_rng(0), 8), np.zeros(40, int), np.array(together)).any()

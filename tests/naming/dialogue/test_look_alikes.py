import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans

from facenamer.naming.grouping.parting import gap, part_look_alikes, two_means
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


def parted(points, together):
    plda = Plda(np.zeros(DIM), np.eye(DIM), between=np.full(DIM, 2.0))
    return part_look_alikes(plda, Means(points, np.ones(40)), np.zeros(40, int), np.array(together, int).reshape(-1, 2))


def person(seed, apart):
    random = np.random.default_rng(seed)
    return faces(random, apart) + random.normal(0, 2**0.5, DIM)


@pytest.mark.parametrize("seed", range(5))
def test_look_alikes_who_are_seen_together_twice_are_parted(seed):
    assert parted(person(seed, apart=8), [[0, 1], [2, 3]]).tolist() == [0, 1] * 20


def test_one_person_in_a_mirror_is_seldom_parted():
    assert np.mean([parted(person(seed, 0), np.arange(12)).any() for seed in range(100)]) < 0.15


@pytest.mark.parametrize("seed", range(20))
def test_a_gap_parts_look_alikes_who_never_meet_and_a_range_of_poses_stays_whole(seed):
    assert parted(person(seed, apart=8), []).tolist() == [0, 1] * 20
    turning = person(seed, apart=0) + np.linspace(0, 12, 40)[:, None] * np.eye(DIM)[0]
    assert not parted(turning, []).any()


def test_three_look_alikes_are_parted():
    who = np.arange(40) % 3
    assert parted(person(0, apart=0) + 12 * np.eye(DIM)[who], []).tolist() == who.tolist()


def test_the_gap_is_the_distance_in_deviations_and_none_in_noise():
    random = np.random.default_rng(0)
    side = np.arange(4000) % 2 == 1
    assert gap(3 * random.normal(size=(4000, DIM)) + 18 * side[:, None] * np.eye(DIM)[0], side) == pytest.approx(
        6, 0.05
    )
    noise = random.normal(size=(12, 512))
    assert gap(noise, noise[:, 0] > np.median(noise[:, 0])) < 1


@pytest.mark.parametrize("together", [[[0, 1]], [[0, 1], [0, 3], [0, 5], [0, 7], [0, 9]]])
def test_one_stray_track_parts_two_people_but_not_two_looks_of_one(together):
    assert not parted(person(0, apart=4), together).any()
    assert parted(person(0, apart=9), together).tolist() == [0, 1] * 20


def test_many_pairs_part_look_alikes_though_the_cut_misses_some_and_leave_a_double_whole():
    pairs = np.arange(24).reshape(-1, 2)
    across = person(0, apart=3.5)
    side = two_means(across)
    ones, others = np.flatnonzero(side), np.flatnonzero(~side)
    mostly_across = [*zip(ones[:8], others[:8], strict=True), *others[8:14].reshape(-1, 2)]
    assert parted(across, mostly_across).any()
    assert np.mean([parted(person(seed, 0), pairs).any() for seed in range(100)]) < 0.15

"""The E-step against brute force."""

import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from facenamer.naming.em.crowds import bethe_marginals
from facenamer.naming.em.links import Members, expect, stack_links
from facenamer.naming.em.schemes import MAX_SCHEMES, exact_marginals, link_marginals, list_schemes, scheme_count

seeds = st.integers(0, 2**31)


def brute_force(log_odds):
    """Try every name or none for every face, and drop the tries that use a name twice."""
    faces, names = log_odds.shape
    schemes = []
    for choice in itertools.product([None, *range(names)], repeat=faces):
        links = [(face, name) for face, name in enumerate(choice) if name is not None]
        if len({name for _, name in links}) == len(links):
            schemes.append((sum(log_odds[link] for link in links), links))
    log_sum = np.logaddexp.reduce([float(score) for score, _ in schemes])
    marginal = np.zeros((faces, names))
    for score, links in schemes:
        for link in links:
            marginal[link] += math.exp(score - log_sum)
    return marginal, log_sum


def random_odds(seed, *shape, scale=1.0, shift=0.0):
    return torch.from_numpy(np.random.default_rng(seed).normal(shift, scale, shape))


def test_two_faces_and_two_names_have_seven_schemes():
    assert len(list_schemes(2, 2)) == scheme_count(2, 2) == 7


@pytest.mark.parametrize(("faces", "names"), [(6, 6), (11, 4), (24, 3), (3, 24), (121, 2)])
def test_the_stated_sizes_are_the_largest_exact_ones(faces, names):
    assert len(list_schemes(faces, names)) == scheme_count(faces, names) <= MAX_SCHEMES
    assert scheme_count(max(faces, names) + 1, min(faces, names)) > MAX_SCHEMES


@given(st.integers(0, 4), st.integers(0, 4), st.sampled_from([0.1, 3, 300]), seeds)
def test_marginals_equal_brute_force(faces, names, scale, seed):
    log_odds = random_odds(seed, 2, faces, names, scale=scale)
    for odds, marginal, log_sum in zip(log_odds, *link_marginals(log_odds), strict=True):
        expected, expected_log_sum = brute_force(odds.numpy())
        np.testing.assert_allclose(marginal, expected, atol=1e-9)
        assert log_sum == pytest.approx(expected_log_sum, abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=12), seeds)
def test_frames_of_mixed_sizes_equal_brute_force(sizes, seed):
    random = np.random.default_rng(seed)
    log_odds = random.normal(size=(5, 4)) * 3
    faces, names = ([random.permutation(log_odds.shape[axis])[: size[axis]] for size in sizes] for axis in (0, 1))
    face_bias, name_bias = ([random.normal(size=len(each)) for each in side] for side in (faces, names))
    expected, expected_log_sum = np.zeros_like(log_odds), 0.0
    for face, name, row, column in zip(faces, names, face_bias, name_bias, strict=True):
        marginal, log_sum = brute_force(log_odds[np.ix_(face, name)] + row[:, None] + column)
        expected[np.ix_(face, name)] += marginal
        expected_log_sum += log_sum
    shown, offered = (np.repeat(np.arange(len(sizes)), counts) for counts in zip(*sizes, strict=True))
    shown = shown, np.concatenate(faces), np.concatenate(face_bias)
    offered = offered, np.concatenate(names), np.concatenate(name_bias)
    counts, log_sum = expect(stack_links(Members(*shown), Members(*offered), "cpu"), torch.tensor(log_odds).float())
    np.testing.assert_allclose(counts, expected, atol=1e-4)
    assert float(log_sum) == pytest.approx(expected_log_sum, abs=1e-3)


@pytest.mark.parametrize(("faces", "names"), [(2, 2), (3, 7), (6, 6), (11, 4)])
@pytest.mark.parametrize(("scale", "shift"), [(1, -2), (1, 0), (3, 0), (0.1, 10), (10, 20)])
def test_the_crowd_estimate_keeps_its_bound(faces, names, scale, shift):
    log_odds = random_odds(faces, 20, faces, names, scale=scale, shift=shift)
    (_, log_sum), (link, estimate) = exact_marginals(log_odds), bethe_marginals(log_odds)
    assert (log_sum - estimate).min() >= -1e-6
    assert (log_sum - estimate).max() <= min(faces, names)
    assert link.sum(dim=1).max() <= 1 + 1e-6 and link.sum(dim=2).max() <= 1 + 1e-6


@pytest.mark.parametrize(("scale", "mean_error", "worst_error"), [(1, 0.003, 0.03), (3, 0.006, 0.4)])
def test_the_crowd_estimate_is_near_the_exact_links(scale, mean_error, worst_error):
    log_odds = random_odds(0, 200, 6, 6, scale=scale)
    error = (bethe_marginals(log_odds)[0] - exact_marginals(log_odds)[0]).abs()
    assert error.mean() < mean_error and error.max() < worst_error


@pytest.mark.parametrize("shape", [(1, 9), (9, 1)])
def test_the_crowd_estimate_is_exact_without_cycles(shape):
    log_odds = random_odds(0, 10, *shape, scale=4)
    torch.testing.assert_close(bethe_marginals(log_odds), exact_marginals(log_odds))


def test_many_frames_are_done_in_parts_to_the_same_result():
    log_odds = random_odds(0, 400, 6, 6)
    torch.testing.assert_close([x[-5:] for x in link_marginals(log_odds)], list(link_marginals(log_odds[-5:])))


def test_a_large_crowd_finds_its_plain_matches():
    log_odds = random_odds(0, 2, 200, 40, shift=-10).float() + 60 * torch.eye(200, 40)
    link, _ = link_marginals(log_odds)
    torch.testing.assert_close(link, torch.eye(200, 40).expand_as(link), atol=1e-3, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("size", [(3, 3), (12, 8)])
def test_cuda_agrees_with_the_cpu(size):
    log_odds = random_odds(0, 50, *size).float()
    on_cuda = tuple(each.cpu() for each in link_marginals(log_odds.cuda()))
    torch.testing.assert_close(on_cuda, link_marginals(log_odds), atol=1e-3, rtol=1e-3)

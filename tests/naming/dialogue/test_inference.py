import itertools

import numpy as np
import pytest
import torch
from facenamer.naming.dialogue.scores import Evidence, small_sets
from scipy.stats import dirichlet_multinomial, multinomial, nbinom

from facenamer.episode import Hints
from facenamer.naming.dialogue import scores
from facenamer.naming.dialogue.assignment import marginals
from facenamer.naming.dialogue.clues import KINDS, TALK, gather_clues
from facenamer.naming.dialogue.screen import CELL_S, CHANNELS, Screen, pool_sightings
from facenamer.naming.dialogue.weights import load_weights
from facenamer.naming.grouping import group_tracks
from facenamer.settings import Settings


def enumerated(score, candidate, sets, groups):
    total = np.zeros((groups, len(score) + 1))
    for choice in itertools.product(range(len(sets)), repeat=len(score)):
        taken = [(g, name) for name, s in enumerate(choice) for g in candidate[name][sets[s] > 0].tolist()]
        if len(owner := dict(taken)) == len(taken):
            weight = np.exp(sum(float(score[name, s]) for name, s in enumerate(choice)))
            total[range(groups), [owner.get(g, -1) for g in range(groups)]] += weight
    return total / total.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("candidate", "scale", "tolerance"),
    [
        ([[0, 1, 2], [2, 3, 4], [4, 5, 6]], 2, 0.002),  # a tree, where belief propagation is exact
        ([[0, 1, 2], [2, 3, 4], [4, 5, 6]], 60, 0.02),
        ([[0, 1, 2], [1, 2, 3], [0, 2, 3]], 1, 0.08),
    ],
)
def test_marginals_agree_with_enumeration(seed, candidate, scale, tolerance):
    candidate, sets = torch.tensor(candidate), small_sets(3)
    score = scale * torch.randn(3, len(sets), generator=torch.Generator().manual_seed(seed))
    found = marginals(score, candidate, sets, 7)
    np.testing.assert_allclose(found, enumerated(score, candidate, sets, 7), atol=tolerance)


def test_windows_agree_with_a_sum_over_cells(made):
    cells = pool_sightings(made.show.episodes[0].footage)
    person = np.unique(made.person[made.show.rows(0)], return_inverse=True)[1]
    screen, random = Screen(cells, person), np.random.default_rng(0)
    start_s = random.uniform(-20, 320, 40)
    end_s = start_s + random.exponential(8, 40)
    near = screen.nearest(torch.from_numpy(start_s), torch.from_numpy(end_s), 4)
    found = screen.between(near, torch.from_numpy(start_s), torch.from_numpy(end_s))
    for span, (first_s, last_s) in enumerate(zip(start_s, end_s, strict=True)):
        away_s = np.maximum(first_s - cells.time_s, cells.time_s - last_s).clip(min=0)
        mine = person[cells.track] == np.arange(screen.people)[:, None]
        if 0 < first_s < last_s < cells.time_s.max():
            rank = [(away_s[own].min() + 3) / np.sqrt(cells.amount[own, 0].sum()) for own in mine]
            assert near[span].tolist() == np.argsort(rank)[:4].tolist()
        sums = (mine[near[span]] & (away_s == 0)) @ cells.amount
        means = sums / np.maximum(max(last_s - first_s, CELL_S), sums[:, :1])
        np.testing.assert_allclose(np.column_stack([found[channel][span] for channel in CHANNELS]), means, atol=1e-5)


def test_a_sets_likelihood_is_the_formula(transcribed):
    show = transcribed.show
    plain = {"floor": 0.0, "burst": -40.0, "unseen": 0.0, "shape": float(np.log(2)), "rate": 0.0}
    weights = load_weights() | dict.fromkeys(KINDS, plain)
    clues = gather_clues(show, group_tracks(show, Settings(), Hints()), weights)
    clues.trust.fill_(1)
    owner, candidate = torch.tensor([2, -1, -1, -1, -1, -1]), torch.tensor([[3, 1, 4]] * 4)
    how_often, where = Evidence(clues, 4, weights).of_sets(owner, candidate, small_sets(3))

    name, chosen, row = 2, [0, 3, 4], 5  # what it holds, and the pair of its first and last candidates
    expected_often = expected_where = 0.0
    for kind in clues.kind.unique().tolist():
        of_kind = clues.kind == kind
        unseen = 1 / (1 + len(clues.name[of_kind].unique()))
        base = float(clues.exposure[kind, chosen].sum() / clues.exposure[kind].sum())
        mine = torch.where(of_kind & (clues.name == name))[0].tolist()
        for clue in mine:
            chance = sum(float(p) for g, p in zip(clues.group[clue], clues.chance[clue], strict=True) if g in chosen)
            expected_where += np.log(0.5 + 0.5 * (chance + unseen) / (base + unseen))
        usual = nbinom.logpmf(len(mine), 2, 2 / (2 + int(of_kind.sum()) * (base + unseen)))
        expected_often += np.logaddexp(usual, scores.ODD_COUNT - 2 * np.log1p(len(mine)))
        if kind == TALK:
            count, everyone = (np.bincount(clues.episode[rows], minlength=2) for rows in (mine, of_kind))
            spread = (everyone + 1) / (everyone + 1).sum()
            topic = dirichlet_multinomial.pmf(count, 2 * scores.TOPIC_CONCENTRATION * spread, count.sum())
            expected_often += np.log(
                (unseen * topic / multinomial.pmf(count, count.sum(), spread) + base) / (unseen + base)
            )
    absent_kinds = len(KINDS) - len(clues.kind.unique())
    assert float(where[name, row]) == pytest.approx(expected_where, abs=1e-3)
    assert float(how_often[name, row]) == pytest.approx(
        expected_often + absent_kinds * np.logaddexp(0, scores.ODD_COUNT), abs=1e-2
    )

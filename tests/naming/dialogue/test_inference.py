import itertools
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from scipy.stats import dirichlet_multinomial, multinomial, nbinom

from facenamer.episode import Hints
from facenamer.naming.dialogue.clues import gather_clues
from facenamer.naming.dialogue.evidence import TAG, TALK
from facenamer.naming.dialogue.forms import first_meanings
from facenamer.naming.dialogue.likelihood import ODD_COUNT, KindWeights, Likelihood
from facenamer.naming.dialogue.matching import marginals, small_sets
from facenamer.naming.dialogue.reach import held_reach, reach_of_sets
from facenamer.naming.dialogue.screen import CELL_S, CHANNELS, Screen, pool_sightings
from facenamer.naming.dialogue.weights import load_weights
from facenamer.naming.grouping import group_tracks
from facenamer.settings import Settings

CHAIN = torch.tensor([[0, 1, 2], [2, 3, 4], [4, 5, 6]])
LOOPS = torch.tensor([[0, 1, 2], [1, 2, 3], [0, 2, 3]])


def enumerated(score, candidate, sets):
    """[name, slot], by summing over every choice of sets in which no group is taken twice."""
    total, everything = np.zeros(candidate.shape), 0.0
    for choice in itertools.product(range(len(sets)), repeat=len(score)):
        taken = sets[list(choice)] > 0
        if len(candidate[taken].unique()) == taken.sum():
            weight = np.exp(sum(float(score[name, chosen]) for name, chosen in enumerate(choice)))
            total += weight * taken.numpy()
            everything += weight
    return total / everything


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("candidate", "scale", "options", "tolerance"),
    [
        (CHAIN, 2, {"beta": 1.0}, 0.002),  # a tree, where plain belief propagation is exact
        (CHAIN, 60, {}, 0.06),
        (CHAIN, 2, {}, 0.1),
        (LOOPS, 1, {}, 0.15),
    ],
)
def test_marginals_agree_with_enumeration(seed, candidate, scale, options, tolerance):
    sets = small_sets(3)
    score = scale * torch.randn(3, len(sets), generator=torch.Generator().manual_seed(seed))
    found = marginals(score, candidate, sets, 7, **options)
    np.testing.assert_allclose(found, enumerated(score, candidate, sets), atol=tolerance)


def test_two_names_that_could_swap_faces_stay_in_doubt():
    candidate, sets = torch.tensor([[0, 1], [0, 1]]), small_sets(2, pairs=False)
    score = torch.tensor([[0, 8.4, 8.0], [0, 8.0, 8.4]])
    exact = enumerated(score, candidate, sets)
    assert marginals(score, candidate, sets, 2, beta=1.0)[0, 0] > exact[0, 0] + 0.15
    np.testing.assert_allclose(marginals(score, candidate, sets, 2), exact, atol=0.1)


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


@pytest.fixture(scope="module")
def tags(transcribed):
    """The made-up show's speaker tags alone, each fully trusted."""
    show = transcribed.show
    clues = gather_clues(show, group_tracks(show, Settings(), Hints()), load_weights())
    is_tag = clues.said.kind == TAG
    said = replace(clues.said[is_tag], trust=torch.ones(int(is_tag.sum())))
    return replace(clues, said=said, pointers=clues.pointers[is_tag])


def test_a_sets_likelihood_is_the_formula(tags):
    # Every power is 1, no clue is a repeat, half of all clues are stray, p is half blurred, and κ is the number of
    # episodes.
    plain = asdict(KindWeights(floor=0.0, unseen=0.0, blur=0.0, repeat=40.0))
    likelihood = Likelihood(tags, first_meanings(tags), dict.fromkeys(tags.kinds, plain))
    name, chosen, row = 2, torch.tensor([0, 3, 4]), 5  # what it holds, and the pair of its first and last candidates
    held = held_reach(tags, torch.tensor([2, -1, -1, -1, -1, -1]))
    how_often, where = likelihood.of_sets(reach_of_sets(tags, held, torch.tensor([[3, 1, 4]] * 4), small_sets(3)))

    unseen = 1 / (1 + 4)
    places = tags.places[:, TAG].numpy()
    exposure = tags.presence.exposure[:, TAG] * torch.isin(tags.presence.group, chosen)
    in_episode = np.bincount(tags.presence.episode, exposure) / places
    in_show = in_episode @ places / places.sum()
    mine = tags.said.name == name
    episode = tags.said.episode[mine].numpy()
    blurred = (tags.pointers.chance + tags.pointers.nearby) / 2
    chance = (blurred * torch.isin(tags.pointers.group, chosen))[mine].sum(1).numpy()

    def ratio(share, base):
        return 0.5 + 0.5 * (share + unseen) / (base + unseen)

    assert float(where[name, row]) == pytest.approx(np.log(ratio(chance, in_episode[episode])).sum(), abs=1e-3)

    count, share = np.bincount(episode), places / places.sum()
    pseudo_counts = 2 * share * ratio(in_episode, in_show)
    assert pseudo_counts.sum() == pytest.approx(2)
    when = dirichlet_multinomial.logpmf(count, pseudo_counts, count.sum()) - multinomial.logpmf(
        count, count.sum(), share
    )
    usual = nbinom.logpmf(count.sum(), 1, 1 / (1 + len(mine) * (in_show + unseen)))
    how_many = np.logaddexp(usual, ODD_COUNT - 2 * np.log1p(count.sum()))
    other_kinds = (len(tags.kinds) - 1) * np.logaddexp(0, ODD_COUNT)
    assert float(how_often[name, row]) == pytest.approx(when + how_many + other_kinds, abs=1e-2)


def test_what_talk_gains_levels_off_in_scenes_and_in_episodes(tags):
    talk = replace(tags, said=replace(tags.said, kind=torch.full_like(tags.said.kind, TALK)))
    held = held_reach(talk, torch.full((6,), -1))
    reach = reach_of_sets(talk, held, torch.arange(6).expand(4, -1), small_sets(6, pairs=False))

    def scores(where, when):
        return Likelihood(talk, first_meanings(talk), {"circle": {"where": where, "when": when}}).of_sets(reach)

    how_often, where = scores(12.0, 12.0)
    when = how_often - scores(12.0, -20.0)[0]  # what is gained, where anything is
    assert where.max() > 0.2 and when.max() > 0.01
    capped_how_often, capped_where = scores(np.log(0.1), np.log(0.005))
    np.testing.assert_allclose(capped_where, where.clamp(max=0) + 0.1 * (where.relu() / 0.1).tanh(), atol=1e-3)
    np.testing.assert_allclose(capped_how_often, how_often - when + 0.005 * (when / 0.005).tanh(), atol=5e-4)

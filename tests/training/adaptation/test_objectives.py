"""What `adapt=` learns from, against plain loops."""

import math
from itertools import product

import numpy as np
import pytest
import torch

from facenamer.episode import Hints, Naming
from facenamer.naming.grouping.context import track_scenes
from facenamer.naming.grouping.linkage import renumber
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.naming.grouping.metric import fit_metric, scatter_within_tracks, unit
from facenamer.naming.mention_bags import scene_tracks
from facenamer.naming.mil import NSK, Bags, SparseMil
from facenamer.naming.mil.problem import build_problem
from facenamer.pipeline import load_show
from facenamer.training.adaptation.bags import BagDraws, BagLoss
from facenamer.training.adaptation.contrast import SURE, TEMPERATURE, Contrast, Pairs
from facenamer.training.adaptation.data import augmented
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return load_show(write_show(tmp_path_factory.mktemp("objectives"), scenes=4, transcripts=False)[0])


def unit_features(count, seed=0):
    return torch.nn.functional.normalize(torch.randn(count, 6, generator=torch.Generator().manual_seed(seed)))


@pytest.mark.parametrize("seed", range(3))
def test_pairs_are_those_that_the_show_vouches_for(show, seed):
    random = np.random.default_rng(seed)
    probability = random.dirichlet(np.full(len(show.names), 0.4), show.track_count)
    naming = Naming(show.names, probability, random.integers(3, size=show.track_count))
    start_s, end_s = show.column("start_s"), show.column("end_s")
    name = [row.argmax() if row[:-1].max() >= SURE else None for row in probability]
    person = [track if name[track] is None else (naming.group[track], name[track]) for track in range(len(name))]
    descriptor = all_descriptors(show)
    numbered = np.array([person.index(each) for each in person])
    direction = fit_metric(descriptor, renumber(numbered), scatter_within_tracks(show))(descriptor)
    centres = {each: unit(direction[numbered == person.index(each)].mean(0)) for each in person if type(each) is tuple}
    scene = track_scenes(show)
    for track in [track for track in range(len(name)) if name[track] is None]:
        look = direction[(scene == scene[track]) & (naming.group == naming.group[track])].mean(0)
        group, nearest_name = max(centres, key=lambda each: look @ centres[each])
        if group == naming.group[track]:
            person[track] = (group, nearest_name)
            name[track] = nearest_name
    seen_together = {
        (person[a], person[b])
        for a, b in product(range(len(name)), repeat=2)
        if show.track_episode[a] == show.track_episode[b] and start_s[a] < end_s[b] and start_s[b] < end_s[a]
    }
    tracks, masks = Pairs.of(show, naming).draw(40, random)
    for (i, a), (j, b) in product(enumerate(tracks), repeat=2):
        is_named_otherwise = None not in (name[a], name[b]) and name[a] != name[b]
        is_apart = person[a] != person[b] and (is_named_otherwise or (person[a], person[b]) in seen_together)
        assert (masks["same"][i, j], masks["apart"][i, j]) == (i != j and person[a] == person[b], is_apart)
    assert masks["same"][:30].any(dim=1).all() and masks["apart"].any()


def test_the_contrast_is_its_formula():
    features = unit_features(9).requires_grad_()
    kind = np.random.default_rng(0).integers(3, size=(9, 9))
    kind[0][kind[0] == 2] = 0  # a face with nobody to differ from
    kind[1][kind[1] == 1] = 0  # and one with no partner
    weight = (features @ features.T / TEMPERATURE).exp().tolist()
    expected = 0.0
    for i in range(9):
        strangers = sum(weight[i][n] for n in np.flatnonzero(kind[i] == 2))
        partners = np.flatnonzero(kind[i] == 1)
        expected += sum(-math.log(weight[i][p] / (weight[i][p] + strangers)) / len(partners) for p in partners) / 9
    loss = Contrast()(features, torch.tensor(kind == 1), torch.tensor(kind == 2))
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=1e-4)
    assert features.grad.isfinite().all()


@pytest.mark.parametrize("loss", [NSK, SparseMil])
def test_a_batch_of_bags_costs_what_the_mil_loss_says(show, loss):
    problem = build_problem(show, Hints(), scene_tracks, torch.device("cpu"))
    tracks, targets = BagDraws(problem).draw(48, np.random.default_rng(0))
    sizes = targets["filled"].sum(dim=1).tolist()
    whole_bags = [
        set(rows[filled].tolist()) for rows, filled in zip(problem.bags.member, problem.bags.filled, strict=True)
    ]
    assert len(tracks) == sum(sizes) <= 48
    for rows, labels in zip(np.split(tracks, np.cumsum(sizes)[:-1]), targets["labels"], strict=True):
        is_source = (problem.labels[:, labels != 0] == labels[labels != 0]).all(dim=1)
        assert labels.any() and any(set(rows) <= whole_bags[bag] for bag in is_source.nonzero())

    learner = loss(dim=6, classes=len(show.names), c=2.0, balanced=True)
    learner.weight.data = unit_features(len(show.names), seed=1)
    features = unit_features(len(tracks)).requires_grad_()
    expected = learner.objective(Bags.ragged(features.split(sizes)), targets["labels"])[targets["labels"].any(dim=0)]
    cost = BagLoss(learner)(features, **targets)
    cost.backward()
    assert cost.item() == pytest.approx(expected.mean().item() / 2, rel=1e-5)
    assert features.grad.abs().sum() > 0


def test_augmentation_is_seeded_and_leaves_each_face_in_its_place():
    chips = torch.zeros(20, 3, 24, 24, dtype=torch.uint8)
    chips[::2] = 120
    state = torch.get_rng_state()
    changed = augmented(chips, seed=1)
    assert torch.equal(changed, augmented(chips, seed=1)) and torch.equal(state, torch.get_rng_state())
    assert not changed[1::2].any() and changed[::2].min() > 40 and len(changed[::2].unique()) > 1

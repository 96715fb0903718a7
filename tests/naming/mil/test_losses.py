import pkgutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.mil import plain_misvm
from benchmarks.mil_sets import MUSK1_OPTIMA, load_set, objective
from facenamer.naming.mil import NSK, Bags, MiSvm, SparseMil
from facenamer.settings.parts import built_in, built_in_names

LOSSES = {name: pkgutil.resolve_name(built_in("loss", name).target) for name in built_in_names("loss")}


def hinge(t):
    return np.maximum(t, 0)


def by_the_formula(loss, bags, labels, name, w, b, c):
    """One class's objective, a bag at a time."""
    scores = [bag @ w + b for bag in bags]
    positive = [f for f, y in zip(scores, labels[:, name], strict=True) if y > 0]
    is_negative = labels[:, name] < 0
    if loss == "one_vs_all":
        is_negative = (labels > 0).any(axis=1) & (labels[:, name] <= 0)
    negative = [f for f, y in zip(scores, is_negative, strict=True) if y]
    if loss == "nsk":
        mean = np.mean([hinge(1 - f.mean()) for f in positive] + [hinge(1 + f.mean()) for f in negative])
    elif loss in ("smil", "stmil"):
        mean = hinge(1 + np.concatenate(negative)).mean()
        mean += np.mean([hinge((2 - len(f)) / len(f) - f.mean()) for f in positive])
        mean += hinge(1 - np.abs(np.concatenate(positive))).mean() * (loss == "stmil")
    else:
        signs = [np.where((f == f.max()) | ((f > 0) & (loss != "sisl")), 1, -1) for f in positive]
        margins = [y * f for y, f in zip(signs, positive, strict=True)] + [-f for f in negative]
        mean = hinge(1 - np.concatenate(margins)).mean()
    return w @ w / 2 + c * mean


def planted(seed=0, count=40, dim=8):
    """Every other bag holds some instances far along the first axis. Gives the bags, labels and instance truth."""
    random = np.random.default_rng(seed)
    truth = [np.arange(random.integers(4, 9)) < 3 * (index % 2) for index in range(count)]
    bags = [random.normal(size=(len(each), dim)) * 0.5 + 4 * np.outer(each, np.eye(dim)[0]) for each in truth]
    labels = torch.arange(count) % 2 * 2 - 1
    return [torch.tensor(bag).float() for bag in bags], labels, np.concatenate(truth)


@pytest.mark.parametrize("loss", LOSSES)
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 5), min_size=2, max_size=7))
def test_objectives_equal_their_formulas(loss, seed, sizes):
    random = np.random.default_rng(seed)
    pool = random.normal(size=(9, 3))
    members = [random.choice(len(pool), size, replace=False) for size in sizes]  # the bags overlap
    labels = random.integers(-1, 2, (len(sizes), 2))
    labels[:2] = [[1, -1], [-1, 1]]
    w, b = random.normal(size=(2, 3)), random.normal(size=2)
    learner = LOSSES[loss](3, 2, c=2.5).double()
    learner.weight.data, learner.bias.data = torch.tensor(w), torch.tensor(b)
    found = learner.objective(Bags.indexed(torch.tensor(pool), list(map(torch.tensor, members))), torch.tensor(labels))
    expected = [by_the_formula(loss, [pool[rows] for rows in members], labels, k, w[k], b[k], 2.5) for k in (0, 1)]
    assert found.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("kind", [NSK, SparseMil])
def test_padded_and_ragged_bags_give_one_objective_and_true_gradients(kind):
    torch.manual_seed(0)
    filled = torch.tensor([[1, 1, 0], [0, 1, 0], [1, 1, 1], [1, 0, 1]]).bool()
    features, labels = torch.randn(4, 3, 2).double().requires_grad_(), torch.tensor([1, -1, 1, -1])
    learner = kind(2, c=3.0).double()
    torch.nn.init.normal_(learner.weight)

    def padded(x):
        return learner.objective(Bags.padded(x.masked_fill(~filled[:, :, None], torch.nan), filled), labels)

    ragged = Bags.ragged([bag[mask] for bag, mask in zip(features, filled, strict=True)])
    assert padded(features).item() == pytest.approx(learner.objective(ragged, labels).item())
    assert torch.autograd.gradcheck(padded, features)


@pytest.mark.parametrize("kind", [NSK, SparseMil])
def test_gradient_descent_reaches_what_fit_does(kind):
    ragged, labels, _ = planted()
    bags, exact, learner = Bags.ragged(ragged), kind(8, c=5.0), kind(8, c=5.0)
    exact.fit(bags, labels)
    optimiser = torch.optim.Adam(learner.parameters(), lr=0.03)
    for _ in range(300):
        optimiser.zero_grad()
        learner.objective(bags, labels).backward()
        optimiser.step()
    assert learner.objective(bags, labels).item() == pytest.approx(exact.objective(bags, labels).item(), rel=0.02)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_ranks_the_planted_instances_first(loss):
    ragged, labels, truth = planted()
    bags, learner = Bags.ragged(ragged), LOSSES[loss](8, c=10.0, balanced=True)
    learner.fit(bags, labels)
    score = learner.instance_scores(bags.features)[:, 0]
    assert score[truth].min() > score[~truth].max()
    assert learner(bags)[labels > 0].min() > learner(bags)[labels < 0].max()
    assert learner.settled.all()


def test_misvm_ends_where_linear_svc_does():
    ragged, labels, _ = planted()
    bags, learner = Bags.ragged(ragged), MiSvm(8, c=10.0, balanced=True)
    learner.fit(bags, labels)
    members = [rows[filled].numpy() for rows, filled in zip(bags.member, bags.filled, strict=True)]
    centred = (bags.features - torch.eye(8)[0] * 2).double().numpy()  # LIBLINEAR would pay for a bias
    expected = plain_misvm(centred, members[1::2], members[::2], 10.0)
    assert learner.objective(bags, labels).item() == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("loss", ["nsk", "smil"])
def test_musk1_optimum(shared, loss):
    assert objective(loss, *load_set(shared / "data/mil/musk1.npz")) == pytest.approx(MUSK1_OPTIMA[loss], rel=1e-3)


def test_bad_bags_and_labels_are_refused():
    with pytest.raises(ValueError, match="at least one instance"):
        Bags.ragged([torch.ones(2, 3), torch.ones(0, 3)])
    bags = Bags.ragged([torch.ones(2, 3), torch.zeros(1, 3)])
    with pytest.raises(ValueError, match=r"\+1 or -1"):
        NSK(3).fit(bags, torch.tensor([1, 0]))
    with pytest.raises(ValueError, match="for 2 bags and 4 classes"):
        NSK(3, classes=4).fit(bags, torch.tensor([1, -1]))

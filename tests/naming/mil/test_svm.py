import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.svm import SVC

from facenamer.naming.svm import Hinges, Solver, balanced_hinges, fit_svms

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"))]


def optimum(x, positive, negative, margin):
    """The quadratic programme over (w, b, a slack for each hinge), by a general solver."""
    rows, dim = x.shape
    cost, scored = np.concatenate([positive, negative]), np.column_stack([x, np.ones(rows)])
    left, right = np.hstack([np.vstack([scored, -scored]), np.eye(2 * rows)]), np.append(margin, np.ones(rows))
    return minimize(
        lambda v: (v[:dim] @ v[:dim] / 2 + cost @ v[dim + 1 :], np.concatenate([v[:dim], [0], cost])),
        np.append(np.zeros(dim + 1), np.ones(2 * rows)),
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * (dim + 1) + [(0, None)] * (2 * rows),
        constraints={"type": "ineq", "fun": lambda v: left @ v - right, "jac": lambda v: left},
        options={"ftol": 1e-12, "maxiter": 1000},
    ).fun


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 6), st.sampled_from([0.01, 1.0, 30.0]))
def test_objectives_reach_the_optimum_of_the_quadratic_programme(seed, rows, dim, c):
    random = np.random.default_rng(seed)
    x, margin = random.normal(size=(rows, dim)) + 3, random.uniform(-1, 1, rows)
    positive, negative = c * random.random((2, 3, rows)) * (random.random((2, 3, rows)) < 0.6)
    features, *terms = (torch.tensor(each).float() for each in (x, positive, negative, margin))
    found = fit_svms(features, Hinges(*terms)).objective(features, Hinges(*terms))
    expected = [optimum(x, *costs, margin) for costs in zip(positive, negative, strict=True)]
    assert found.tolist() == pytest.approx(expected, rel=1.2e-3, abs=2e-4)


def fit_one_vs_rest(features, label, class_count, c):
    is_member = (label == torch.arange(class_count, device=label.device)[:, None]).to(features.dtype)
    return fit_svms(features, balanced_hinges(is_member, 1 - is_member, c))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("rows", "dim", "scale"), [(500, 10, 1.0), (40, 200, 1.0), (300, 20, 10.0), (300, 20, 0.01)])
def test_one_vs_rest_agrees_with_libsvm(device, rows, dim, scale, caplog):
    random = np.random.default_rng(0)
    label = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    x = scale * (0.5 * random.normal(size=(3, dim))[label] + random.normal(size=(rows, dim)))
    features, labels = torch.tensor(x, device=device).float(), torch.tensor(label, device=device)
    svms = fit_one_vs_rest(features, labels, 3, c=10.0)
    for name, (weight, bias) in enumerate(zip(svms.weight.cpu().numpy(), svms.bias.tolist(), strict=True)):
        sign = np.where(label == name, 1, -1)
        cost = 10 / np.where(sign > 0, (sign > 0).sum(), (sign < 0).sum())
        other = SVC(kernel="linear", tol=1e-6).fit(x, sign, cost)
        ours, theirs = (
            w @ w / 2 + cost @ np.maximum(1 - sign * (x @ w + b), 0)
            for w, b in ((weight, bias), (other.coef_[0], other.intercept_[0]))
        )
        assert ours == pytest.approx(theirs, rel=1.2e-3)
    assert not caplog.records


def test_unwanted_problems_stay_as_they_are():
    features = torch.randn(50, 4, generator=torch.Generator().manual_seed(0))
    side = (features.T[:2] > 0).float()
    solver = Solver(features, torch.full((2, 50), 0.4))
    before = solver.solve(balanced_hinges(side, 1 - side, 10))
    after = solver.solve(balanced_hinges(1 - side, side, 10), wanted=torch.tensor([False, True]))
    assert torch.equal(after.weight[0], before.weight[0])
    assert after.weight[1].tolist() == pytest.approx((-before.weight[1]).tolist(), abs=0.05)


def test_giving_up_is_said(monkeypatch, caplog):
    monkeypatch.setattr("facenamer.naming.svm.MOST_CHECKS", 1)
    features = torch.randn(50, 4, generator=torch.Generator().manual_seed(0))
    fit_one_vs_rest(features, (features[:, 0] > 0).long(), 2, c=1e4)
    assert "2 SVMs stopped short" in caplog.text

"""Many linear SVMs over one matrix of rows, trained at once.

With f(x) = w·x + b and h(t) = max(t, 0), each problem minimises

    ½|w|² + Σ_i positive_i · h(margin_i − f(x_i)) + negative_i · h(1 + f(x_i))

The bias is free. A row may cost on both sides, as a track in a positive and a negative bag does, or on neither.

The solver is ADMM in its Douglas-Rachford form: a step is a ridge regression, whose matrix is inverted ahead, and
the hinges' proximal map, so it costs two matrix products for all problems. It stops on the duality gap, which proves
that every objective is within `tolerance` of its optimum.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

STEPS_PER_CHECK = 10
MOST_CHECKS = 500
RELAXATION = 1.7
BALANCE = 2.0  # the size of scores over that of scaled slopes at which ADMM is fastest
ROWS_PER_CHUNK = 512  # bounds the memory of the weighted Gram matrices
TINY = 1e-12


@dataclass(frozen=True)
class Hinges:
    """The loss terms of every problem: [problem, row] each. Costs are 0 or more, and margins are -1 or more."""

    positive: Tensor
    negative: Tensor
    margin: Tensor | float = 1.0

    def loss(self, score: Tensor) -> Tensor:
        """[problem], for scores [problem, row]."""
        return (self.positive * (self.margin - score).relu() + self.negative * (1 + score).relu()).sum(dim=-1)


@dataclass(frozen=True)
class LinearSvms:
    weight: Tensor  # [problem, dim]
    bias: Tensor  # [problem]

    def scores(self, features: Tensor) -> Tensor:
        """[row, problem], for features [row, dim]."""
        return torch.addmm(self.bias, features, self.weight.T)

    def objective(self, features: Tensor, hinges: Hinges) -> Tensor:
        """[problem]"""
        return self.weight.square().sum(dim=1) / 2 + hinges.loss(self.scores(features).T)


class Solver:
    """Solves one set of hinges after another over the same rows, each from where the last one ended."""

    def __init__(self, features: Tensor, importance: Tensor) -> None:
        """Features are [row, dim]. Importance is [problem, row]: about a row's cost, and above 0 if it has any."""
        self.centre = features.mean(dim=0)
        self.rows = torch.nn.functional.pad(features - self.centre, (0, 1), value=1.0)
        self.importance = importance
        self.gram = sum(
            (chunk.T * weights[:, None, :]) @ chunk
            for chunk, weights in zip(self.rows.split(ROWS_PER_CHUNK), importance.split(ROWS_PER_CHUNK, 1), strict=True)
        )
        self.ridge = torch.nn.functional.pad(torch.ones_like(self.centre), (0, 1))
        self.plane = features.new_zeros(len(importance), len(self.ridge))  # w, then b for the centred rows
        self.point = torch.zeros_like(importance)  # scores plus scaled slopes: all that Douglas-Rachford remembers
        self._set_penalty(features.new_ones(len(importance), 1))

    def _set_penalty(self, penalty: Tensor) -> None:
        self.penalty = penalty
        # TINY keeps a problem without rows solvable.
        self.inverse = torch.linalg.inv(penalty[:, :, None] * self.gram + torch.diag(self.ridge + TINY))

    def solve(self, hinges: Hinges, tolerance: float = 1e-3) -> LinearSvms:
        score = self.plane @ self.rows.T
        self.steps = 0
        for check in range(1, MOST_CHECKS + 1):
            stiffness = (self.penalty * self.importance).clamp(min=TINY)
            pull, push = hinges.positive / stiffness, hinges.negative / stiffness
            lowest, between, zero = -pull, push - pull, torch.zeros_like(pull)
            second_kink = hinges.margin + between
            for _ in range(STEPS_PER_CHECK):
                slope = (self.point + 1).clamp_(lowest, between) + (self.point - second_kink).clamp_(zero, pull)
                proximal = self.point - slope
                # As a correction to the last plane, so that rounding in the inverse does not move the optimum.
                descent = (proximal - slope).sub_(score).mul_(stiffness) @ self.rows - self.ridge * self.plane
                self.plane = self.plane + (descent[:, None, :] @ self.inverse)[:, 0]
                score = self.plane @ self.rows.T
                self.point = torch.add(self.point, score - proximal, alpha=RELAXATION)
            self.steps += STEPS_PER_CHECK
            primal = self.plane[:, :-1].square().sum(dim=1) / 2 + hinges.loss(score)
            gap = primal - self._lower_bound(hinges, slope * stiffness)
            self.gap = gap / primal
            if bool((gap <= tolerance * primal + 1e-7).all()):
                break
            if check & (check - 1) == 0:
                self._rebalance(slope, proximal)
        weight = self.plane[:, :-1]
        return LinearSvms(weight, self.plane[:, -1] - weight @ self.centre)

    def _lower_bound(self, hinges: Hinges, slope: Tensor) -> Tensor:
        """[problem], the dual objective at the loss's slopes, once they are shrunk to sum to 0 as a free bias needs."""
        up, down = slope.relu(), (-slope).relu()
        up_sum, down_sum = up.sum(dim=1, keepdim=True), down.sum(dim=1, keepdim=True)
        both = torch.minimum(up_sum, down_sum)
        slope = up * (both / up_sum.clamp(min=TINY)) - down * (both / down_sum.clamp(min=TINY))
        push = torch.minimum(hinges.negative, hinges.positive + slope)
        return ((push - slope) * hinges.margin + push).sum(dim=1) - (slope @ self.rows)[:, :-1].square().sum(dim=1) / 2

    def _rebalance(self, slope: Tensor, proximal: Tensor) -> None:
        """Move the penalty towards BALANCE, keeping the scores and the true slopes."""
        slopes, scores = ((self.importance * x.square()).sum(dim=1, keepdim=True) for x in (slope, proximal))
        change = (BALANCE * ((slopes + TINY) / (scores + TINY)).sqrt()).clamp(0.1, 10)
        self.point = proximal + slope / change
        self._set_penalty((self.penalty * change).clamp(1e-6, 1e3))


def fit_svms(features: Tensor, hinges: Hinges, tolerance: float = 1e-3) -> LinearSvms:
    """Train every problem on features [row, dim]."""
    return Solver(features, hinges.positive + hinges.negative).solve(hinges, tolerance)


def shares(weights: Tensor) -> Tensor:
    """Weights [..., row] scaled to sum to 1 over the rows, or all 0."""
    return weights / weights.sum(dim=-1, keepdim=True).clamp(min=TINY)


def balanced_hinges(positive: Tensor, negative: Tensor, c: float) -> Hinges:
    """C times the mean hinge of each class, from the rows' weights [problem, row] in that class."""
    return Hinges(c * shares(positive), c * shares(negative))


def fit_one_vs_rest(features: Tensor, label: Tensor, class_count: int, c: float = 10.0) -> LinearSvms:
    """An SVM for each class, from features [row, dim] and labels [row]. A class without rows scores -inf."""
    is_member = (label == torch.arange(class_count, device=label.device)[:, None]).to(features.dtype)
    svms = fit_svms(features, balanced_hinges(is_member, 1 - is_member, c))
    return LinearSvms(svms.weight, svms.bias.masked_fill(is_member.sum(dim=1) == 0, -torch.inf))

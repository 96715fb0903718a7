"""Many linear SVMs over one matrix of rows, trained at once.

With f(x) = w·x + b and h(t) = max(t, 0), each problem minimises

    ½|w|² + Σ_i positive_i · h(margin_i − f(x_i)) + negative_i · h(1 + f(x_i))

The bias is free. A row may cost on both sides, as a track in a positive and a negative bag does, or on neither.

The solver is ADMM in its Douglas-Rachford form: a step is a ridge regression, whose matrix is factorised ahead, and
the hinges' proximal map, so it costs two matrix products for all problems. It stops on the duality gap, which proves
that every objective is within `tolerance` of its optimum.
"""

import logging
import math
from dataclasses import dataclass

import torch
from torch import Tensor

log = logging.getLogger(__name__)

TOLERANCE = 1e-3
SMALLEST_GAP = 1e-6  # for objectives near 0
FEWEST_STEPS = 3  # between checks of the gap
MOST_STEPS = 12
MOST_CHECKS = 500
RELAXATION = 1.8
PENALTY_RANGE = (1e-8, 30.0)
PENALTY_GROWTH = 1.5  # of its ceiling, for each check
BALANCE = 2.0  # the spread of scores over that of scaled slopes at which ADMM is fastest
DAMPING = 1e-5  # keeps singular Gram matrices positive in float32
BLOCKS = 64
TINY = 1e-12


@dataclass(frozen=True)
class Hinges:
    """The loss terms of every problem: costs are 0 or more, and margins are -1 or more."""

    positive: Tensor  # [problem, row]
    negative: Tensor  # [problem, row]
    margin: Tensor | float = 1.0  # [row]

    def select(self, problems: Tensor) -> "Hinges":
        return Hinges(self.positive[problems], self.negative[problems], self.margin)

    def loss(self, score: Tensor) -> Tensor:
        """[problem], for scores [problem, row]."""
        return (self.positive * (self.margin - score).relu() + self.negative * (1 + score).relu()).sum(dim=-1)


@dataclass(frozen=True)
class LinearSvms:
    weight: Tensor  # [problem, dim]
    bias: Tensor  # [problem]

    def scores(self, features: Tensor) -> Tensor:
        """[row, problem], for features [row, dim]."""
        return torch.addmm(self.bias[:, None], self.weight, features.T).T  # the faster layout for few problems

    def objective(self, features: Tensor, hinges: Hinges) -> Tensor:
        """[problem]"""
        return self.weight.square().sum(dim=1) / 2 + hinges.loss(self.scores(features).T)


class Solver:
    """Solves one set of hinges after another over the same rows, each from where the last one ended."""

    def __init__(self, features: Tensor, importance: Tensor, start: LinearSvms | None = None) -> None:
        """Features are [row, dim]. Importance is [problem, row]: about a row's cost, and above 0 if it has any."""
        self.centre = features.mean(dim=0)
        self.basis = _span(features - self.centre)
        self.rows = torch.nn.functional.pad(self._in_span(features - self.centre), (0, 1), value=1.0)
        self.importance, self.gram = _blockwise_grams(self.rows, importance)
        self.ridge = torch.nn.functional.pad(torch.ones_like(self.rows[0, :-1]), (0, 1))
        self.plane = features.new_zeros(len(importance), len(self.ridge))  # w, then b for the centred rows
        if start:
            self.plane[:, :-1] = self._in_span(start.weight)
            self.plane[:, -1] = start.bias + start.weight @ self.centre
        self.score = self.plane @ self.rows.T  # [problem, row]
        self.point = self.score.clone()  # scores plus scaled slopes: all that Douglas-Rachford remembers
        self.objective, self.gap = features.new_zeros(2, len(importance))  # as of each problem's last step
        self.penalty = features.new_ones(len(importance), 1)
        self.factor = self._factorise(self.penalty, self.gram)

    def solve(self, hinges: Hinges, tolerance: Tensor | float = TOLERANCE, wanted: Tensor | None = None) -> LinearSvms:
        """Problems that are not `wanted` stay as they are. It and a tensor of tolerances are [problem]."""
        is_open = torch.ones_like(self.gap, dtype=torch.bool) if wanted is None else wanted
        for check in range(1, MOST_CHECKS + 1):
            if len(active := is_open.nonzero()[:, 0]) == 0:
                break
            # The penalty changes ever more seldom, which keeps ADMM's convergence. It may grow only slowly, because
            # under a high one the bias of a nearly flat objective creeps.
            ceiling = min(check * PENALTY_GROWTH, PENALTY_RANGE[1]) if check > 1 and check.bit_count() == 1 else None
            self._advance(hinges.select(active), active, min(FEWEST_STEPS + check - 1, MOST_STEPS), ceiling)
            is_open = is_open & ~self.is_within(tolerance)
        else:
            log.warning("%d SVMs stopped short of their optimum; a smaller C is easier to solve", is_open.sum())
        weight = self.plane[:, :-1].clone() if self.basis is None else self.plane[:, :-1] @ self.basis.T
        return LinearSvms(weight, self.plane[:, -1] - weight @ self.centre)

    def is_within(self, tolerance: Tensor | float) -> Tensor:
        """[problem], whether the objective is proven to be that near its optimum."""
        return self.gap <= tolerance * self.objective + SMALLEST_GAP

    def _in_span(self, vectors: Tensor) -> Tensor:
        return vectors if self.basis is None else vectors @ self.basis

    def _advance(self, hinges: Hinges, active: Tensor, steps: int, ceiling: float | None) -> None:
        """Take steps in the active problems. With a ceiling, then rebalance their penalties up to it."""
        state = (self.plane, self.score, self.point, self.factor, self.importance, self.penalty)
        plane, score, point, factor, importance, penalty = (x.index_select(0, active) for x in state)
        stiffness = (penalty * importance).clamp_(min=TINY)
        pull = hinges.positive / stiffness
        push = hinges.negative / stiffness
        lowest = -pull
        between = push - pull
        zero = torch.zeros_like(pull)
        second_kink = hinges.margin + between
        for _ in range(steps):
            # The proximal map of both hinges: `slope` is how far it moves each point.
            slope = (point + 1).clamp_(lowest, between).add_((point - second_kink).clamp_(zero, pull))
            proximal = point - slope
            # As a correction to the last plane, so that neither rounding nor damping moves the optimum.
            descent = (proximal - slope).sub_(score).mul_(stiffness) @ self.rows - self.ridge * plane
            half_solved = torch.linalg.solve_triangular(factor.mT, descent[:, :, None], upper=False)
            plane += torch.linalg.solve_triangular(factor, half_solved, upper=True)[:, :, 0]
            score = plane @ self.rows.T
            point.add_(score - proximal, alpha=RELAXATION)
        if ceiling:
            spread = proximal - (shares(importance) * proximal).sum(dim=1, keepdim=True)
            slopes, scores = ((importance * x.square()).sum(dim=1, keepdim=True) + TINY for x in (slope, spread))
            new = (penalty * (BALANCE * (slopes / scores).sqrt()).clamp(0.1, 10)).clamp(PENALTY_RANGE[0], ceiling)
            point = score + (point - score) * (penalty / new)
            self.penalty[active] = new
            self.factor[active] = self._factorise(new, self.gram[active])
        objective = plane[:, :-1].square().sum(dim=1) / 2 + hinges.loss(score)
        gap = objective - self._dual(hinges, slope * stiffness)
        results = (plane, score, point, objective, gap)
        for whole, part in zip((self.plane, self.score, self.point, self.objective, self.gap), results, strict=True):
            whole.index_copy_(0, active, part)

    def _factorise(self, penalty: Tensor, gram: Tensor) -> Tensor:
        """[problem, dim, dim], the upper Cholesky factor of the ridge regression's matrix."""
        matrix = penalty[:, :, None] * gram
        matrix.diagonal(dim1=1, dim2=2).mul_(1 + DAMPING).add_(self.ridge + TINY)
        able = "cpu" if matrix.is_mps else matrix.device  # MPS has no Cholesky in torch 2.6
        return torch.linalg.cholesky(matrix.to(able)).to(matrix.device).mT

    def _dual(self, hinges: Hinges, slope: Tensor) -> Tensor:
        """[problem], the dual objective at the loss's slopes, once they are shrunk to sum to 0 as a free bias needs."""
        up = slope.relu()
        down = (-slope).relu()
        both = torch.minimum(up.sum(dim=1, keepdim=True), down.sum(dim=1, keepdim=True))
        slope = both * (shares(up) - shares(down))
        push = torch.minimum(hinges.negative, hinges.positive + slope)
        return ((push - slope) * hinges.margin + push).sum(dim=1) - (slope @ self.rows)[:, :-1].square().sum(dim=1) / 2


def _span(rows: Tensor) -> Tensor | None:
    """[dim, row], an orthonormal basis of rows that are fewer than their dimensions. Every optimal w lies in it."""
    if len(rows) >= rows.shape[1]:
        return None
    return torch.linalg.qr(rows.T.cpu() if rows.is_mps else rows.T).Q.to(rows.device)


def _blockwise_grams(rows: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Weights [problem, row] made equal within blocks of rows, and Σ_i weight_i · row_i · row_iᵀ [problem, dim, dim].

    Any positive weights lead to the same optimum, and with these all problems share the blocks' Gram matrices.
    """
    size = math.ceil(len(rows) / BLOCKS)
    order = weights.sum(dim=0).argsort(stable=True)
    padding = -len(rows) % size
    blocks = torch.nn.functional.pad(rows.index_select(0, order), (0, 0, padding, 0)).unflatten(0, (-1, size))
    means = torch.nn.functional.pad(weights.index_select(1, order), (padding, 0)).unflatten(1, (-1, size)).mean(dim=2)
    grams = (means @ (blocks.mT @ blocks).flatten(1)).unflatten(1, (rows.shape[1], -1))
    return means.index_select(1, (order.argsort() + padding) // size), grams


def fit_svms(features: Tensor, hinges: Hinges, tolerance: float = TOLERANCE) -> LinearSvms:
    """Train every problem on features [row, dim]."""
    return Solver(features, hinges.positive + hinges.negative).solve(hinges, tolerance)


def shares(weights: Tensor) -> Tensor:
    """Weights [..., row] scaled to sum to 1 over the rows, or all 0."""
    return weights / weights.sum(dim=-1, keepdim=True).clamp(min=TINY)


def balanced_hinges(positive: Tensor, negative: Tensor, c: float) -> Hinges:
    """C times the mean hinge of each class, from the rows' weights [problem, row] in that class."""
    return Hinges(c * shares(positive), c * shares(negative))

"""Linear multiple-instance learners as torch modules, each with one problem for every class.

With f(x) = w·x + b, h the hinge and m(X) a bag's mean, each minimises ½|w|² plus C times:

    NSK         mean over bags of h(1 − y·f(m(X)))
    sMIL        mean over negative instances of h(1 + f(x)) + mean over positive bags of h((2 − |X|)/|X| − f(m(X)))
    stMIL       sMIL's terms + mean over instances of positive bags of h(1 − |f(x)|)
    miSVM       mean over instances of h(1 − y·f(x)); y is the sign of f in a positive bag, and +1 for its best
    SISL-SVM    as miSVM, but y is +1 for just the k best of each positive bag
    one-vs-all  as miSVM, but the negative bags are the other classes' positive bags

`balanced` takes the mean of each sign apart and adds the two, as sMIL always does.
Labels are [bag, class]: +1, -1, or 0 for a bag that says nothing of that class.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from facenamer.naming.mil.bags import Bags, Choice
from facenamer.naming.svm import SMALLEST_GAP, TINY, TOLERANCE, Hinges, LinearSvms, Solver, balanced_hinges, shares

MOST_ROUNDS = 50
ROUGHEST = 0.05  # the relative duality gap of a first round
ROUND_SLACK = 10  # the gap is about this many times the true error, and other local optima are further still


class Loss(Protocol):
    """What `method=mil` trains: a torch module, made with `dim=`, `classes=` and its own arguments."""

    def rounds(self, bags: Bags, labels: Tensor) -> Iterator[Tensor]:
        """Train on labels [bag, class], giving the objective [class] after each round. It may go on for ever."""

    def instance_scores(self, features: Tensor) -> Tensor:
        """[instance, class], for features [instance, dim]: the higher, the likelier to be of that class."""


@dataclass(frozen=True)
class Terms:
    """A loss's hinges in the first round and, if it relabels, as a function of the rows' scores [class, row]."""

    first: Hinges
    later: Callable[[Tensor], Hinges] | None = None

    def given(self, score: Tensor) -> Hinges:
        return self.later(score) if self.later else self.first

    def importance(self) -> Tensor:
        """[class, row], above 0 for every row that any round gives a cost."""
        later = self.given(torch.zeros_like(self.first.positive))
        cost = self.first.positive + self.first.negative
        return torch.where(cost > 0, cost, later.negative)


class LinearMil(nn.Module):
    """Train it with `fit`, which is exact, or with any optimiser on `objective`."""

    rounds_done: Tensor
    settled: Tensor

    def __init__(self, dim: int, classes: int = 1, c: float = 1.0, balanced: bool = False) -> None:
        super().__init__()
        self.c = c
        self.balanced = balanced
        self.weight = nn.Parameter(torch.zeros(classes, dim))
        self.bias = nn.Parameter(torch.zeros(classes))
        self.register_buffer("rounds_done", torch.tensor(0))
        self.register_buffer("settled", torch.zeros(classes, dtype=torch.bool))

    def extra_repr(self) -> str:
        return f"dim={self.weight.shape[1]}, classes={len(self.bias)}, c={self.c}, balanced={self.balanced}"

    def instance_scores(self, features: Tensor) -> Tensor:
        """[instance, class], for features [instance, dim]."""
        return LinearSvms(self.weight, self.bias).scores(features)

    def forward(self, bags: Bags) -> Tensor:
        """[bag, class], above 0 for a bag taken to be positive."""
        return bags.max(self.instance_scores(bags.features))

    def objective(self, bags: Bags, labels: Tensor) -> Tensor:
        """[class], differentiable in the parameters and in the bags' features."""
        rows = self.rows(bags)
        svms = LinearSvms(self.weight, self.bias)
        terms = self.terms(bags, self._checked(bags, labels))
        return svms.objective(rows, terms.given(svms.scores(rows).detach().T))

    def fit(self, bags: Bags, labels: Tensor, tolerance: float = TOLERANCE, most_rounds: int = MOST_ROUNDS) -> None:
        """Train from the start: NSK and sMIL to within `tolerance` of their optimum, and the others until relabelling
        changes the objective by less than that.
        """
        self.rounds_done.zero_()
        self.settled.zero_()
        for _ in zip(range(most_rounds), self.rounds(bags, labels, tolerance), strict=False):
            pass

    @torch.no_grad()
    def rounds(self, bags: Bags, labels: Tensor, tolerance: float = TOLERANCE) -> Iterator[Tensor]:
        """Go on training: solve, relabel, and give the objective [class], until no class gains by relabelling."""
        rows = self.rows(bags)
        terms = self.terms(bags, self._checked(bags, labels))
        solver = Solver(rows, terms.importance(), LinearSvms(self.weight, self.bias) if self.rounds_done else None)
        hinges = terms.given(solver.score) if self.rounds_done else terms.first
        # While labels still move, a round is solved only about as finely as the last relabelling mattered.
        finest = ROUND_SLACK * tolerance if terms.later else tolerance
        roughness = torch.full_like(self.bias, ROUGHEST if terms.later else 0)
        while not self.settled.all():
            svms = solver.solve(hinges, roughness.clamp(min=finest), wanted=~self.settled)
            self.weight.copy_(svms.weight)
            self.bias.copy_(svms.bias)
            hinges = terms.given(solver.score)
            objective = self.weight.square().sum(dim=1) / 2 + hinges.loss(solver.score)
            change = (objective - solver.objective).abs()
            self.settled |= solver.is_within(finest) & (change <= tolerance * objective + SMALLEST_GAP)
            roughness = (change / objective.clamp(min=TINY)).clamp(max=ROUGHEST)
            self.rounds_done += 1
            yield objective

    def rows(self, bags: Bags) -> Tensor:
        """[row, dim], the vectors that the hinges score."""
        return bags.features

    def terms(self, bags: Bags, labels: Tensor) -> Terms:
        raise NotImplementedError

    def _mean_hinges(self, positive: Tensor, negative: Tensor) -> Hinges:
        if self.balanced:
            return balanced_hinges(positive, negative, self.c)
        scale = self.c / (positive + negative).sum(dim=1, keepdim=True).clamp(min=TINY)
        return Hinges(scale * positive, scale * negative)

    def _checked(self, bags: Bags, labels: Tensor) -> Tensor:
        columns = labels[:, None] if labels.ndim == 1 else labels
        if columns.shape != (len(bags), len(self.bias)):
            raise ValueError(f"labels are {tuple(labels.shape)} for {len(bags)} bags and {len(self.bias)} classes")
        if labels.ndim == 1 and not labels.to(torch.float32).abs().eq(1).all():
            raise ValueError("the labels of one class must be +1 or -1")
        return columns


class NSK(LinearMil):
    """The normalised set kernel (Gärtner et al. 2002): an SVM on the bags' means."""

    def forward(self, bags: Bags) -> Tensor:
        return bags.mean(self.instance_scores(bags.features))

    def rows(self, bags: Bags) -> Tensor:
        return bags.mean(bags.features)

    def terms(self, bags: Bags, labels: Tensor) -> Terms:
        return Terms(self._mean_hinges((labels.T > 0).to(self.weight), (labels.T < 0).to(self.weight)))


class SparseMil(LinearMil):
    """sMIL (Bunescu and Mooney 2007): a positive bag need only score as if one instance were positive."""

    def rows(self, bags: Bags) -> Tensor:
        return torch.cat([bags.features, bags.mean(bags.features)])

    def terms(self, bags: Bags, labels: Tensor) -> Terms:
        # The rows are the instances and then the bags' means, so each kind is padded over the other.
        over_instances = (len(bags.features), 0)
        over_means = (0, len(bags))
        positive = nn.functional.pad(shares((labels.T > 0).to(self.weight)), over_instances)
        negative = nn.functional.pad(shares(bags.chosen(labels < 0).count()), over_means)
        margin = nn.functional.pad(2 / bags.sizes - 1, over_instances, value=1.0)
        return Terms(Hinges(self.c * positive, self.c * negative, margin))


class SparseTransductiveMil(SparseMil):
    """stMIL (Bunescu and Mooney 2007): sMIL, then rounds that push the positive bags' instances off the boundary."""

    def terms(self, bags: Bags, labels: Tensor) -> Terms:
        sparse = super().terms(bags, labels).first
        cost = self.c * nn.functional.pad(shares(bags.chosen(labels > 0).count()), (0, len(bags)))

        def later(score: Tensor) -> Hinges:
            return Hinges(sparse.positive + cost * (score > 0), sparse.negative + cost * (score <= 0), sparse.margin)

        return Terms(sparse, later)


class MiSvm(LinearMil):
    """miSVM (Andrews et al. 2002): instances inherit their bag's label, and then take their score's sign."""

    def terms(self, bags: Bags, labels: Tensor) -> Terms:
        positive_bags = bags.chosen(labels > 0)
        candidates = positive_bags.count()
        negative = bags.chosen(self.negative_bags(labels)).count()

        def later(score: Tensor) -> Hinges:
            positive = self.positives(positive_bags, score, candidates)
            return self._mean_hinges(positive, negative + candidates - positive)

        return Terms(self._mean_hinges(candidates, negative), later)

    def positives(self, bags: Choice, score: Tensor, candidates: Tensor) -> Tensor:
        """[class, instance], in how many of its positive bags (`candidates`) each instance is labelled positive."""
        return torch.maximum(candidates * score.sign(), bags.count_best(score, 1))

    def negative_bags(self, labels: Tensor) -> Tensor:
        """[bag, class]"""
        return labels < 0


class SislSvm(MiSvm):
    """SISL-SVM (Haurilet et al. 2016): the k best instances of each positive bag are positive."""

    def __init__(self, dim: int, classes: int = 1, c: float = 1.0, balanced: bool = False, k: int = 1) -> None:
        super().__init__(dim, classes, c, balanced)
        self.k = k

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, k={self.k}"

    def positives(self, bags: Choice, score: Tensor, candidates: Tensor) -> Tensor:
        return bags.count_best(score, self.k)


class OneVsAllMil(MiSvm):
    """One-vs-all MIL (Haurilet et al. 2016). Where no other class has a positive bag, the negative bags serve."""

    def negative_bags(self, labels: Tensor) -> Tensor:
        is_positive = labels > 0
        of_others = is_positive.any(dim=1, keepdim=True) & ~is_positive
        return torch.where(of_others.any(dim=0), of_others, labels < 0)

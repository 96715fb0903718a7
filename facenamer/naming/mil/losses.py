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

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from facenamer.naming.mil.bags import Bags
from facenamer.naming.svm import TINY, TOLERANCE, Hinges, LinearSvms, Solver, balanced_hinges, shares

MOST_ROUNDS = 50


class LinearMil(nn.Module):
    """Train it with `fit`, which is exact, or with any optimiser on `objective`."""

    is_iterative = False
    rounds_done: Tensor
    settled: Tensor

    def __init__(self, dim: int, classes: int = 1, c: float = 1.0, balanced: bool = False) -> None:
        super().__init__()
        self.c, self.balanced = c, balanced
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
        rows, svms = self.rows(bags), LinearSvms(self.weight, self.bias)
        return svms.objective(rows, self.hinges(bags, self._checked(bags, labels), svms.scores(rows).detach().T))

    def fit(self, bags: Bags, labels: Tensor, tolerance: float = TOLERANCE, most_rounds: int = MOST_ROUNDS) -> None:
        """Train from the start. Each round's objective ends within `tolerance` of its optimum."""
        self.rounds_done.zero_()
        self.settled.zero_()
        for _ in zip(range(most_rounds), self.rounds(bags, labels, tolerance), strict=False):
            pass

    @torch.no_grad()
    def rounds(self, bags: Bags, labels: Tensor, tolerance: float = TOLERANCE) -> Iterator[Tensor]:
        """Go on training: solve, relabel, and give the objective [class], until no class gains by relabelling."""
        labels, rows = self._checked(bags, labels), self.rows(bags)
        first = self.hinges(bags, labels, None)
        hinges = self.hinges(bags, labels, self.instance_scores(rows).T) if self.rounds_done else first
        solver = Solver(rows, self.importance(bags, labels, first))
        while not self.settled.all():
            svms = solver.solve(hinges, tolerance, wanted=~self.settled)
            self.weight.copy_(torch.where(self.settled[:, None], self.weight, svms.weight))
            self.bias.copy_(torch.where(self.settled, self.bias, svms.bias))
            score, size = self.instance_scores(rows).T, self.weight.square().sum(dim=1) / 2
            solved = size + hinges.loss(score)
            hinges = self.hinges(bags, labels, score) if self.is_iterative else hinges
            objective = size + hinges.loss(score)
            self.settled |= (objective - solved).abs() <= tolerance * solved
            self.rounds_done += 1
            yield objective

    def rows(self, bags: Bags) -> Tensor:
        """[row, dim], the vectors that the hinges score."""
        return bags.features

    def hinges(self, bags: Bags, labels: Tensor, score: Tensor | None) -> Hinges:
        """The loss terms, given the rows' scores [class, row]; these are None before the first round."""
        raise NotImplementedError

    def importance(self, bags: Bags, labels: Tensor, first: Hinges) -> Tensor:
        """[class, row], above 0 for every row that any round may give a cost."""
        return first.positive + first.negative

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

    def hinges(self, bags: Bags, labels: Tensor, score: Tensor | None) -> Hinges:
        return self._mean_hinges((labels.T > 0).to(self.weight), (labels.T < 0).to(self.weight))


class SparseMil(LinearMil):
    """sMIL (Bunescu and Mooney 2007): a positive bag need only score as if one instance were positive."""

    def rows(self, bags: Bags) -> Tensor:
        return torch.cat([bags.features, bags.mean(bags.features)])

    def hinges(self, bags: Bags, labels: Tensor, score: Tensor | None) -> Hinges:
        before, after = (len(bags.features), 0), (0, len(bags))
        positive = nn.functional.pad(shares((labels.T > 0).to(self.weight)), before)
        negative = nn.functional.pad(shares(bags.count(labels < 0)), after)
        return Hinges(self.c * positive, self.c * negative, nn.functional.pad(2 / bags.sizes - 1, before, value=1.0))


class SparseTransductiveMil(SparseMil):
    """stMIL (Bunescu and Mooney 2007): sMIL, then rounds that push the positive bags' instances off the boundary."""

    is_iterative = True

    def hinges(self, bags: Bags, labels: Tensor, score: Tensor | None) -> Hinges:
        sparse = super().hinges(bags, labels, None)
        if score is None:
            return sparse
        cost = self.c * nn.functional.pad(shares(bags.count(labels > 0)), (0, len(bags)))
        return Hinges(sparse.positive + cost * (score > 0), sparse.negative + cost * (score <= 0), sparse.margin)

    def importance(self, bags: Bags, labels: Tensor, first: Hinges) -> Tensor:
        later = self.hinges(bags, labels, torch.zeros_like(first.positive))
        return later.positive + later.negative


class MiSvm(LinearMil):
    """miSVM (Andrews et al. 2002): instances inherit their bag's label, and then take their score's sign."""

    is_iterative = True

    def hinges(self, bags: Bags, labels: Tensor, score: Tensor | None) -> Hinges:
        candidates = bags.count(labels > 0)
        positive = candidates if score is None else self.positives(bags, labels, score, candidates)
        return self._mean_hinges(positive, bags.count(self.negative_bags(labels)) + candidates - positive)

    def positives(self, bags: Bags, labels: Tensor, score: Tensor, candidates: Tensor) -> Tensor:
        """[class, instance], in how many of its positive bags (`candidates`) each instance is labelled positive."""
        return torch.where(score > 0, candidates, bags.count_best(labels > 0, score, 1))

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

    def positives(self, bags: Bags, labels: Tensor, score: Tensor, candidates: Tensor) -> Tensor:
        return bags.count_best(labels > 0, score, self.k)


class OneVsAllMil(MiSvm):
    """One-vs-all MIL (Haurilet et al. 2016). Where no other class has a positive bag, the negative bags serve."""

    def negative_bags(self, labels: Tensor) -> Tensor:
        is_positive = labels > 0
        of_others = is_positive.any(dim=1, keepdim=True) & ~is_positive
        return torch.where(of_others.any(dim=0), of_others, labels < 0)


LOSSES: dict[str, type[LinearMil]] = {
    "nsk": NSK,
    "smil": SparseMil,
    "stmil": SparseTransductiveMil,
    "misvm": MiSvm,
    "sisl": SislSvm,
    "one_vs_all": OneVsAllMil,
}

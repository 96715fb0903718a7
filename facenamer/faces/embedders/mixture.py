"""A mixture of Gaussians with diagonal covariances, and the Fisher vector of a set of points under it.

For N points x with posteriors γ, and z = (x - μ) / σ, each Gaussian of weight w contributes
Σ γ z / (N √w) and Σ γ (z² - 1) / (N √(2 w)) (Perronnin, Sánchez and Mensink 2010).
"""

from typing import NamedTuple

import torch
from torch import Tensor

ROUNDS = 30  # of EM
LEAST_VARIANCE = 1e-5
LEAST_COUNT = 1e-3  # keeps a Gaussian that has lost its points finite


class Mixture(NamedTuple):
    weight: Tensor  # [gaussian]
    mean: Tensor  # [gaussian, dim]
    variance: Tensor  # [gaussian, dim]

    def posteriors(self, points: Tensor) -> Tensor:
        """[..., gaussian] for points [..., dim]."""
        precision = 1 / self.variance
        constant = self.weight.log() - (self.variance.log() + self.mean**2 * precision).sum(1) / 2
        return (constant + points @ (self.mean * precision).T - points**2 @ precision.T / 2).softmax(-1)

    def moments(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For sets [..., point, dim], the means of γ [..., gaussian, 1], and of γ x and γ x² [..., gaussian, dim]."""
        shares = self.posteriors(points).mT / points.shape[-2]
        return shares.sum(-1, keepdim=True), shares @ points, shares @ points**2

    def refitted(self, points: Tensor) -> "Mixture":
        """After one round of EM on points [point, dim]."""
        share, first, second = self.moments(points)
        share = share.clamp(min=LEAST_COUNT / len(points))
        mean = first / share
        return Mixture(share[:, 0], mean, (second / share - mean**2).clamp(min=0) + LEAST_VARIANCE)

    def fisher_vectors(self, points: Tensor) -> Tensor:
        """[set, 2 * gaussian * dim] for sets [set, point, dim]. That of a union of equal sets is the mean of theirs."""
        share, first, second = self.moments(points)
        root = self.weight[:, None].sqrt()
        of_mean = (first - share * self.mean) / self.variance.sqrt()
        of_spread = (second - 2 * first * self.mean + share * self.mean**2) / self.variance - share
        return torch.cat([of_mean / root, of_spread / (2**0.5 * root)], 1).flatten(1)


def fit_mixture(points: Tensor, gaussians: int, generator: torch.Generator) -> Mixture:
    """To points [point, dim], starting from some of them."""
    seeds = points[torch.randperm(len(points), generator=generator)[:gaussians]]
    variance = (points.var(0) + LEAST_VARIANCE).expand_as(seeds)
    mixture = Mixture(torch.full((len(seeds),), 1 / len(seeds)), seeds, variance)
    for _ in range(ROUNDS):
        mixture = mixture.refitted(points)
    return mixture

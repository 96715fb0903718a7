"""A multiple-instance loss that is trained by gradient descent."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from facenamer.naming.mil import Bags


class SoftMaxMil(nn.Module):
    """Logistic regression on a soft maximum of each bag's scores: their mean when hot, and their maximum when cold."""

    def __init__(self, dim: int, classes: int, temperature: float = 0.5) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, classes)
        self.temperature = temperature

    def instance_scores(self, features: Tensor) -> Tensor:
        return self.linear(features)

    def rounds(self, bags: Bags, labels: Tensor) -> Iterator[Tensor]:
        optimiser = torch.optim.Adam(self.parameters(), lr=0.1, weight_decay=0.01)
        while True:  # mil_rounds ends it
            scores = self.instance_scores(bags.features)
            bag_scores = self.temperature * bags.mean((scores / self.temperature).exp()).log()  # [bag, class]
            is_labelled = labels != 0
            losses = nn.functional.softplus(-labels * bag_scores) * is_labelled
            objective = losses.sum(dim=0) / is_labelled.sum(dim=0).clamp(min=1)
            optimiser.zero_grad()
            objective.sum().backward()
            optimiser.step()
            yield objective.detach()

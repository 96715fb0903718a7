"""`adapt=mil`: the NSK or sMIL loss on the subtitles' bags, whose gradient reaches the embedder."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from facenamer.footage import Ints
from facenamer.naming.mil import Bags, LinearMil
from facenamer.naming.mil.problem import Problem

MOST_NAMES_A_BATCH = 4


@dataclass(frozen=True, eq=False)
class BagDraws:
    problem: Problem  # on the CPU, and without exemplars

    def draw(self, size: int, random: np.random.Generator) -> tuple[Ints, dict[str, Tensor]]:
        """At most `size` tracks, and the loss's arguments: a positive and a negative bag for each of a few names.

        A name is drawn as often as it has positive bags, and a large bag is cut down to some of its tracks.
        """
        bags = self.problem.bags
        labels = self.problem.labels.numpy()
        positives = (labels > 0).sum(axis=0)
        names = random.choice(len(positives), min(MOST_NAMES_A_BATCH, size // 4), p=positives / positives.sum())
        lots = random.random((len(labels), len(names)))
        chosen = np.concatenate([(lots * (labels[:, names] == sign)).argmax(axis=0) for sign in (1, -1)])
        member = bags.member.numpy()[chosen]
        filled = bags.filled.numpy()[chosen]
        slots = np.argsort(-random.random(filled.shape) * filled, axis=1)[:, : size // len(chosen)]
        member = np.take_along_axis(member, slots, axis=1)
        filled = np.take_along_axis(filled, slots, axis=1)
        drawn_labels = labels[chosen] * np.isin(np.arange(len(positives)), names)
        return member[filled], {"filled": torch.from_numpy(filled), "labels": torch.from_numpy(drawn_labels)}


class BagLoss(nn.Module):
    def __init__(self, learner: LinearMil) -> None:
        super().__init__()
        self.learner = learner

    def forward(self, features: Tensor, filled: Tensor, labels: Tensor) -> Tensor:
        """From unit features [face, dim] in order of bag, a mask [bag, slot], and labels [bag, name]."""
        member = (filled.flatten().cumsum(0) - 1).view_as(filled)
        objective = self.learner.objective(Bags(features, member, filled), labels)
        is_drawn = labels.any(dim=0)
        return (objective * is_drawn).sum() / (is_drawn.sum() * self.learner.c)

"""Bags of instances as tensors. Bags may share instances, as two mentions in one scene do."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Bags:
    features: Tensor  # [instance, dim]
    member: Tensor  # [bag, slot], a row of features; any row where `filled` is False
    filled: Tensor  # [bag, slot]

    def __post_init__(self) -> None:
        if self.features.ndim != 2 or self.member.ndim != 2 or self.member.shape != self.filled.shape:
            shapes = [tuple(x.shape) for x in (self.features, self.member, self.filled)]
            raise ValueError(f"features must be [instance, dim], and member and filled [bag, slot], not {shapes}")
        if not self.filled.any(dim=1).all():
            raise ValueError("every bag needs at least one instance")

    @classmethod
    def padded(cls, features: Tensor, filled: Tensor) -> "Bags":
        """From features [bag, slot, dim] and a mask [bag, slot]. The padding may hold anything, NaN included."""
        filled = filled.bool()
        return cls(features[filled], (filled.flatten().cumsum(0) - 1).clamp(min=0).view(filled.shape), filled)

    @classmethod
    def ragged(cls, bags: Sequence[Tensor]) -> "Bags":
        """From a tensor [instance, dim] for each bag."""
        features = torch.cat(list(bags))
        return cls.indexed(features, torch.arange(len(features)).split([len(bag) for bag in bags]))

    @classmethod
    def indexed(cls, features: Tensor, members: Sequence[Tensor]) -> "Bags":
        """From features [instance, dim] and the rows of each bag."""
        member = torch.nn.utils.rnn.pad_sequence(list(members), batch_first=True, padding_value=-1).to(features.device)
        return cls(features, member.clamp(min=0), member >= 0)

    def __len__(self) -> int:
        return len(self.member)

    def to(self, device: torch.device) -> "Bags":
        return Bags(self.features.to(device), self.member.to(device), self.filled.to(device))

    @property
    def sizes(self) -> Tensor:
        """[bag]"""
        return self.filled.sum(dim=1).to(self.features.dtype)

    def mean(self, values: Tensor) -> Tensor:
        """[bag, k], each bag's mean of values [instance, k]."""
        bag, slot = self.filled.nonzero(as_tuple=True)
        sums = values.new_zeros(len(self), values.shape[1]).index_add(0, bag, values[self.member[bag, slot]])
        return sums / self.sizes[:, None]

    def max(self, values: Tensor) -> Tensor:
        """[bag, k], each bag's largest of values [instance, k]."""
        return values[self.member].masked_fill(~self.filled[:, :, None], -torch.inf).amax(dim=1)

    def chosen(self, is_chosen: Tensor) -> "Choice":
        """From a mask [bag, class]."""
        bag, owner = is_chosen.nonzero(as_tuple=True)
        cell = owner[:, None] * len(self.features) + self.member[bag]
        return Choice(cell, self.filled[bag].to(self.features.dtype), (is_chosen.shape[1], len(self.features)))


@dataclass(frozen=True, eq=False)
class Choice:
    """Some bags for each class, such as its positive ones."""

    cell: Tensor  # [chosen bag, slot], a place in a flattened table [class, instance]
    filled: Tensor  # [chosen bag, slot], 1 or 0
    shape: tuple[int, int]  # of that table

    def count(self) -> Tensor:
        """[class, instance], how many of the class's bags hold the instance."""
        return self._tally(self.cell, self.filled)

    def count_best(self, score: Tensor, k: int) -> Tensor:
        """As `count`, for only the k instances of each bag that score highest. Scores are [class, instance]."""
        in_slots = score.flatten().index_select(0, self.cell.flatten()).view_as(self.cell)
        best = in_slots.masked_fill_(self.filled == 0, -torch.inf).topk(min(k, self.cell.shape[1])).indices
        return self._tally(self.cell.gather(1, best), self.filled.gather(1, best))

    def _tally(self, cell: Tensor, filled: Tensor) -> Tensor:
        return filled.new_zeros(self.shape).flatten().index_add_(0, cell.flatten(), filled.flatten()).view(self.shape)

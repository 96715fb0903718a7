"""How well a set of groups S, taken as all the faces of one name, explains that name's clues.

For each kind of clue, let p(S) be the chance that a clue points into S, and b(S) the mean of that chance over all
the places where it could have stood. With u for a person who is not seen, a clue has the likelihood ratio

    floor + (1 - floor) (p(S) + u) / (b(S) + u),

raised to a power below 1 that falls further inside a burst, where clues repeat each other's mistakes. The number
of clues is negative binomial about b(S) + u times all clues of the kind: leads are named often, extras seldom.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, one_hot

from facenamer.naming.dialogue.clues import KINDS, Clues
from facenamer.naming.dialogue.weights import Weights

ODD_COUNT = -4.0  # log probability that a name is said any number of times, whatever its screen time


@dataclass(frozen=True, eq=False)
class Evidence:
    clues: Clues
    names: int
    weights: Weights

    def _of_kinds(self, key: str) -> Tensor:
        return torch.stack([torch.as_tensor(self.weights[kind][key]) for kind in KINDS])

    @cached_property
    def _size(self) -> Tensor:
        """[clue], what each counts for."""
        return self.clues.trust * self.clues.burst.float() ** -self._of_kinds("burst").sigmoid()[self.clues.kind]

    @cached_property
    def _power(self) -> Tensor:
        return self._size * self._of_kinds("power").exp()[self.clues.kind]

    @cached_property
    def _count(self) -> Tensor:
        """[name, kind]"""
        return torch.zeros(self.names, len(KINDS)).index_put((self.clues.name, self.clues.kind), self._size, True)

    @cached_property
    def _unseen(self) -> Tensor:
        """[kind]"""
        return self._of_kinds("unseen").exp() / (1 + (self._count > 0).sum(0))

    @cached_property
    def base(self) -> Tensor:
        """[group, kind]"""
        exposure = self.clues.exposure
        return (exposure / exposure.sum(1, keepdim=True).clamp(min=1e-9)).T

    def clue_ratios(self, chance: Tensor, base: Tensor) -> Tensor:
        """[clue, set]: log likelihood ratios, from p(S) and b(S) [clue, set]."""
        floor, unseen = (each[self.clues.kind, None] for each in (self._of_kinds("floor").sigmoid(), self._unseen))
        return self._power[:, None] * (floor + (1 - floor) * (chance + unseen) / (base + unseen)).log()

    def count_likelihood(self, base: Tensor) -> Tensor:
        """[name, set], from b(S) [name, set, kind]."""
        count, shape = self._count[:, None], self._of_kinds("shape").exp()
        mean = (self._count.sum(0) + 1e-6) * self._of_kinds("rate").exp() * (base + self._unseen)
        usual = (count + shape).lgamma() - shape.lgamma() - (count + 1).lgamma()
        usual = usual + shape * logsigmoid((shape / mean).log()) + count * logsigmoid((mean / shape).log())
        return torch.logaddexp(usual, ODD_COUNT - 2 * count.log1p()).sum(-1)

    def held(self, owner: Tensor) -> tuple[Tensor, Tensor]:
        """p(S) [clue] and b(S) [name, kind] where S is what each name holds by `owner` [group]; -1 is nobody."""
        chance = (self.clues.chance * (owner[self.clues.group] == self.clues.name[:, None])).sum(1)
        return chance, torch.zeros(self.names + 1, len(KINDS)).index_add(0, owner + 1, self.base)[1:]

    def of_sets(self, owner: Tensor, candidate: Tensor, sets: Tensor) -> Tensor:
        """[name, set]: the log likelihood when a name adds sets [set, slot] of its candidates [name, slot]."""
        clues = self.clues
        slots = candidate.shape[1]
        slot = torch.full((self.names, len(owner)), slots).scatter(
            1, candidate, torch.arange(slots).expand_as(candidate)
        )
        chance = torch.zeros(len(clues.name), slots + 1).scatter_add(
            1, slot[clues.name[:, None], clues.group], clues.chance
        )
        held_chance, held_base = self.held(owner)
        base = held_base[:, None] + sets @ self.base[candidate]
        ratios = self.clue_ratios(held_chance[:, None] + chance[:, :-1] @ sets.T, base[clues.name, :, clues.kind])
        return self.count_likelihood(base).index_add(0, clues.name, ratios)

    def of_each_group(self, owner: Tensor) -> Tensor:
        """[name, group]: what the clues that point at a group gain when it joins their name; for short lists."""
        clues = self.clues
        held_chance, held_base = self.held(owner)
        base = held_base[clues.name, clues.kind, None] + self.base[clues.group, clues.kind[:, None]]
        gain = self.clue_ratios(held_chance[:, None] + clues.chance, base) - self.clue_ratios(
            held_chance[:, None], base
        )
        return torch.zeros(self.names, len(owner)).index_put((clues.name[:, None], clues.group), gain, True)


def small_sets(slots: int) -> Tensor:
    """[set, slot]: the empty set, each slot alone, and each pair in the order of `torch.combinations`."""
    pairs = one_hot(torch.combinations(torch.arange(slots)), slots).sum(1)
    return torch.cat([torch.zeros(1, slots), torch.eye(slots), pairs])

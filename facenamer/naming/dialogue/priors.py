"""What is believed of a name's set of groups before its clues are read.

A name may be on screen or not. Its first group is more likely a long-seen one. A further group is likely if it
looks like one that the name has, rare if it does not (another age, a disguise), and rarer still if the two are
seen together. A group that speaks many of a transcript's lines, or is long seen while others are called by name,
is seldom left without one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import logsigmoid

from facenamer.naming.dialogue.clues import ADDRESS, TAG, Clues
from facenamer.naming.dialogue.features import PART_FROM
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping.context import pair_matrix
from facenamer.naming.grouping.looks import Grouping

TALKER_LINES = (5.0, 15.0)  # a face may seem to speak a few lines by chance; past many it is no surer
DUE_ADDRESSES = 10.0  # missing this many of a face's share of them is half as odd as missing any number
TWO_AT_ONCE = -5.0  # log odds, for a name on two faces of one picture


@dataclass(frozen=True, eq=False)
class Prior:
    grouping: Grouping
    seconds: Tensor  # [group] on screen
    clues: Clues
    resemblance: Tensor  # [name, group], log likelihood ratios from photos and saved models
    weights: Weights

    @cached_property
    def _drawn(self) -> Tensor:
        """[group], the log probability of being the one that a name picks."""
        weights, share = self.weights["prior"], ((self.seconds + 0.5) / (self.seconds + 0.5).sum()).log()
        return (weights["screen_time"] * logsigmoid(share - PART_FROM)).log_softmax(0)

    @cached_property
    def _conspicuous(self) -> Tensor:
        """[group], the log odds against its staying without a name through so many lines."""
        weights, exposure = self.weights["prior"], self.clues.exposure
        spoken = (exposure[TAG].clamp(max=TALKER_LINES[1]) / TALKER_LINES[0]).log1p()
        due = (self.clues.kind == ADDRESS).sum() * exposure[ADDRESS] / exposure[ADDRESS].sum().clamp(min=1e-9)
        return weights["talkative"] * spoken + weights["often_seen"] * due / (due + DUE_ADDRESSES)

    @cached_property
    def _direction(self) -> Tensor:
        return torch.from_numpy(self.grouping.group_direction).float()

    @cached_property
    def _clash(self) -> sparse.csr_array:
        """[group, group], log odds against one name, by the scenes in which two are seen at once."""
        pairs = self.grouping.appearance_group[self.grouping.appearances_together]
        return TWO_AT_ONCE * pair_matrix(pairs, self.grouping.count).astype(np.float32).sqrt()

    def _alike(self, likeness: Tensor) -> Tensor:
        """The log odds that two groups with this likeness are one person."""
        weights, strangers = self.weights["prior"], self.grouping.strangers
        deviations = (likeness - strangers.mean) / strangers.spread
        return (weights["alike"] * (deviations - weights["alike_from"])).clamp(max=3)

    def of_each_group(self, owner: Tensor, usable: Tensor) -> Tensor:
        """[name, group]: the log odds of adding one group to those that a name holds by `owner` [group]."""
        weights, (held,) = self.weights["prior"], torch.where(owner >= 0)
        nothing = torch.zeros_like(self.resemblance)
        alike = self._alike(self._direction[held] @ self._direction.T).exp()
        further = (nothing.index_add(0, owner[held], alike) + (weights["second_face"] + self._drawn).exp()).log()
        further = further.index_add(0, owner[held], torch.from_numpy(self._clash[held.numpy()].toarray()))
        has_face = torch.isin(torch.arange(len(nothing)), owner)[:, None]
        odds = torch.where(has_face, further, weights["on_screen"] + self._drawn)
        return torch.where(usable, odds + self._conspicuous + self.resemblance, -1e4)

    def of_sets(self, owner: Tensor, each: Tensor, candidate: Tensor, sets: Tensor) -> Tensor:
        """[name, set], for the `small_sets` of candidates [name, slot], given `of_each_group`."""
        slots = candidate.shape[1]
        one, other = torch.combinations(torch.arange(slots)).T
        direction, drawn = self._direction[candidate], self._drawn[candidate]
        alike = self._alike((direction @ direction.mT)[:, one, other])
        # As the second group of a pair, the smaller one is not drawn afresh as a first face would be.
        smaller = torch.minimum(drawn[:, one], drawn[:, other])
        second = (
            torch.logaddexp(alike - smaller, torch.as_tensor(self.weights["prior"]["second_face"]))
            - self.weights["prior"]["on_screen"]
        )
        has_face = torch.isin(torch.arange(len(candidate)), owner)[:, None]
        pair = second * ~has_face
        if slots > 1:
            listed = candidate.numpy()
            pair = pair + torch.from_numpy(self._clash[listed[:, one.tolist()], listed[:, other.tolist()]].toarray())
        return each.gather(1, candidate) @ sets.T + torch.nn.functional.pad(pair, (1 + slots, 0))

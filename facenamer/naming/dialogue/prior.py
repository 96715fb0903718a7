"""What is believed of a name's set of groups before its clues are read, in log odds against its having no face.

A first group is drawn from those that are seen enough to be a character. A further group is likely if it looks like
one that the name has, rare if it does not (another age, a disguise), and rarer still if the two are seen together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import logsigmoid

from facenamer.episode import Show
from facenamer.footage import Floats
from facenamer.naming.dialogue.billing import LEADS, trust_in_order
from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.evidence import ADDRESS, TAG
from facenamer.naming.dialogue.screen import CELL_S
from facenamer.naming.dialogue.sexes import female_log_odds
from facenamer.naming.dialogue.weights import Weight
from facenamer.naming.grouping.context import pair_matrix
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.refinement import closest, log_ratios

TWO_AT_ONCE = -5.0  # log odds, for a name on two faces of one picture
PROMINENT = 0.05  # of the screen time; a group with less counts in part
IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class PriorWeights:
    """The defaults are neutral."""

    listed: Weight = 0.0  # that a name of the cast list has a face
    found: Weight = 0.0  # and one that was found in the dialogue,
    takes_part: Weight = 0.0  # with this power of the probability that it names somebody who takes part
    room: Weight = 0.0  # times the logarithm of how many prominent groups there are for each name that is said
    billed: Weight = 0.0  # times the logarithm of a name's billing, in a list that starts with its leads,
    billed_share: Weight = 0.0  # and times that and the logarithm of the group's own, by its rank in screen time
    share: Weight = 1.0  # the power of a group's share of the screen time, in the draw,
    enough_share: Weight = -3.0  # up to the logarithm of this share
    peak_share: Weight = 0.0  # and the same for its share of the episode that it fills most, as a guest does
    enough_peak_share: Weight = -3.0
    speaks: Weight = 0.0  # against staying nameless, for a group that seems to speak very many tagged lines
    half_speaks: Weight = 2.0  # the logarithm of the number at which that is half as strong
    addressed: Weight = 0.0  # and the same for the addresses that are due to it
    half_addressed: Weight = 2.0
    second_face: Weight = -2.0
    alike: Weight = 0.0  # times the log likelihood ratio of two groups' faces
    alike_offset: Weight = -2.0
    listener: Weight = 0.0  # the logit of `doubt` in listeners.py
    sex: Weight = 0.0  # the power of the ratio for a name's sex


def track_seconds(show: Show) -> Floats:
    """[track] on screen. A single sighting lasts a moment too."""
    return show.column("end_s") - show.column("start_s") + CELL_S


@dataclass(frozen=True, eq=False)
class Candidates:
    """What is known of the names and the groups, whatever the weights."""

    seconds: Tensor  # [group] on screen
    peak_share: Tensor  # [group], its largest share of an episode's screen time
    is_listed: Tensor  # [name]
    takes_part: Tensor  # [name], a probability
    female: Tensor  # [name], a probability
    group_female: Tensor  # [group], a probability
    resemblance: Tensor  # [name, group], log likelihood ratios from photos and saved models
    look_alike: Tensor  # [group, rival]
    likeness: Tensor  # [group, rival], log likelihood ratios
    clash: sparse.csr_array  # [group, group], log odds against one name, by the scenes in which both are seen at once

    @classmethod
    def of(cls, show: Show, grouping: Grouping, clues: Clues, resemblance: Tensor) -> "Candidates":
        duration_s = track_seconds(show)
        share = duration_s / np.bincount(show.track_episode, duration_s)[show.track_episode]
        in_episodes = sparse.csr_array((share, (grouping.group, show.track_episode)))
        means = grouping.group_means
        own = np.arange(grouping.count)
        look_alike = closest(grouping.plda, means, means, own)
        likeness = np.where(look_alike == own[:, None], IMPOSSIBLE, log_ratios(grouping.plda, means, means, look_alike))
        together = pair_matrix(grouping.appearance_group[grouping.appearances_together], grouping.count)
        return cls(
            seconds=torch.from_numpy(np.bincount(grouping.group, duration_s)).float(),
            peak_share=torch.from_numpy(in_episodes.max(axis=1).toarray().ravel()).float(),
            is_listed=torch.tensor([character.listed for character in show.cast], dtype=torch.bool),
            takes_part=torch.tensor([character.takes_part for character in show.cast]),
            female=torch.tensor([character.female for character in show.cast]),
            group_female=female_log_odds(clues).sigmoid(),
            resemblance=resemblance,
            look_alike=torch.from_numpy(look_alike),
            likeness=torch.from_numpy(likeness).float(),
            clash=TWO_AT_ONCE * together.astype(np.float32).sqrt(),
        )


@dataclass(frozen=True, eq=False)
class Prior:
    candidates: Candidates
    clues: Clues
    count: Tensor  # [name, kind], of clues
    weights: PriorWeights

    @cached_property
    def _has_face(self) -> Tensor:
        """[name]"""
        weights = self.weights
        share = self.candidates.seconds / self.candidates.seconds.sum().clamp(min=1e-9)
        prominent = (share / PROMINENT).clamp(max=1).sum()
        said = self.count.detach().sum(1).clamp(max=1).sum()
        room = weights.room * ((prominent + 1) / (said + 1)).log()
        found = weights.found + weights.takes_part * self.candidates.takes_part.clamp(min=0.01).log()
        return room + torch.where(self.candidates.is_listed, weights.listed, found)

    @cached_property
    def _billed(self) -> Tensor:
        """[name, group]: what a name's place in the cast list adds to the log odds of its first group."""
        billing = self.clues.billing
        known = self.candidates
        weights = self.weights
        trust = trust_in_order(billing[known.is_listed], self.count.detach().sum(1)[known.is_listed])
        of_name = (billing / billing.mean()).log()[:, None]
        of_group = -(LEADS + known.seconds.argsort(descending=True, stable=True).argsort()).log()
        drawn = (self._drawn + weights.billed_share * of_name * of_group).log_softmax(1)
        if_ordered = weights.billed * of_name + drawn - self._drawn
        return torch.lerp(torch.ones(1), if_ordered.exp(), trust * known.is_listed[:, None]).log()

    @cached_property
    def _drawn(self) -> Tensor:
        """[group], the log probability of being the one that a name picks."""
        weights = self.weights
        seconds = self.candidates.seconds
        by_share = weights.share * logsigmoid((seconds / seconds.sum()).log() - weights.enough_share)
        by_peak = weights.peak_share * logsigmoid(self.candidates.peak_share.log() - weights.enough_peak_share)
        return (by_share + by_peak).log_softmax(0)

    @cached_property
    def _conspicuous(self) -> Tensor:
        """[group], the log odds against its staying without a name."""
        weights = self.weights
        log_due = (self.clues.base * self.count.detach().sum(0) + 1e-6).log()
        speaks = weights.speaks * (log_due[:, TAG] - weights.half_speaks).sigmoid()
        return speaks + weights.addressed * (log_due[:, ADDRESS] - weights.half_addressed).sigmoid()

    @cached_property
    def _alike(self) -> Tensor:
        """[group, rival]: the odds that the two are one person."""
        likeness = self.candidates.likeness
        log_odds = (self.weights.alike * likeness + self.weights.alike_offset).clamp(-30, 3)
        return log_odds.exp() * (likeness > IMPOSSIBLE)

    def of_groups(self, owner: Tensor, group: Tensor) -> Tensor:
        """[name, slot]: the log odds of adding each group [name, slot] to those that a name holds by `owner` [group].

        A `group` of one row stands for all names.
        """
        known = self.candidates
        weights = self.weights
        name = torch.arange(self.clues.names)[:, None]
        odds = self._has_face[:, None] + self._drawn[group] + self._billed[name, group]
        (held,) = torch.where(owner >= 0)
        if len(held):
            alike = (self._alike[group] * (owner[known.look_alike[group]] == name[:, :, None])).sum(-1)
            holds = sparse.csr_array((np.ones(len(held)), (owner[held], held)), shape=(len(name), len(owner)))
            clash = torch.from_numpy((holds @ known.clash).astype(np.float32).toarray())[name, group]
            further = (alike + (weights.second_face + self._drawn[group]).exp()).clamp(min=1e-30).log() + clash
            odds = torch.where(torch.isin(name, owner), further, odds)
        female = known.female[:, None]
        group_female = known.group_female[group]
        sex = (2 * (female * group_female + (1 - female) * (1 - group_female))).log()
        return odds + self._conspicuous[group] + weights.sex * sex + known.resemblance[name, group]

    def of_pairs(self, owner: Tensor, candidate: Tensor) -> Tensor:
        """[name, pair]: what to add for two of the candidates [name, slot] at once, in `combinations` order."""
        known = self.candidates
        one, other = candidate[:, torch.combinations(torch.arange(candidate.shape[1]))].unbind(-1)
        if not one.numel():
            return torch.zeros(one.shape)
        alike = torch.maximum(self._alike_to(one, other), self._alike_to(other, one))
        # The smaller of the two is no first face: it is a look of the larger, or drawn as a second face.
        smaller = torch.where(self._drawn[one] < self._drawn[other], one, other)
        drawn = self._drawn[smaller]
        second = (alike + (self.weights.second_face + drawn).exp()).clamp(min=1e-30).log()
        is_first = ~torch.isin(torch.arange(len(candidate)), owner)[:, None]
        clash = torch.from_numpy(known.clash[one.numpy().copy(), other.numpy().copy()].toarray())
        return is_first * (second - drawn - self._has_face[:, None] - self._billed.gather(1, smaller)) + clash

    def _alike_to(self, group: Tensor, other: Tensor) -> Tensor:
        return (self._alike[group] * (self.candidates.look_alike[group] == other[..., None])).sum(-1)

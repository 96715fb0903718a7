"""From groups to tracks: which group a track may really belong to, and whether a nameless one is a character at all.

A track is its own group's, one of the groups that its appearance looks most like, or a stranger's. That is a
conditional logit on the log likelihood ratio of the appearance with each group's other appearances. So a passer-by who
was taken into a lead's group stays unknown, and a lead's stray profile gets the name.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.footage import Floats
from facenamer.naming.dialogue.prior import IMPOSSIBLE
from facenamer.naming.dialogue.weights import Weight
from facenamer.naming.grouping.context import pair_matrix
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.plda import TYPICAL_MATCH
from facenamer.naming.grouping.refinement import closest, log_ratios, seen_together


@dataclass(frozen=True)
class MembershipWeights:
    """The defaults are neutral."""

    likeness: Weight = 1.0  # times the appearance's log likelihood ratio
    size: Weight = 0.0  # times the logarithm of the group's appearances
    seconds: Weight = 0.0  # times the logarithm of the appearance's time on screen, since passers-by are brief
    own: Weight = 0.0  # for the group that it is in
    other: Weight = 0.0
    odd_track: Weight = -2.0  # the logarithm of the power of the track's own likelihood ratio, where that is below 1


@dataclass(frozen=True)
class ExtraWeights:
    """A logistic regression for a nameless group's being a passer-by. The defaults are neutral."""

    constant: Weight = 0.0
    share: Weight = 0.0  # each of these multiplies a logarithm: of the share of the screen time, in per cent,
    rank: Weight = 0.0  # of the group among the nameless, by screen time, over the number of names that have no face
    wanted: Weight = 0.0  # times the probability that it has one of the names, since a guess at one is a sign too
    speaks: Weight = 0.0  # times n / (n + 1), for the n lines that it seems to speak
    listed: Weight = 0.0  # with a cast list, since whoever is not on it is no character


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each track, its own group and then the others that its appearance looks most like."""

    group: Tensor  # [track, 1 + rival]
    likeness: Tensor  # log likelihood ratios with the group's other appearances
    size: Tensor  # how many those are; 0 also for a group that the track is seen beside
    own_likeness: Tensor  # [track], of the track alone with its group's other tracks
    seconds: Tensor  # [track], of its appearance

    @classmethod
    def of(cls, grouping: Grouping, track_s: Floats) -> "Neighbours":
        plda = grouping.plda
        own = grouping.appearance_group
        appearance = grouping.appearance
        appearances = grouping.appearance_means
        groups = grouping.group_means
        rival = closest(plda, appearances, groups, own)
        apart = pair_matrix(grouping.appearances_together, len(own))
        barred = seen_together(apart, np.arange(len(own)), own, rival) | (rival == own[:, None])
        likeness = np.column_stack(
            [plda.at_home(appearances, groups, own), log_ratios(plda, appearances, groups, rival)]
        )
        size = np.bincount(own)
        tracks = plda.means(grouping.descriptor, np.ones(len(appearance), int))
        return cls(
            group=torch.from_numpy(np.column_stack([own, rival])[appearance]),
            likeness=torch.from_numpy(likeness[appearance]).float(),
            size=torch.from_numpy(np.column_stack([size[own] - 1, size[rival] * ~barred])[appearance]).float(),
            own_likeness=torch.from_numpy(plda.at_home(tracks, tracks.pooled(grouping.group), grouping.group)).float(),
            seconds=torch.from_numpy(np.bincount(appearance, track_s)[appearance]).float(),
        )

    def shares(self, weights: MembershipWeights) -> Tensor:
        """[track, 1 + rival]: the probability of belonging to each. The rest is a stranger's."""
        is_own = torch.arange(self.group.shape[1]) == 0
        logit = (
            weights.likeness * self.likeness.clamp(max=2 * TYPICAL_MATCH) + weights.size * self.size.clamp(min=1).log()
        )
        logit = logit + weights.seconds * self.seconds.log()[:, None]
        logit = logit + is_own * weights.own + ~is_own * weights.other
        shares = torch.nn.functional.pad(logit.masked_fill(self.size == 0, IMPOSSIBLE), (0, 1)).softmax(1)
        # An appearance that is nobody else's and has no group behind it is its own group.
        shares = shares[:, :-1] + is_own * shares[:, -1:] * (self.size[:, :1] == 0)
        return shares * (torch.as_tensor(weights.odd_track).exp() * self.own_likeness.clamp(max=0)).exp()[:, None]


def of_tracks(neighbours: Neighbours, shares: Tensor, of_group: Tensor) -> Tensor:
    """[track, name + unknown], from the groups' probabilities [group, name + unknown]."""
    named = torch.nn.functional.embedding_bag(neighbours.group, of_group, per_sample_weights=shares, mode="sum")[:, :-1]
    return torch.cat([named, (1 - named.sum(1, keepdim=True)).clamp(min=0)], dim=1)


def is_extra(seconds: Tensor, lines: Tensor, of_group: Tensor, has_cast_list: bool, weights: ExtraWeights) -> Tensor:
    """[group]: the probability that it is no character, given that none of the names is known to be its own."""
    share = seconds / seconds.sum()
    names_left = (1 - of_group[:, :-1].sum(0)).clamp(min=0).sum()
    order = seconds.argsort(descending=True, stable=True)
    rank = torch.zeros_like(seconds).scatter(0, order, of_group[order, -1].cumsum(0))
    logit = weights.constant + weights.share * (100 * share).log()
    logit = logit + weights.wanted * (1 - of_group[:, -1]) + weights.listed * has_cast_list
    logit = logit + weights.speaks * lines / (lines + 1)
    return (logit + weights.rank * ((rank + 1) / (names_left + 1)).log()).sigmoid()

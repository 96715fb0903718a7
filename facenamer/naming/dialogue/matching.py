"""Marginals of a matching: each name chooses one set of groups, by its score, and no group is chosen twice.

This is fractional belief propagation. For a name and one of its candidate groups, let w be the log odds that the name
wants the group, and v the log of one plus the odds of the group's other suitors. The log odds of the match are

    x = (w − v) / (2 − β).

The group then tells the name x − w, and the name tells the group x + v. With β = 1 this is plain belief propagation,
which is exact on a tree, but certain of itself where two names could swap two faces: just the case of two people who
are always seen together. A β somewhat below 1 is near the truth in both.
"""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

BETA = 0.8
SURE = 6.0  # log odds beyond which nothing more is taken off, so that huge scores settle as fast as small ones
ROUNDS = 16
DAMPING = 0.3


def small_sets(slots: int, pairs: bool = True) -> Tensor:
    """[set, slot]: the empty set, each slot alone, and each pair in the order of `torch.combinations`."""
    both = one_hot(torch.combinations(torch.arange(slots)), slots).sum(1)
    return torch.cat([torch.zeros(1, slots), torch.eye(slots), both if pairs else both[:0]])


def marginals(score: Tensor, candidate: Tensor, sets: Tensor, groups: int, beta: float = BETA) -> Tensor:
    """[name, slot], from the log scores [name, set] of the sets [set, slot] of candidates [name, slot]."""
    # The sets with and without each slot, as [slot, set] indices; every slot is in equally many.
    holding, lacking = (sets.T.eq(flag).nonzero()[:, 1].view(sets.shape[1], -1) for flag in (1, 0))
    to_name = torch.zeros(candidate.shape)
    shrink = torch.zeros(candidate.shape)
    for turn in range(ROUNDS):
        belief = torch.addmm(score, to_name, sets.T)
        wanted = belief[:, holding].logsumexp(-1) - belief[:, lacking].logsumexp(-1) - to_name
        rivals = _rivals(wanted - shrink, candidate, groups)
        shrink = (1 - beta) / (2 - beta) * (wanted - rivals).clamp(-SURE, SURE)
        to_name = torch.lerp(-rivals - shrink, to_name, DAMPING if turn else 0.0)
    to_group = wanted - shrink
    return (to_group - _rivals(to_group, candidate, groups)).sigmoid()


def _total(log_odds: Tensor, group: Tensor, groups: int) -> Tensor:
    """For each entry: log(1 + the sum of the odds that fall on its group)."""
    top = torch.zeros(groups).scatter_reduce(0, group.flatten(), log_odds.detach().flatten(), "amax")
    odds = (-top).exp().index_add(0, group.flatten(), (log_odds - top[group]).exp().flatten())
    return (top + odds.log())[group]


def _rivals(log_odds: Tensor, group: Tensor, groups: int) -> Tensor:
    """`_total` without each entry's own odds. Subtracting would lose all precision for the one that dominates."""
    total = _total(log_odds, group, groups)
    share = (log_odds - total).exp()
    dominates = share > 0.6
    without = _total(log_odds.masked_fill(dominates, -1e6), group, groups)
    return torch.where(dominates, without, total + (-share.clamp(max=0.6)).log1p())

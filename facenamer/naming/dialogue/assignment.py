"""Giving names to groups jointly.

Each name chooses one small set of groups, by its score, and no group may be chosen twice. Belief propagation
between names and groups gives the marginals. Groups whose name is then beyond doubt are settled, and the next pass
frees their places on the short lists, for minor characters and for further faces of the leads.

Subtitles may belong to another video. Names would then still fall on the likeliest faces, so the result counts only
as far as the places where names are said fit the picture better than chance.
"""

import torch
from torch import Tensor

from facenamer.naming.dialogue.priors import Prior
from facenamer.naming.dialogue.scores import Evidence, small_sets

SHORT_LIST = 12
PASSES = 3
SETTLED = 0.97
ROUNDS = 16
DAMPING = 0.4
NOBODY = -1
TEXT_FITS = 3.0  # log odds, before any clue is read


def assign(evidence: Evidence, prior: Prior, given: Tensor) -> Tensor:
    """[group, name + unknown], where `given` [group] fixes some groups to a name or to unknown; NOBODY is free."""
    probability, support = _passes(evidence, prior, given)
    credence = (TEXT_FITS + support).sigmoid()
    if credence > 0.9999:
        return probability
    return torch.lerp(_passes(evidence.silenced(), prior, given)[0], probability, credence)


def _passes(evidence: Evidence, prior: Prior, given: Tensor) -> tuple[Tensor, Tensor]:
    """The probabilities if the text belongs to the picture, and the log Bayes factor that it does."""
    names, groups = evidence.names, len(given)
    probability = torch.nn.functional.one_hot(torch.where(given == NOBODY, names, given), names + 1).float()
    free, owner = given == NOBODY, torch.where(given == names, NOBODY, given)
    # Nobody is named only because a name of the cast is left over.
    in_play = (evidence.is_said[:, None] | (prior.resemblance > 0)).expand(names, groups)
    sets, support = small_sets(min(SHORT_LIST, groups)), torch.tensor(0.0)
    for turn in range(PASSES if in_play.any() else 0):
        left = evidence.explained_away(owner)
        each = prior.of_each_group(owner, free & in_play)
        candidate = (each + left.of_each_group(owner)).topk(sets.shape[1], dim=1).indices
        how_often, where = left.of_sets(owner, candidate, sets)
        score = how_often + prior.of_sets(owner, each, candidate, sets)
        if not turn:
            support = ((score + where).logsumexp(1) - score.logsumexp(1)).sum()
        probability = torch.where(free[:, None], marginals(score + where, candidate, sets, groups), probability)
        sure, best = probability[:, :-1].max(1)
        settled = free & (sure > SETTLED)
        if not settled.any():
            break
        free, owner = free & ~settled, torch.where(settled, best, owner)
    return probability, support


def marginals(score: Tensor, candidate: Tensor, sets: Tensor, groups: int) -> Tensor:
    """[group, name + unknown], from log scores [name, set] of the sets [set, slot] of candidates [name, slot].

    A name tells each candidate the odds that it wants it, and a group tells each name how likely it is to be free.
    """
    # The sets with and without each slot, as [slot, set] indices; every slot is in equally many.
    holding, lacking = (sets.T.eq(flag).nonzero()[:, 1].view(sets.shape[1], -1) for flag in (1, 0))
    available = torch.zeros(candidate.shape)
    for turn in range(ROUNDS):
        belief = score + available @ sets.T
        wanted = belief[:, holding].logsumexp(-1) - belief[:, lacking].logsumexp(-1) - available
        available = torch.lerp(-_rivals(wanted, candidate, groups), available, DAMPING if turn else 0.0)
    total = _total(wanted, candidate, groups)
    named = torch.zeros(len(score), groups).scatter(1, candidate, (wanted - total[candidate]).exp())
    probability = torch.cat([named, (-total).exp()[None]]).T
    return probability / probability.sum(1, keepdim=True)


def _total(log_odds: Tensor, group: Tensor, groups: int) -> Tensor:
    """[group]: log(1 + the sum of the odds that fall on it)."""
    top = torch.zeros(groups).scatter_reduce(0, group.flatten(), log_odds.detach().flatten(), "amax")
    return top + (-top).exp().index_add(0, group.flatten(), (log_odds - top[group]).exp().flatten()).log()


def _rivals(log_odds: Tensor, group: Tensor, groups: int) -> Tensor:
    """`_total` without each entry's own odds. Subtracting would lose all precision for the one that dominates."""
    total = _total(log_odds, group, groups)[group]
    share = (log_odds - total).exp()
    dominates = share > 0.6
    without = _total(log_odds.masked_fill(dominates, -1e4), group, groups)[group]
    return torch.where(dominates, without, total + (-share.clamp(max=0.6)).log1p())

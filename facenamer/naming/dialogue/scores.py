"""How well a set of groups S, taken as all the faces of one name, explains that name's clues.

For each kind of clue, let p(S) be the chance that a clue points into S, and b(S) the mean of that chance over all
the places where it could have stood. With u for a person who is not seen, a clue has the likelihood ratio

    floor + (1 - floor) (p(S) + u) / (b(S) + u),

raised to a power below 1 inside a burst, where clues repeat each other's mistakes. The number of clues is negative
binomial about b(S) + u times all clues of the kind: leads are named often, extras seldom.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, one_hot

from facenamer.naming.dialogue.clues import KINDS, TAG, TALK, Clues
from facenamer.naming.dialogue.weights import Weights

ODD_COUNT = -4.0  # log probability that a name is said any number of times, whatever its screen time
TOPIC_CONCENTRATION = 0.5  # for each episode
LISTENER_LINES = 2.0  # what is believed of a face's seeming to speak weighs as much as this many lines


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
    def _count(self) -> Tensor:
        """[name, kind]"""
        return torch.zeros(self.names, len(KINDS)).index_put((self.clues.name, self.clues.kind), self._size, True)

    @property
    def is_said(self) -> Tensor:
        """[name], whether it has any clue."""
        return self._count.sum(1) > 0

    def silenced(self) -> "Evidence":
        """The same show with no clue."""
        each_clue = {key: value[:0] for key, value in vars(self.clues).items() if key not in ("exposure", "speakers")}
        return replace(self, clues=replace(self.clues, **each_clue))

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
        return self._size[:, None] * (floor + (1 - floor) * (chance + unseen) / (base + unseen)).log()

    def count_likelihood(self, base: Tensor) -> Tensor:
        """[name, set], from b(S) [name, set, kind]."""
        count, shape = self._count[:, None], self._of_kinds("shape").exp()
        mean = (self._count.sum(0) + 1e-6) * self._of_kinds("rate").exp() * (base + self._unseen)
        usual = (count + shape).lgamma() - shape.lgamma() - (count + 1).lgamma()
        usual = usual + shape * logsigmoid((shape / mean).log()) + count * logsigmoid((mean / shape).log())
        unseen_share = self._unseen[TALK] / (self._unseen[TALK] + base[..., TALK])
        passing = torch.logaddexp(unseen_share.log() + self._passing_topic[:, None], (1 + 1e-6 - unseen_share).log())
        return torch.logaddexp(usual, ODD_COUNT - 2 * count.log1p()).sum(-1) + passing

    @cached_property
    def _passing_topic(self) -> Tensor:
        """[name]: the log likelihood ratio that talk of it keeps to some episodes, as it does for those not seen.

        A Dirichlet-multinomial over the episodes, against talk that is spread as all talk is.
        """
        clues = self.clues
        episodes, episode = clues.episode.unique(return_inverse=True)
        count = torch.zeros(self.names, len(episodes)).index_put(
            (clues.name, episode), self._size * (clues.kind == TALK), True
        )
        usual = (count.sum(0) + 1) / (count.sum(0) + 1).sum()
        alpha = TOPIC_CONCENTRATION * len(episodes) * usual
        total = alpha.sum().clamp(min=TOPIC_CONCENTRATION)
        each = (count + alpha).lgamma() - alpha.lgamma() - count * usual.log()
        return each.sum(1) + total.lgamma() - (count.sum(1) + total).lgamma()

    def explained_away(self, owner: Tensor) -> "Evidence":
        """The evidence for groups without a name, once the named ones have taken the lines that are theirs.

        A face that seems to speak in lines that turn out to be another's is a listener, so its seeming counts
        for less: both against a name that has few lines, and for one.
        """
        clues = self.clues
        held = self.held(owner)[0][:, None]
        of_tags = clues.chance * (clues.trust * (clues.kind == TAG))[:, None]
        others = held / (held + clues.chance + 0.05)  # that the line is the named group's, not this one's or nobody's
        taken = torch.zeros(len(owner)).index_put((clues.group,), of_tags * others, True)
        left = torch.where(owner < 0, 1 - taken / (clues.exposure[TAG] + LISTENER_LINES), 1)
        scale = torch.where(torch.arange(len(KINDS))[:, None] == TAG, left, 1)
        chance = clues.chance * scale[clues.kind[:, None], clues.group]
        return replace(self, clues=replace(clues, chance=chance, exposure=clues.exposure * scale))

    def held(self, owner: Tensor) -> tuple[Tensor, Tensor]:
        """p(S) [clue] and b(S) [name, kind] where S is what each name holds by `owner` [group]; -1 is nobody."""
        chance = (self.clues.chance * (owner[self.clues.group] == self.clues.name[:, None])).sum(1)
        return chance, torch.zeros(self.names + 1, len(KINDS)).index_add(0, owner + 1, self.base)[1:]

    def of_sets(self, owner: Tensor, candidate: Tensor, sets: Tensor) -> tuple[Tensor, Tensor]:
        """[name, set] each: the log likelihood of how often, and of where, a name is said.

        S is what the name holds, and one of the sets [set, slot] of its candidates [name, slot].
        """
        clues = self.clues
        slots = torch.arange(candidate.shape[1]).expand_as(candidate)
        unlisted = candidate.shape[1]
        slot = torch.full((self.names, len(owner)), unlisted).scatter(1, candidate, slots)[
            clues.name[:, None], clues.group
        ]
        chance = torch.zeros(len(clues.name), unlisted + 1).scatter_add(1, slot, clues.chance)
        held_chance, held_base = self.held(owner)
        base = held_base[:, None] + sets @ self.base[candidate]
        ratios = self.clue_ratios(held_chance[:, None] + chance[:, :-1] @ sets.T, base[clues.name, :, clues.kind])
        return self.count_likelihood(base), torch.zeros(base.shape[:2]).index_add(0, clues.name, ratios)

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

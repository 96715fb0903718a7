"""Faces that surely are "Dr. Cooper", while nothing says which Cooper that is.

While the forms of address are settled, the likeliest of the namesakes holds such a face for all of them. Otherwise each
of the others would take a companion's face to account for the form. In the end they share the face again.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.forms import is_named, likely_in_the_show
from facenamer.naming.dialogue.likelihood import NOBODY

SURE = 0.9  # a less likely face is held by nobody, or a guess would feed on itself
UNLISTED_NAMESAKE = 0.05  # that the other face of a name is a guest's who shares it and is not in the cast
LEAST_FIT = 0.02  # one of the forms that point at a face may be somebody else's


@dataclass(frozen=True, eq=False)
class Namesakes:
    group: Tensor  # [face]
    share: Tensor  # [face, name], summing to 1

    @classmethod
    def none(cls, names: int) -> "Namesakes":
        return cls(torch.zeros(0, dtype=torch.long), torch.zeros(0, names))

    def with_those_of(self, clues: Clues, named: Tensor, given: Tensor) -> "Namesakes":
        """With the further faces that the probabilities `named` [group, name] show. `given` is as in Assignment."""
        fit, pointed = _by_form(clues)
        is_of_a_namesake = (fit > 0).float() @ named.T >= SURE  # [form, group]
        most, group = (pointed * is_of_a_namesake).max(1)  # [form] each
        found = named[group] * (fit > 0)
        # Every use repeats what is believed beforehand. For one whom nothing else names, each form counts only once:
        # a face that is both "Lee" and "Dr. Lee" is Ann Lee's rather than Lee Smith's.
        counts = ((group[:, None] == group) * most.clamp(max=1)).fill_diagonal_(0)  # [form, other form]
        meant = fit * (counts @ fit.clamp(min=LEAST_FIT).log()).softmax(1) * likely_in_the_show(clues)
        has_no_other_face = (1 - named.sum(0) + named[group]).clamp(min=UNLISTED_NAMESAKE)
        by_form_alone = normalize(meant * has_no_other_face, p=1)
        share = torch.lerp(by_form_alone, found, is_named(clues)[found.argmax(1), None])

        is_doubtful = (share.amax(1) < SURE) | (share.argmax(1) != found.argmax(1))
        is_new = (most > 0) & is_doubtful & (given[group] == NOBODY) & ~torch.isin(group, self.group)
        group, face = group[is_new].unique(return_inverse=True)
        share = normalize(torch.zeros(len(group), clues.names).index_add(0, face, share[is_new]), p=1)
        return Namesakes(torch.cat([self.group, group]), torch.cat([self.share, share]))

    def owner(self, named: Tensor) -> Tensor:
        """[group]: the name that holds it, or NOBODY, by the probabilities `named` [group, name]."""
        chance, best = named.max(1)
        return best.masked_fill(chance < SURE, NOBODY).index_put((self.group,), self.share.argmax(1))

    def after_merging(self, becomes: Tensor) -> "Namesakes":
        """Each name `becomes` [name] another, or itself. A face whose holder is merged has a second name to go by."""
        is_merged = torch.bincount(becomes)[becomes] > 1
        is_in_doubt = ~is_merged[self.share.argmax(1)]
        share = torch.zeros_like(self.share).index_add(1, becomes, self.share)
        return Namesakes(self.group[is_in_doubt], share[is_in_doubt])

    def shared_out(self, probability: Tensor) -> Tensor:
        """Of the probabilities [group, name + unknown] that were found with each face in one character's hands."""
        share = pad(self.share, (0, 1))
        theirs = probability[self.group] * (share > 0)
        return probability.index_add(0, self.group, theirs.sum(1, keepdim=True) * share - theirs)


def _by_form(clues: Clues) -> tuple[Tensor, Tensor]:
    """How well each form fits each character [form, name], and where its uses point in sum [form, group]."""
    is_shared = clues.said.form >= 0
    said = clues.said[is_shared]
    pointers = clues.pointers[is_shared]
    forms, form = said.form.unique(return_inverse=True)
    fit = torch.zeros(len(forms), clues.names).index_put((form, said.name), said.fit)
    chance = pointers.chance * (said.trust * said.fit)[:, None]
    return fit, torch.zeros(len(forms), clues.groups).index_put((form[:, None], pointers.group), chance, True)

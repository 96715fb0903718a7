"""Forms of address that fit several characters: "Lord Stark", "Dr. Cooper", "Leonard".

Such a form is taken as one name that has the faces of all those characters, each with the weight

    w = how well the words fit × how likely the character is to be in these episodes.

For one of the characters, the others' faces are then there already: their chances, times their weights over its own,
add to those of the faces that it is tried with. A use that points at a face which surely is another's says nothing
more, and one that points elsewhere counts nearly in full. Each round, w also learns whom the form's uses went to,
since a form mostly means one person.

A face may surely be "Dr. Cooper" while nothing says which Cooper that is. The likeliest then holds it for all of them,
or each of the others would take a companion's face. In the end they share it again.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.likelihood import NOBODY, Meanings
from facenamer.naming.dialogue.reach import held_reach

SURE = 0.9  # a less likely face takes no part, or a guess would feed on itself
UNNAMED = 1.0  # what a character counts for whom no word names for sure, against one more for the others
OTHER_MEANINGS = 2.0  # the weight, in uses of a form, of what is believed of it beforehand


@dataclass(frozen=True, eq=False)
class Namesakes:
    """The faces that a form surely means, without its being sure which of its characters they are."""

    group: Tensor  # [face]
    share: Tensor  # [face, name], summing to 1

    @classmethod
    def none(cls, names: int) -> "Namesakes":
        return cls(torch.zeros(0, dtype=torch.long), torch.zeros(0, names))

    def with_those_of(self, clues: Clues, probability: Tensor, given: Tensor) -> "Namesakes":
        """And, for each form, the face that it points at most of those that surely are one of its characters'."""
        is_shared = clues.said.form >= 0
        said, pointers = clues.said[is_shared], clues.pointers[is_shared]
        forms, form = said.form.unique(return_inverse=True)
        meant = torch.zeros(len(forms), clues.names).index_put((form, said.name), _prior(clues)[is_shared], True)
        pointed = torch.zeros(len(forms), clues.groups)
        pointed.index_put_((form[:, None], pointers.group), pointers.chance, True)
        named = probability[:, :-1]
        most, group = (pointed * ((meant > 0).float() @ named.T >= SURE)).max(1)  # [form]
        share = named[group] * (meant > 0)
        # Every use repeats what is believed beforehand. For one whom nothing else names, that may count only once.
        is_free = (1 - named.sum(0) + named[group]).clamp(min=1e-3)
        by_form_alone = torch.nn.functional.normalize(meant * is_free, p=1)
        share = torch.lerp(by_form_alone, share, _is_named(clues)[share.argmax(1), None])
        is_doubtful = (share.amax(1) < SURE) | (share.argmax(1) != named[group].argmax(1))
        is_new = (most > 0) & is_doubtful & (given[group] == NOBODY) & ~torch.isin(group, self.group)
        group, face = group[is_new].unique(return_inverse=True)
        share = torch.zeros(len(group), clues.names).index_add(0, face, share[is_new])
        return Namesakes(torch.cat([self.group, group]), torch.cat([self.share, share / share.sum(1, keepdim=True)]))

    def shared_out(self, probability: Tensor) -> Tensor:
        """Of the probabilities [group, name + unknown] that were found with each face in one character's hands."""
        share = torch.nn.functional.pad(self.share, (0, 1))
        theirs = probability[self.group] * (share > 0)
        return probability.index_add(0, self.group, theirs.sum(1, keepdim=True) * share - theirs)


def first_meanings(clues: Clues) -> Meanings:
    """By the text alone."""
    return _meanings(clues, _prior(clues), torch.full((clues.groups,), NOBODY))


def settled_meanings(clues: Clues, before: Meanings, probability: Tensor, namesakes: Namesakes) -> Meanings:
    """Now that the groups have these probabilities [group, name + unknown]."""
    said = clues.said
    share, owner = probability[:, :-1].max(1)
    owner = owner.masked_fill(share < SURE, NOBODY)
    owner[namesakes.group] = namesakes.share.argmax(1)
    meaning = (said.form * clues.names + said.name).unique(return_inverse=True)[1]
    other_uses = _total(before.size, meaning) - before.size
    return _meanings(clues, other_uses + OTHER_MEANINGS * _prior(clues), owner)


def _prior(clues: Clues) -> Tensor:
    """[clue], summing to 1 over each use."""
    said = clues.said
    weight = said.fit * ((_is_named(clues) + UNNAMED) * clues.billing)[said.name]
    return weight / _total(weight, clues.use).clamp(min=1e-12)


def _is_named(clues: Clues) -> Tensor:
    """[name], from 0 to 1: by a word that fits nobody else."""
    said = clues.said
    return torch.zeros(clues.names).index_add(0, said.name, said.trust * (said.form < 0)).clamp(max=1)


def _meanings(clues: Clues, weight: Tensor, owner: Tensor) -> Meanings:
    said = clues.said
    held = held_reach(clues, owner)
    # A character without a sure face is meant as often as any name is, wherever the form is said.
    anywhere = ~torch.isin(said.name, owner) / (1 + len(said.name.unique()))
    weight = weight.clamp(min=1e-6)

    def of_others(own: Tensor) -> Tensor:
        weighted = weight * (own[:, 0] + anywhere)
        return ((_total(weighted, clues.use) - weighted).clamp(min=0) / weight)[:, None]

    chance = of_others(held.chance)
    own = held.chance[:, 0] + anywhere + 1e-6
    return Meanings(
        size=said.trust * own / (own + chance[:, 0]),
        chance=chance,
        scene=of_others(held.scene),
        episode=of_others(held.episode),
    )


def _total(values: Tensor, key: Tensor) -> Tensor:
    """[clue]: the sum of the values that have its key."""
    return torch.zeros(len(key)).index_add(0, key, values)[key]

"""Forms of address that fit several characters: "Lord Stark", "Dr. Cooper", "Leonard".

Such a form is taken as one name that has the faces of all those characters, each with the weight

    w = how well the words fit × how likely the character is to be in these episodes.

For one of the characters, the others' faces are then there already: their chances, times their weights over its own,
add to those of the faces that it is tried with. A use that points at a face which surely is another's says nothing
more, and one that points elsewhere counts nearly in full. Each round, w also learns whom the form's uses went to,
since a form mostly means one person.
"""

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.likelihood import NOBODY, Meanings
from facenamer.naming.dialogue.reach import held_reach

UNNAMED = 1.0  # what a character counts for whom no word names for sure, against one more for the others
OTHER_MEANINGS = 2.0  # the weight, in uses of a form, of what is believed of it beforehand


def first_meanings(clues: Clues) -> Meanings:
    """By the text alone."""
    return _meanings(clues, meant_beforehand(clues), torch.full((clues.groups,), NOBODY))


def settled_meanings(clues: Clues, before: Meanings, owner: Tensor) -> Meanings:
    """Now that some groups are held by a name, their `owner` [group]."""
    said = clues.said
    meaning = (said.form * clues.names + said.name).unique(return_inverse=True)[1]
    other_uses = _total(before.size, meaning) - before.size
    return _meanings(clues, other_uses + OTHER_MEANINGS * meant_beforehand(clues), owner)


def meant_beforehand(clues: Clues) -> Tensor:
    """[clue], summing to 1 over each use."""
    said = clues.said
    weight = said.fit * likely_in_the_show(clues)[said.name]
    return weight / _total(weight, clues.use).clamp(min=1e-12)


def likely_in_the_show(clues: Clues) -> Tensor:
    """[name], in proportion."""
    return (is_named(clues) + UNNAMED) * clues.billing


def is_named(clues: Clues) -> Tensor:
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

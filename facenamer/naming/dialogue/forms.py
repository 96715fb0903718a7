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

SURE = 0.9  # a less likely face takes no part, or a guess would feed on itself
UNNAMED = 0.5  # what a character counts for whom no word names for sure, against one more for the others
OTHER_MEANINGS = 2.0  # the weight, in uses of a form, of what is believed of it beforehand


def first_meanings(clues: Clues) -> Meanings:
    """By the text alone."""
    return _meanings(clues, _prior(clues), torch.full((clues.groups,), NOBODY))


def settled_meanings(clues: Clues, before: Meanings, probability: Tensor) -> Meanings:
    """Now that the groups have these probabilities [group, name + unknown]."""
    said = clues.said
    share, owner = probability[:, :-1].max(1)
    meaning = (said.form * clues.names + said.name).unique(return_inverse=True)[1]
    other_uses = _total(before.size, meaning) - before.size
    weight = other_uses + OTHER_MEANINGS * _prior(clues)
    return _meanings(clues, weight, owner.masked_fill(share < SURE, NOBODY))


def _prior(clues: Clues) -> Tensor:
    """[clue], summing to 1 over each use."""
    said = clues.said
    named = torch.zeros(clues.names).index_add(0, said.name, said.trust * (said.form < 0))
    weight = said.fit * ((named.clamp(max=1) + UNNAMED) * clues.billing)[said.name]
    return weight / _total(weight, _uses(clues)).clamp(min=1e-12)


def _meanings(clues: Clues, weight: Tensor, owner: Tensor) -> Meanings:
    said, use = clues.said, _uses(clues)
    held = held_reach(clues, owner)
    # A character without a sure face is meant as often as any name is, wherever the form is said.
    anywhere = ~torch.isin(said.name, owner) / (1 + len(said.name.unique()))
    weight = weight.clamp(min=1e-6)

    def of_others(own: Tensor) -> Tensor:
        weighted = weight * (own[:, 0] + anywhere)
        return ((_total(weighted, use) - weighted).clamp(min=0) / weight)[:, None]

    chance = of_others(held.chance)
    own = held.chance[:, 0] + anywhere + 1e-6
    return Meanings(
        size=said.trust * own / (own + chance[:, 0]),
        chance=chance,
        scene=of_others(held.scene),
        episode=of_others(held.episode),
    )


def _uses(clues: Clues) -> Tensor:
    """[clue]: equal for the clues that one use of a form gives its characters."""
    said = clues.said
    use = torch.where(said.form < 0, -1 - torch.arange(len(said.form)), said.form)
    for column in (said.kind, said.episode, clues.pointers.line):
        use = (use * (int(column.max()) + 1 if len(column) else 1) + column).unique(return_inverse=True)[1]
    return use


def _total(values: Tensor, key: Tensor) -> Tensor:
    """[clue]: the sum of the values that have its key."""
    return torch.zeros(len(key)).index_add(0, key, values)[key]

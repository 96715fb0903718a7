"""Telling listeners from speakers, once some groups have their names.

A face that seems to speak in lines that turn out to be another's is a listener. Those lines are no longer held against
a name that has few lines, and the face's seeming to speak counts for less where it would speak for one.
"""

from dataclasses import replace

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.evidence import TAG
from facenamer.naming.dialogue.reach import held_reach
from facenamer.naming.dialogue.weights import Weight

USUAL_LINES = 1.0  # what is believed of a face beforehand weighs as much as this many lines
OFF_SCREEN = 0.1  # the chance, at least, that a named character speaks a line: one can speak unseen


def without_listeners(clues: Clues, owner: Tensor, doubt: Weight) -> Clues:
    """`owner` [group] gives the named groups. `doubt` is the power by which a listener's own chances fall."""
    said = clues.said
    pointers = clues.pointers
    presence = clues.presence
    is_tag = said.kind == TAG
    if not (is_tag.any() and (owner >= 0).any()):
        return clues
    is_accounted_for = is_tag & torch.isin(said.name, owner)
    held = held_reach(clues, owner).chance + OFF_SCREEN
    others = (is_accounted_for * said.trust)[:, None] * held / (held + OFF_SCREEN * pointers.chance)
    taken = torch.zeros(clues.groups).index_put((pointers.group,), pointers.chance * others, True)
    seeming = clues.base[:, TAG] * clues.places[:, TAG].sum()
    left = torch.where(owner < 0, 1 - taken / (seeming + USUAL_LINES), 1).clamp(min=1e-3)
    of_clues = torch.where(is_tag[:, None], left[pointers.group], 1)
    of_kinds = torch.where(torch.arange(len(clues.kinds)) == TAG, left[presence.group, None], 1)
    return replace(
        clues,
        pointers=replace(pointers, chance=pointers.chance * of_clues**doubt, nearby=pointers.nearby * of_clues),
        presence=replace(presence, exposure=presence.exposure * of_kinds),
    )

"""How much of each clue, and of the places where it could have stood, falls on a set of groups."""

from dataclasses import dataclass

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues


@dataclass(frozen=True, eq=False)
class Reach:
    """How much of the pointers falls on some sets of groups."""

    chance: Tensor  # [clue, set]: p
    scene: Tensor  # [clue, set]: b_s
    episode: Tensor  # [clue, set]: b_e
    show: Tensor  # [name, set, kind]: b


def held_reach(clues: Clues, owner: Tensor) -> Reach:
    """Of one set for each name: the groups that it holds by `owner` [group]."""
    said = clues.said
    pointers = clues.pointers
    presence = clues.presence
    is_held = owner[pointers.group] == said.name[:, None]
    exposure = torch.zeros(len(clues.places), clues.names + 1, len(clues.kinds))
    exposure.index_put_((presence.episode, owner[presence.group]), presence.exposure, True)
    in_episode = exposure[said.episode, said.name, said.kind] / clues.places[said.episode, said.kind].clamp(min=1e-9)
    return Reach(
        chance=(pointers.chance * is_held).sum(1, keepdim=True),
        scene=(pointers.nearby * is_held).sum(1, keepdim=True),
        episode=in_episode[:, None],
        show=(exposure.sum(0) / clues.places.sum(0).clamp(min=1e-9))[:-1, None],
    )


def reach_of_sets(clues: Clues, held: Reach, candidate: Tensor, sets: Tensor) -> Reach:
    """Of what a name holds together with each of the sets [set, slot] of its candidates [name, slot]."""
    said = clues.said
    pointers = clues.pointers
    presence = clues.presence
    own = candidate[said.name]
    is_slot = (pointers.group[:, :, None] == own[:, None, :]).float()
    chance, scene = (torch.stack([pointers.chance, pointers.nearby], dim=1) @ is_slot).unbind(1)
    key, order = (presence.episode * clues.groups + presence.group).sort()
    wanted = said.episode[:, None] * clues.groups + own
    row = torch.searchsorted(key, wanted).clamp(max=len(key) - 1)
    exposure = presence.exposure[order[row], said.kind[:, None]] * (key[row] == wanted)
    in_episode = exposure / clues.places[said.episode, said.kind, None].clamp(min=1e-9)
    return Reach(
        chance=torch.addmm(held.chance, chance, sets.T),
        scene=torch.addmm(held.scene, scene, sets.T),
        episode=torch.addmm(held.episode, in_episode, sets.T),
        show=held.show + sets @ clues.base[candidate],
    )

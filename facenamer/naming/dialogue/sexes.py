"""Which groups are women, by how they are addressed: "my lady", "Father", "sir"."""

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues

ROUNDS = 6
STRAY = 0.15  # the chance that an epithet fits none of the faces: it is for somebody unseen, or a joke
MOST_SURE = 4.0  # log odds; the pointers of one scene share their mistakes


def female_log_odds(clues: Clues) -> Tensor:
    """[group], by mean field. An epithet that another face of the scene accounts for says little of this one."""
    epithets = clues.epithets
    sign = torch.where(clues.epithet_is_female, 1.0, -1.0)[:, None]
    unseen = (1 - epithets.chance.sum(1, keepdim=True)).clamp(min=0) / 2
    log_odds = torch.zeros(clues.groups)
    own = torch.zeros_like(epithets.chance)
    for _ in range(ROUNDS):
        fits = epithets.chance * (sign * (log_odds[epithets.group] - own)).sigmoid()
        others = STRAY + unseen + fits.sum(1, keepdim=True) - fits
        own = sign * (epithets.chance / others).log1p()
        log_odds = torch.zeros(clues.groups).index_put((epithets.group,), own, True)
    return MOST_SURE * (log_odds / MOST_SURE).tanh()

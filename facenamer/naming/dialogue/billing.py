"""What the order of a cast list says: most start with the leads, and the parts get smaller as by Zipf's law."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.screen import centred_rank
from facenamer.script import Character

LEADS = 4  # so many at the top are about equal
IN_ORDER = 0.85  # of the neighbours, in a list that is sorted by the alphabet and has had a few names added
USUAL_CORRELATION = 0.5  # of the ranks, between the place in a list by importance and how often a name is said


def billing(cast: Sequence[Character]) -> Tensor:
    """[name], in proportion. All are equal in a list that is sorted by first or last name."""
    words = [each.name.casefold().split() or [""] for each in cast if each.listed]
    for place in (0, -1) if len(words) > LEADS else ():
        if np.mean([one[place] <= other[place] for one, other in pairwise(words)]) >= IN_ORDER:
            return torch.ones(len(cast))
    return 1 / (LEADS + torch.arange(len(cast)))


def trust_in_order(billing: Tensor, times_said: Tensor) -> Tensor:
    """The probability that the list starts with its leads, by how often each name is said. Both are [name].

    Times √(n − 1), the rank correlation of n names is standard normal in a list of any other order.
    """
    if len(billing.unique()) < 2 or len(times_said.unique()) < 2:
        return torch.tensor(0.0)
    correlation = np.corrcoef(centred_rank(billing.numpy()), centred_rank(times_said.numpy()))[0, 1]
    log_ratio = (len(billing) - 1) * USUAL_CORRELATION * (correlation - USUAL_CORRELATION / 2)
    return torch.tensor(log_ratio).float().sigmoid()

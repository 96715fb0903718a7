"""What the order of a cast list says: most start with the leads, and the parts get smaller as by Zipf's law."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

LEADS = 4  # so many at the top are about equal
IN_ORDER = 0.85  # of the neighbours, in a list that is sorted by the alphabet and has had a few names added


def billing(names: Sequence[str]) -> Tensor:
    """[name], in proportion. All are equal in a list that is sorted by first or last name."""
    words = [name.casefold().split() or [""] for name in names]
    for place in (0, -1) if len(names) > LEADS else ():
        if np.mean([one[place] <= other[place] for one, other in pairwise(words)]) >= IN_ORDER:
            return torch.ones(len(names))
    return 1 / (LEADS + torch.arange(len(names)))

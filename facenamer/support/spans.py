"""Which moments and stretches of time meet, at a cost that follows the number of answers."""

import numpy as np

from facenamer.footage import Floats, Ints


def ranges(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """[pair] each: every (i, j) with first[i] <= j < first[i] + count[i], in order."""
    which = np.repeat(np.arange(len(count)), count)
    return which, np.arange(len(which)) + (first - np.cumsum(count) + count)[which]


def inside(time_s: Floats, start_s: Floats, end_s: Floats) -> tuple[Ints, Ints]:
    """[pair] each: a span, and a moment that lies in it, ends included."""
    order = np.argsort(time_s, kind="stable")
    first = np.searchsorted(time_s[order], start_s, side="left")
    count = np.maximum(np.searchsorted(time_s[order], end_s, side="right") - first, 0)
    span, moment = ranges(first, count)
    return span, order[moment]


def overlapping(start_s: Floats, end_s: Floats, other_start_s: Floats, other_end_s: Floats) -> tuple[Ints, Ints]:
    """[pair] each: a span, and an other span that it meets, ends included. Each pair comes once."""
    span, other = inside(other_start_s, start_s, end_s)
    earlier, later = inside(start_s, other_start_s, other_end_s)
    is_new = other_start_s[earlier] < start_s[later]
    return np.concatenate([span, later[is_new]]), np.concatenate([other, earlier[is_new]])

"""Parting two look-alikes who are seen together.

Linkage averages over all pairs, so the few scenes that show two leads at once cannot keep them apart. Here such a group
is cut in two by its faces alone. If it is one person, in a mirror or found twice, the cut falls between a pair that is
seen together only by chance. If it is two, the cut falls between nearly all of them. The less alike
the halves are, the fewer pairs it takes.
"""

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.grouping.linkage import members, renumber
from facenamer.naming.grouping.plda import TYPICAL_MATCH, Means, Plda

STRAY_PAIR = 0.1  # the chance that a pair stays on one side although the group is two people
BY_CHANCE = 0.5  # and if it is one. Also for an uneven cut, since a stray face falls with the odd poses
LEAST_LOG_RATIO = 1.0  # two pairs
UNLIKE = 0.05  # times how far the halves' log ratio is below a typical match; little, since poses differ too
ROUNDS = 5


def part_look_alikes(plda: Plda, appearances: Means, group: Ints, together: Ints) -> Ints:
    """[appearance]: new groups, given the pairs [pair, 2] of appearances that are seen at once."""
    inside = together[(group[together[:, 0]] == group[together[:, 1]]) & (together[:, 0] != together[:, 1])]
    inside = inside[_is_first_of_its_appearances(inside)]
    pair_group = group[inside[:, 0]]
    rows_of = members(group)
    is_second = np.zeros(len(group), bool)
    for contested in np.unique(pair_group):
        rows = rows_of[contested]
        side = two_means(appearances.position[rows])
        if side.all() or not side.any():
            continue
        one, other = side[np.searchsorted(rows, inside[pair_group == contested])].T
        by_pairs = np.log(np.where(one != other, 1 - STRAY_PAIR, STRAY_PAIR) / BY_CHANCE).sum()
        alike = plda.across_cut(appearances[rows], side)
        is_second[rows] = side & (by_pairs + UNLIKE * (TYPICAL_MATCH - alike) > LEAST_LOG_RATIO)
    return renumber(2 * group + is_second)


def _is_first_of_its_appearances(pairs: Ints) -> Bools:
    """[pair]. One stray track beside several of a face is one observation."""
    _, first = np.unique(pairs, return_index=True)
    return np.bincount(first // 2, minlength=len(pairs)) == 2


def two_means(points: Floats) -> Bools:
    """[point]: k-means with k = 2 on points [point, dim], started by a cut across their widest spread."""
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    for _ in range(ROUNDS):
        if side.all() or not side.any():
            break
        first, second = centred[~side].mean(axis=0), centred[side].mean(axis=0)
        side = (centred - (first + second) / 2) @ (second - first) > 0
    return side

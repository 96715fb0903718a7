"""Parting two look-alikes who are seen together.

Linkage averages over all pairs, so the few scenes that show two leads at once cannot keep them apart. Here such a group
is cut in two by its faces alone. If it is one person, in a mirror or found twice, the cut falls between a pair that is
seen together only by chance. If it is two, the cut falls between nearly all of them.
"""

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.grouping.linkage import members, renumber

STRAY_PAIR = 0.1  # the chance that a pair stays on one side although the group is two people
LEAST_LOG_RATIO = 2.0  # four pairs, in an even cut: two or three fall apart by chance too often
LEAST_PAIRS = 2
ROUNDS = 5


def part_look_alikes(position: Floats, group: Ints, together: Ints) -> Ints:
    """[appearance]: new groups, from the positions [appearance, dim] and the pairs [pair, 2] that are seen at once."""
    inside = together[(group[together[:, 0]] == group[together[:, 1]]) & (together[:, 0] != together[:, 1])]
    inside = inside[_is_first_of_its_appearances(inside)]
    pair_group = group[inside[:, 0]]
    rows_of = members(group)
    is_second = np.zeros(len(group), bool)
    for contested in np.flatnonzero(np.bincount(pair_group) >= LEAST_PAIRS):
        rows = rows_of[contested]
        side = two_means(position[rows])
        one, other = side[np.searchsorted(rows, inside[pair_group == contested])].T
        by_chance = max(2 * side.mean() * (1 - side.mean()), 1e-9)
        ratio = np.where(one != other, (1 - STRAY_PAIR) / by_chance, STRAY_PAIR / (1 - by_chance))
        is_second[rows] = side & (np.log(ratio).sum() > LEAST_LOG_RATIO)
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

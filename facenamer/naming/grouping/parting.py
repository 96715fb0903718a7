"""Parting look-alikes.

Linkage averages over all pairs, so it joins two people who are alike enough, even if a few scenes show both at once.
Here each group is cut in two by its faces alone, and either of two things keeps the cut.

- If the group is one person, in a mirror or found twice, the cut falls between a pair that is seen together only by
  chance. If it is two, the cut falls between nearly all of them. Unlike halves take fewer pairs.
- One person's poses and lights pass into each other, while two people leave a gap between the halves.

One person with two distinct looks is parted too. That costs little, since the text can give both groups one name.
"""

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.naming.grouping.metric import unit
from facenamer.naming.grouping.plda import TYPICAL_MATCH, Means, Plda

STRAY_PAIR = 0.1  # the chance that a pair stays on one side although the group is two people
BY_CHANCE = 0.5  # and if it is one. Also for an uneven cut, since a stray face falls with the odd poses
FURTHER_PAIR = 0.2  # mirrors are rare, so many pairs count even if the cut misses some, as it does among three people
LEAST_LOG_RATIO = 1.0  # two pairs
UNLIKE = 0.05  # times how far the halves' log ratio is below a typical match; little, since poses differ too
LEAST_GAP = 4.5  # a cut through a normal distribution shows 2.7, and one through a real face up to about 4
FEWEST_A_SIDE = 5  # appearances, for a gap. A few of one person's can stand apart by being blurred or dark
MOST_CUTS = 3
ROUNDS = 5


def part_look_alikes(plda: Plda, appearances: Means, group: Ints, together: Ints) -> Ints:
    """[appearance]: new groups, given the pairs [pair, 2] of appearances that are seen at once."""
    together = together[together[:, 0] != together[:, 1]]
    is_open = np.ones(len(group), bool)
    for _ in range(MOST_CUTS):
        inside = together[group[together[:, 0]] == group[together[:, 1]]]
        inside = inside[_is_first_of_its_appearances(inside)]
        pair_group = group[inside[:, 0]]
        may_be_two = np.bincount(group) >= 2 * FEWEST_A_SIDE
        may_be_two[pair_group] = True
        rows_of = members(group)
        is_second = np.zeros(len(group), bool)
        for each in np.unique(group[is_open & may_be_two[group]]):
            rows = rows_of[each]
            is_second[rows] = _second_person(plda, appearances[rows], np.searchsorted(rows, inside[pair_group == each]))
        is_open = np.isin(group, group[is_second])
        group = renumber(2 * group + is_second)
    return group


def _second_person(plda: Plda, appearances: Means, pairs: Ints) -> Bools:
    """[appearance] of one group, none if it is one person. Its `pairs` [pair, 2] are seen at once."""
    side = two_means(appearances.position)
    if side.all() or not side.any():
        return np.zeros_like(side)
    if gap(appearances.position, side) > LEAST_GAP:
        return side
    if not len(pairs):
        return np.zeros_like(side)
    is_across = side[pairs[:, 0]] != side[pairs[:, 1]]
    by_pairs = np.log(np.where(is_across, 1 - STRAY_PAIR, STRAY_PAIR) / BY_CHANCE).sum()
    by_pairs += FURTHER_PAIR * (len(pairs) - 1)
    by_likeness = UNLIKE * (TYPICAL_MATCH - plda.across_cut(appearances, side))
    return side & (by_pairs + by_likeness > LEAST_LOG_RATIO)


def gap(points: Floats, side: Bools) -> float:
    """The distance between the sides [point] of points [point, dim], in standard deviations of a side.

    Each point is placed by the means of the others, or in many dimensions any cut would show a gap.
    """
    which = side.astype(int)
    count = np.bincount(which)
    if count.min() < FEWEST_A_SIDE:
        return 0.0
    means = averaging(which) @ points
    residual = points - means[which]
    own = means[which] - residual / (count[which, None] - 1)
    other = means[1 - which]
    from_middle = ((points - (own + other) / 2) * unit(own - other)).sum(axis=1)
    mean_from_middle = np.bincount(which, from_middle) / count
    along = np.square(from_middle - mean_from_middle[which]).sum()
    in_any_direction = np.square(residual).sum() / points.shape[1]  # since a few points may line up by chance
    return float(mean_from_middle.sum() / np.sqrt(max(along, in_any_direction, 1e-12) / (len(points) - 2)))


def _is_first_of_its_appearances(pairs: Ints) -> Bools:
    """[pair]. One stray track beside several of a face is one observation."""
    _, first = np.unique(pairs, return_index=True)
    return np.bincount(first // 2, minlength=len(pairs)) == 2


def two_means(points: Floats) -> Bools:
    """[point]: k-means with k = 2 on points [point, dim], started by a cut across their widest spread."""
    centred = points - points.mean(axis=0)
    widest = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(2 * ROUNDS):  # the power method
        widest = unit(centred @ widest @ centred)
    side = centred @ widest > 0
    for _ in range(ROUNDS):
        if side.all() or not side.any():
            break
        first, second = centred[~side].mean(axis=0), centred[side].mean(axis=0)
        side = (centred - (first + second) / 2) @ (second - first) > 0
    return side

"""Bending a grouping to what the user says, so that one answer reaches the faces that look the same."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from facenamer.episode import Hints
from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.metric import unit

SPLIT_ROUNDS = 3
SEVERAL_PEOPLE = 1.2  # standard deviations by which each part is more like itself than like the others
FREE = -1


def typicality(grouping: Grouping) -> Floats:
    """[track]: the share of its group's tracks that are no closer to the group's mean face than it is."""
    directions = grouping.track_direction
    group = grouping.group
    closeness = np.einsum("td,td->t", directions, (averaging(group) @ directions)[group])
    size = np.bincount(group)
    rank = np.argsort(np.lexsort((closeness, group))) - (np.cumsum(size) - size)[group]
    return (rank + 1) / size[group]


def speaks_for_group(typical: Floats) -> bool:
    """Whether tracks of this typicality stand for their whole group. One at its rim may be there by mistake."""
    return bool(typical.sum() >= 0.5)


def constrain(grouping: Grouping, hints: Hints) -> Grouping:
    """Tracks with unequal labels or group values end up apart, and those with equal group values together."""
    if hints.labels:
        grouping = _split(grouping, _keys(hints.labels, len(grouping.group)), detach=False)
    if hints.groups:
        key = _keys(hints.groups, len(grouping.group))
        grouping = _split(grouping, key, detach=True)
        joined = np.arange(grouping.count) + key.max() + 1
        joined[grouping.group[key != FREE]] = key[key != FREE]
        grouping = replace(grouping, group=renumber(joined[grouping.group]))
    return grouping


def _keys(values: Mapping[int, str] | Mapping[int, int], count: int) -> Ints:
    key = np.full(count, FREE)
    key[list(values)] = np.unique(list(values.values()), return_inverse=True)[1]
    return key


def _split(grouping: Grouping, key: Ints, detach: bool) -> Grouping:
    """Leave at most one key in each group. With `detach`, a key that only holds the rim of a group leaves it."""
    typical = typicality(grouping)
    rows_of = members(grouping.group)
    part = np.zeros(len(key), int)
    for group in np.unique(grouping.group[key != FREE]):
        rows = rows_of[group]
        keyed = key[rows] != FREE
        _, keyed_part = np.unique(key[rows][keyed], return_inverse=True)
        main_part = int(np.bincount(keyed_part, typical[rows][keyed]).argmax())  # where the other tracks start
        if detach and not speaks_for_group(typical[rows][keyed][keyed_part == main_part]):
            main_part = keyed_part.max() + 1
        if keyed_part.max() or main_part:
            start = np.full(len(rows), main_part)
            start[keyed] = keyed_part
            part[rows] = _divide(grouping, rows, start, keyed)
    parts = part.max() + 1
    return replace(
        grouping, appearance=renumber(grouping.appearance * parts + part), group=renumber(grouping.group * parts + part)
    )


def _divide(grouping: Grouping, rows: Ints, start: Ints, fixed: Bools) -> Ints:
    """[row]: the parts of one group, by k-means from `start` [row], in which the `fixed` rows never move.

    If the fixed rows alone lead to parts that are clearly different people, those are taken. Otherwise the group is
    one person with a few strays.
    """
    # Without the metric, which has learnt to overlook whatever differs inside this group.
    directions = unit(grouping.descriptor[rows] - grouping.metric.centre)
    appearance = renumber(grouping.appearance[rows])
    with_appearance = directions + (averaging(appearance) @ directions)[appearance]

    def nearest(known: Bools, part: Ints) -> Ints:
        centres = unit(averaging(part[known]) @ directions[known])
        return np.where(fixed, start, (with_appearance @ centres.T).argmax(axis=1))

    def settle(part: Ints) -> Ints:
        for _ in range(SPLIT_ROUNDS):
            part = nearest(np.ones(len(rows), bool), part)
        return part

    every_part_is_fixed = start.max() == start[fixed].max()
    if every_part_is_fixed:
        evenly = settle(nearest(fixed, start))
        means = averaging(evenly) @ directions
        likeness = means @ means.T
        gap = np.minimum.outer(likeness.diagonal(), likeness.diagonal()) - likeness
        if gap[np.triu_indices(len(gap), 1)].min() > SEVERAL_PEOPLE * grouping.strangers.spread:
            return evenly
    return settle(start)

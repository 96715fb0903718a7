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
    directions, group = grouping.track_direction, grouping.group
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
    typical, rows_of = typicality(grouping), members(grouping.group)
    part = np.zeros(len(key), int)
    for group in np.unique(grouping.group[key != FREE]):
        rows = rows_of[group]
        keyed = key[rows] != FREE
        _, seeds = np.unique(key[rows][keyed], return_inverse=True)
        heir = int(np.bincount(seeds, typical[rows][keyed]).argmax())
        if detach and not speaks_for_group(typical[rows][keyed][seeds == heir]):
            heir = seeds.max() + 1
        if seeds.max() or heir:
            start = np.full(len(rows), heir)
            start[keyed] = seeds
            part[rows] = _divide(grouping, rows, start, keyed)
    parts = part.max() + 1
    return replace(
        grouping, appearance=renumber(grouping.appearance * parts + part), group=renumber(grouping.group * parts + part)
    )


def _divide(grouping: Grouping, rows: Ints, start: Ints, fixed: Bools) -> Ints:
    """[row]: the parts of one group. It may be several people, or one with a few strays."""
    # Without the metric, which has learnt to overlook whatever differs inside this group.
    directions, appearance = (
        unit(grouping.descriptor[rows] - grouping.metric.centre),
        renumber(grouping.appearance[rows]),
    )
    leaning = directions + (averaging(appearance) @ directions)[appearance]

    def nearest(known: Bools, part: Ints) -> Ints:
        return np.where(fixed, start, (leaning @ unit(averaging(part[known]) @ directions[known]).T).argmax(axis=1))

    def settle(part: Ints) -> Ints:
        for _ in range(SPLIT_ROUNDS):
            part = nearest(np.ones(len(rows), bool), part)
        return part

    if start.max() == start[fixed].max():
        evenly = settle(nearest(fixed, start))
        means = averaging(evenly) @ directions
        likeness = means @ means.T
        gap = np.minimum.outer(likeness.diagonal(), likeness.diagonal()) - likeness
        if gap[np.triu_indices(len(gap), 1)].min() > SEVERAL_PEOPLE * grouping.strangers.spread:
            return evenly
    return settle(start)

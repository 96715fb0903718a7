"""Bending a grouping to what the user says, so that one answer reaches the faces that look the same."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from facenamer.episode import Hints
from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.metric import unit

SPLIT_ROUNDS = 3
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
            part[rows] = _follow(grouping.track_direction[rows], renumber(grouping.appearance[rows]), start, keyed)
    parts = part.max() + 1
    return replace(
        grouping, appearance=renumber(grouping.appearance * parts + part), group=renumber(grouping.group * parts + part)
    )


def _follow(directions: Floats, appearance: Ints, part: Ints, fixed: np.ndarray) -> Ints:
    """[track]: k-means from `part`, where fixed tracks stay and each track leans towards its own appearance."""
    leaning = directions + (averaging(appearance) @ directions)[appearance]
    for _ in range(SPLIT_ROUNDS):
        part = np.where(fixed, part, (leaning @ unit(averaging(part) @ directions).T).argmax(axis=1))
    return part

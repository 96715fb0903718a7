"""Who looks like whom: tracks are joined into appearances inside a scene, and appearances into groups.

An appearance is one person in one scene. Its tracks share their light and make-up, so they count as one
observation of the face, however many they are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from facenamer.episode import Show
from facenamer.footage import Floats, Footage, Ints
from facenamer.naming.grouping.linkage import averaging, link, link_in_blocks, members, renumber
from facenamer.naming.grouping.metric import Metric, Strangers, fit_metric, measure_strangers

LONGEST_SCENE_S = 240.0
MOST_TRACKS_A_SCENE = 500
NEVER = 1e6  # a penalty that no mean over a scene's pairs can outweigh
TOGETHER_PENALTY = 2.0  # between appearances: many scenes of likeness outweigh one scene with a mirror
METRIC_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Grouping:
    appearance: Ints  # [track]
    group: Ints  # [track]; an appearance lies within one group
    together: Ints  # [pair, 2], tracks that are on screen at once
    descriptor: Floats  # [track, dim]
    metric: Metric
    strangers: Strangers  # between appearances
    track_direction: Floats  # [track, dim], the descriptors under the metric

    @property
    def count(self) -> int:
        return int(self.group.max()) + 1

    @cached_property
    def appearance_group(self) -> Ints:
        """[appearance]"""
        return self.group[np.unique(self.appearance, return_index=True)[1]]

    @cached_property
    def appearance_descriptor(self) -> Floats:
        """[appearance, dim]"""
        return averaging(self.appearance) @ self.descriptor

    @cached_property
    def appearance_direction(self) -> Floats:
        """[appearance, dim]"""
        return self.metric(self.appearance_descriptor)

    @cached_property
    def group_direction(self) -> Floats:
        """[group, dim]: the dot product of two is the mean likeness between their appearances."""
        return averaging(self.appearance_group) @ self.appearance_direction

    @cached_property
    def appearances_together(self) -> Ints:
        """[pair, 2], each pair once."""
        return _distinct(self.appearance[self.together])


def all_descriptors(show: Show) -> Floats:
    """[track, dim]. An episode without tracks may not know the descriptors' length."""
    parts = [episode.footage.tracks.descriptor for episode in show.episodes]
    return np.concatenate([part for part in parts if len(part)], dtype=np.float64)


def on_screen_together(footage: Footage) -> Ints:
    """[pair, 2]: the tracks that overlap in time."""
    order = np.argsort(footage.tracks.start_s, kind="stable")
    start_s, end_s = footage.tracks.start_s[order], footage.tracks.end_s[order]
    later = np.maximum(np.searchsorted(start_s, end_s) - np.arange(len(order)) - 1, 0)
    first = np.repeat(np.arange(len(order)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    return order[np.stack([first, second], axis=1)]


def track_scenes(show: Show) -> Ints:
    """[track]: scenes over all episodes, with the long and the crowded ones cut up."""
    scene = np.concatenate([episode.footage.shots.scene[episode.footage.track_shot] for episode in show.episodes])
    scene = renumber(renumber(scene) * len(show.episodes) + show.track_episode)
    start_s, part = show.column("start_s"), np.zeros(len(scene), int)
    for rows in members(scene):
        parts = 1 + int(max(np.ptp(start_s[rows]) / LONGEST_SCENE_S, len(rows) / MOST_TRACKS_A_SCENE))
        part[rows[np.argsort(start_s[rows], kind="stable")]] = np.arange(len(rows)) * parts // len(rows)
    return renumber(scene * (part.max() + 1) + part)


def pair_matrix(pairs: Ints, size: int) -> sparse.csr_array:
    """[size, size]: 1 for each of the pairs [pair, 2], both ways round."""
    counts = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(size, size))
    return (counts + counts.T).sign()


def find_appearances(show: Show, descriptor: Floats, together: Ints, deviations: float) -> Ints:
    scenes = members(track_scenes(show))
    barred = pair_matrix(together, len(descriptor))
    context = [-NEVER * barred[rows][:, rows].toarray() for rows in scenes]
    appearance = np.arange(len(descriptor))
    for _ in range(2):
        directions = fit_metric(descriptor, appearance)(descriptor)
        threshold = measure_strangers(directions, together).at(deviations)
        for rows, bonus in zip(scenes, context, strict=True):
            appearance[rows] = rows[link(directions[rows] @ directions[rows].T + bonus, threshold)]
        appearance = renumber(appearance)
    return appearance


def group_by_looks(show: Show, deviations: float) -> Grouping:
    descriptor = all_descriptors(show)
    together = np.concatenate(
        [
            on_screen_together(episode.footage) + first
            for episode, first in zip(show.episodes, show.first_row, strict=False)
        ]
    )
    appearance = find_appearances(show, descriptor, together, deviations + 0.5)
    means = averaging(appearance) @ descriptor
    apart = _distinct(appearance[together])
    penalty = TOGETHER_PENALTY * pair_matrix(apart, len(means))
    group = np.arange(len(means))
    for _ in range(METRIC_ROUNDS):
        metric = fit_metric(means, group)
        directions = metric(means)
        strangers = measure_strangers(directions, apart)
        group = link_in_blocks(directions, penalty, strangers.at(deviations))
    return Grouping(appearance, group[appearance], together, descriptor, metric, strangers, metric(descriptor))


def _distinct(pairs: Ints) -> Ints:
    return np.unique(np.sort(pairs, axis=1), axis=0)

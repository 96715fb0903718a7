"""Who looks like whom: tracks are joined into appearances inside a scene, and appearances into groups.

An appearance is one person in one scene. Its tracks share their light and make-up, so they count as one
observation of the face, however many they are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from facenamer.episode import Show
from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.context import (
    episode_context,
    on_screen_together,
    pair_matrix,
    scene_context,
    track_scenes,
)
from facenamer.naming.grouping.linkage import (
    averaging,
    blocks_of,
    link,
    link_in_blocks,
    members,
    renumber,
    scatter_within,
)
from facenamer.naming.grouping.metric import (
    Metric,
    Strangers,
    fit_metric,
    measure_strangers,
    scatter_within_tracks,
    unit,
)
from facenamer.naming.grouping.parting import part_look_alikes
from facenamer.naming.grouping.plda import Means, Plda, fit_plda
from facenamer.naming.grouping.refinement import refine

INSIDE_A_SCENE = 0.6  # standard deviations added to the threshold, because a scene lights everybody alike
IN_A_CROWD = 0.9  # and added for a crowd, in which more people look alike by chance
CROWD = (25, 100)  # people: where it starts to count, and where it counts in full
TOWARDS_SELF = 0.55  # with a sharp embedder, the threshold lies this far from strangers' likeness to a person's own
TOGETHER_PENALTY = 2.0  # between appearances: many scenes of likeness outweigh one scene with a mirror
SURELY_TOGETHER_S = 0.8  # a shorter overlap is often one face that was found twice, or a cut that was missed
METRIC_ROUNDS = 4
PLAIN_ROUNDS = 2  # with types not played down, since faint likeness must first show how faces vary
REFINING_ROUNDS = 2
LEAST_REPEATS = 4  # appearances of people seen before; a clip with fewer says too little of how faces vary
BRIDGES = 3


@dataclass(frozen=True, eq=False)
class Grouping:
    appearance: Ints  # [track]
    group: Ints  # [track]; an appearance lies within one group
    together: Ints  # [pair, 2], tracks that are on screen at once
    descriptor: Floats  # [track, dim]
    within_tracks: Floats | None  # [dim, dim]
    metric: Metric
    strangers: Strangers  # between appearances
    track_direction: Floats  # [track, dim], the descriptors under the metric
    plda: Plda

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
    def appearance_means(self) -> Means:
        return self.plda.means(self.appearance_descriptor, np.bincount(self.appearance))

    @cached_property
    def group_means(self) -> Means:
        return self.appearance_means.pooled(self.appearance_group)

    @cached_property
    def appearances_together(self) -> Ints:
        """[pair, 2], each pair once."""
        return _distinct(self.appearance[self.together])


def all_descriptors(show: Show) -> Floats:
    """[track, dim]. An episode without tracks may not know the descriptors' length."""
    parts = [episode.footage.tracks.descriptor for episode in show.episodes]
    return np.concatenate([part for part in parts if len(part)], dtype=np.float64)


def group_by_looks(show: Show, deviations: float) -> Grouping:
    """Each round measures likeness anew from the groups of the round before."""
    descriptor = all_descriptors(show)
    together = on_screen_together(show)
    within_tracks = scatter_within_tracks(show)
    appearance = _find_appearances(show, descriptor, together, within_tracks, deviations + INSIDE_A_SCENE)
    means = averaging(appearance) @ descriptor
    apart = _distinct(appearance[together])
    penalty = TOGETHER_PENALTY * pair_matrix(apart, len(means)) - episode_context(show, appearance)
    group: Ints = np.arange(len(means))
    for turn in range(METRIC_ROUNDS):
        metric = fit_metric(means, group, within_tracks, len(apart) if turn >= PLAIN_ROUNDS else 0)
        directions = metric(means)
        strangers = measure_strangers(directions, apart)
        crowd = np.interp(_entropy(group), np.log(CROWD), (0, IN_A_CROWD))
        between = strangers.mean + TOWARDS_SELF * (_self_likeness(directions, group) - strangers.mean)
        threshold = max(strangers.at(deviations + crowd), between)
        group = link_in_blocks(_bridged(directions, penalty, threshold), penalty, threshold)
    tracks = np.bincount(appearance)
    within_appearances = scatter_within(descriptor, appearance)
    plda = fit_plda(means, tracks, group, within_appearances)
    together_s = show.column("end_s")[together].min(axis=1) - show.column("start_s")[together].max(axis=1)
    surely_apart = _distinct(appearance[together[together_s >= SURELY_TOGETHER_S]])
    for _ in range(REFINING_ROUNDS if len(means) - group.max() > LEAST_REPEATS else 0):
        appearances = plda.means(means, tracks)
        group = refine(plda, appearances, group, pair_matrix(apart, len(means)))
        group = part_look_alikes(plda, appearances, group, surely_apart)
        plda = fit_plda(means, tracks, group, within_appearances)
    return Grouping(
        appearance, group[appearance], together, descriptor, within_tracks, metric, strangers, metric(descriptor), plda
    )


def _find_appearances(
    show: Show, descriptor: Floats, together: Ints, within_tracks: Floats | None, deviations: float
) -> Ints:
    scenes = members(track_scenes(show))
    barred = pair_matrix(together, len(descriptor))
    context = [scene_context(show, rows, barred) for rows in scenes]
    appearance: Ints = np.arange(len(descriptor))
    for _ in range(2):
        directions = fit_metric(descriptor, appearance, within_tracks)(descriptor)
        threshold = measure_strangers(directions, together).at(deviations)
        for rows, bonus in zip(scenes, context, strict=True):
            appearance[rows] = rows[link(directions[rows] @ directions[rows].T + bonus, threshold)]
        appearance = renumber(appearance)
    return appearance


def _entropy(group: Ints) -> float:
    """The logarithm of how many groups there are in effect. The strays of a few leads make no crowd."""
    share = np.bincount(group) / len(group)
    return float(-share @ np.log(share))


def _self_likeness(directions: Floats, group: Ints) -> float:
    """The mean likeness of an appearance to the others of its group; 1 while there are none."""
    size = np.bincount(group)
    square = np.square(averaging(group) @ directions).sum(axis=1)[size > 1]
    size = size[size > 1]
    return float(np.average((size * square - 1) / (size - 1), weights=size)) if len(size) else 1.0


def _bridged(directions: Floats, penalty: sparse.csr_array, threshold: float) -> Floats:
    """Each direction joined with its closest matches, so that a three-quarter view ties a profile to a full face."""
    bridged = directions.copy()
    for block in blocks_of(len(directions)):
        likeness = directions[block] @ directions[block].T - penalty[block][:, block].toarray()
        np.fill_diagonal(likeness, -np.inf)
        closest = np.argpartition(-likeness, min(BRIDGES, len(block)) - 1, axis=1)[:, :BRIDGES]
        matches = np.take_along_axis(likeness, closest, axis=1) > threshold
        bridged[block] += np.einsum("ak,akd->ad", matches, directions[block][closest])
    return unit(bridged)


def _distinct(pairs: Ints) -> Ints:
    return np.unique(np.sort(pairs, axis=1), axis=0)

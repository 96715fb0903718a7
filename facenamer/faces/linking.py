"""Linking each frame's faces into tracks, by where a track was heading and by what it looked like."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facenamer.footage import Floats, Ints

LONGEST_GAP_S = 1.0  # for which a hidden face is waited for
MOST_COST = 1.6


class Endpoints(NamedTuple):
    """Faces at which tracks start or end."""

    time_s: Floats  # [face]
    place: Floats  # [face, (centre x, centre y, size)]
    speed: Floats  # [face, (x, y)], a second
    appearance: Floats  # [face, dim], of unit length

    @staticmethod
    def at(time_s: Floats, box: Floats, appearance: Floats) -> "Endpoints":
        size = np.maximum(box[:, 2:] - box[:, :2], 1).mean(1)
        return Endpoints(
            time_s, np.column_stack([(box[:, :2] + box[:, 2:]) / 2, size]), np.zeros((len(box), 2)), appearance
        )

    def take(self, rows: Ints | slice) -> "Endpoints":
        return Endpoints(*(column[rows] for column in self))


def pair_up(old: Endpoints, new: Endpoints) -> tuple[Ints, Ints]:
    """The rows of old and of new ends that are one face, taken cheapest first."""
    gap_s = np.minimum(new.time_s - old.time_s[:, None], LONGEST_GAP_S)
    moved = new.place[:, :2] - old.place[:, None, :2]
    size = (new.place[:, 2] + old.place[:, None, 2]) / 2
    astray = np.linalg.norm(moved - old.speed[:, None] * gap_s[..., None], axis=2) / size
    grown = np.abs(np.log(new.place[:, 2] / old.place[:, None, 2]))
    cost = astray / (0.5 + 0.5 * gap_s) + 1.5 * grown + 1.5 * (1 - old.appearance @ new.appearance.T) + 0.3 * gap_s
    olds, news = [], []
    while cost.size and (cheap := np.flatnonzero(cost.min(1) < MOST_COST)).size:
        choice = cost[cheap].argmin(1)
        mutual = cost.argmin(0)[choice] == cheap
        olds += cheap[mutual].tolist()
        news += choice[mutual].tolist()
        cost[cheap[mutual]] = cost[:, choice[mutual]] = np.inf
    return np.array(olds, np.intp), np.array(news, np.intp)


class Linker:
    """Gives track numbers to the faces of one shot's frames, which come in order."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers  # for new tracks
        self.open = np.zeros(0, np.intp)  # the tracks that may go on
        self.ends: Endpoints | None = None  # their last faces

    def link(self, faces: Endpoints, previous_s: float) -> Ints:
        """Track numbers for one frame's faces. A track of the previous frame is open however long ago that was."""
        track = np.full(len(faces.time_s), -1, np.intp)
        waiting = self.open[:0]
        if self.ends is not None:
            recent = np.flatnonzero(self.ends.time_s >= min(previous_s, faces.time_s[0] - LONGEST_GAP_S))
            old, new = pair_up(self.ends.take(recent), faces)
            waiting = np.delete(recent, old)
            before = self.ends.take(recent[old])
            track[new] = self.open[recent[old]]
            # Both are averaged over a few frames, so that a half-hidden face does not teach a track its neighbour's.
            speed = faces.speed.copy()
            appearance = faces.appearance.copy()
            step = (faces.place[new, :2] - before.place[:, :2]) / (faces.time_s[new] - before.time_s)[:, None]
            speed[new] = 0.6 * before.speed + 0.4 * step
            appearance[new] = 0.6 * before.appearance + 0.4 * appearance[new]
            appearance /= np.linalg.norm(appearance, axis=1, keepdims=True) + 1e-6
            faces = faces._replace(speed=speed, appearance=appearance)
            faces = Endpoints(*map(np.concatenate, zip(faces, self.ends.take(waiting), strict=True)))
        fresh = np.flatnonzero(track < 0)
        track[fresh] = np.fromiter(self.numbers, np.intp, len(fresh))
        self.open = np.concatenate([track, self.open[waiting]])
        self.ends = faces
        return track

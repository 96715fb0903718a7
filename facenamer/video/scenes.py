"""Which shots return to one camera position, and where scenes change."""

from bisect import bisect

import numpy as np

from facenamer.footage import Floats, Ints

# How far back a shot may return to
RECUR_SHOTS = 30
RECUR_S = 120.0
SAME_SETUP = 0.58  # the largest change between two shots of one setup
COLOUR_WEIGHT = 3  # people move within a setup, but its colours stay
SCENE_S = 60.0  # on average
SHORTEST_SCENE_S = 15.0
LONGEST_SCENE_S = 150.0  # where shots allow: a stretch of like colours may still show several places
NEARBY_S = 15.0  # the colours on each side of a cut fade over this time


def find_setups(start_s: Floats, shot: Ints, layout: Floats, colours: Floats) -> Ints:
    """A number for each shot, shared with the earlier shot that it is most like. Signatures are rows, by shot."""
    setup = np.arange(len(start_s))
    first = np.searchsorted(shot, np.arange(len(start_s) + 1))
    for late in range(2, len(start_s)):
        earliest = max(0, late - RECUR_SHOTS, int(np.searchsorted(start_s, start_s[late] - RECUR_S)) - 1)
        mine = slice(first[late], first[late + 1])
        others = slice(first[earliest], first[late - 1])
        change = 1 - layout[others] @ layout[mine].T + COLOUR_WEIGHT * (1 - colours[others] @ colours[mine].T)
        if change.size and change.min() < SAME_SETUP:
            setup[late] = setup[shot[others][change.min(1).argmin()]]
    return np.unique(setup, return_inverse=True)[1]


def find_scenes(start_s: Floats, end_s: Floats, colours: Floats, setup: Ints) -> Ints:
    """A scene for each shot, about one a minute. Scenes end where colours [shot, bin] change and no setup returns."""
    count = len(start_s)
    weight = np.minimum(end_s - start_s, NEARBY_S)[:, None] * colours
    fade = np.exp(-(end_s - start_s) / NEARBY_S)
    before, after = np.zeros_like(weight), weight.copy()
    for shot in range(1, count):
        before[shot] = weight[shot - 1] + fade[shot - 1] * before[shot - 1]
        after[-1 - shot] += fade[-1 - shot] * after[-shot]
    alike = (before * after).sum(1) / (np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1e-9)

    last_of_setup = np.zeros(count, np.intp)
    np.maximum.at(last_of_setup, setup, np.arange(count))
    bridged = np.r_[False, np.maximum.accumulate(last_of_setup[setup])[:-1] >= np.arange(1, count)]

    opens = np.zeros(count, np.intp)
    borders_s = [start_s[0], end_s[-1]]
    wanted = round((end_s[-1] - start_s[0]) / SCENE_S) - 1
    for shot in np.argsort(alike + 0.15 * bridged, kind="stable"):
        place = bisect(borders_s, start_s[shot], hi=len(borders_s) - 1)
        since_s = start_s[shot] - borders_s[place - 1]
        until_s = borders_s[place] - start_s[shot]
        is_wanted = len(borders_s) - 2 < wanted or since_s + until_s > LONGEST_SCENE_S
        if is_wanted and min(since_s, until_s) >= SHORTEST_SCENE_S:
            opens[shot] = 1
            borders_s.insert(place, start_s[shot])
    return opens.cumsum()

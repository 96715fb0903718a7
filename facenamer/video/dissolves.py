"""Dissolves, which end a shot at their middle.

Half-way through one, the picture is about the mean of two unlike pictures, and so has half of their fine detail. A
moving camera also passes between unlike pictures, but keeps the detail, or blurs it far from their mean.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from facenamer.footage import Floats
from facenamer.video.shots import GRID, ShotFrame, Signature

REACHES = (2, 4, 7)  # frames on each side of the middle, for short and long dissolves
MOST_ALIKE = 0.5  # the correlation of the ends' layouts
LEAST_CONTRAST = 12.0  # of an end's thumbnail, in levels of 255; less is a fade, or a light that comes on
LEAST_CHANGE = 0.3  # the mean squared difference of the ends, over the sum of their variances
MOST_OFF_CENTRE = 0.15  # of the way from one end to the other
MOST_ASIDE = 0.15  # the squared distance from that way, over its squared length
MOST_DETAIL = 0.7  # of that at the two ends
BLANK = 0.02  # of the mean detail of a strip


def is_half_way(early: Signature, middle: Signature, late: Signature) -> bool:
    if early.layout @ late.layout > MOST_ALIKE:  # nearly always, and quick to tell
        return False
    if not _is_blend(early.thumbnail, middle.thumbnail, late.thumbnail):
        return False
    taps = np.array([early.taps, middle.taps, late.taps], np.float32)  # [frame, row, column, 4]
    return _has_lost_detail(taps) and not _has_moved(taps)


def _is_blend(early: Floats, middle: Floats, late: Floats) -> bool:
    """Of thumbnails [cell, rgb]."""
    way = (late - early).ravel()
    gone = (middle - early).ravel()
    length = way @ way + 1e-6
    share = gone @ way / length
    aside = gone - share * way
    if abs(share - 0.5) > MOST_OFF_CENTRE or aside @ aside > MOST_ASIDE * length:
        return False
    variances = [end.var(0).mean() for end in (early, late)]
    return bool(min(variances) > LEAST_CONTRAST**2 and length / len(way) > LEAST_CHANGE * sum(variances))


def _has_lost_detail(taps: Floats) -> bool:
    """Strip by strip, since logos, captions and black bars stay through a dissolve."""
    edges = np.diff(taps[..., 1], axis=2)
    early, middle, late = np.square(edges).reshape(3, GRID[0], -1).sum(2)
    at_ends = (early + late) / 2
    shown = at_ends > BLANK * at_ends.mean()
    return bool(shown.any() and np.median(middle[shown] / at_ends[shown]) < MOST_DETAIL)


def _has_moved(taps: Floats) -> bool:
    """A pan over a smooth or blurred scene can pass for a blend, but a shifted end matches its middle far better."""
    early, middle, late = taps[..., 1]
    rows, columns = middle.shape
    as_blend = np.abs(middle - (early + late) / 2).mean()
    # Whichever way the camera goes, one of the two ends is shifted this way.
    sideways = (middle[:, : columns - shift] - end[:, shift:] for end in (early, late) for shift in range(columns // 2))
    upwards = (middle[: rows - shift] - end[shift:] for end in (early, late) for shift in range(rows // 2))
    return any(np.abs(difference).mean() < as_blend / 2 for difference in (*sideways, *upwards))


def with_dissolves(frames: Iterator[ShotFrame]) -> Iterator[ShotFrame]:
    """The same frames, with a cut before the middle of each dissolve."""
    past: deque[Signature] = deque(maxlen=max(REACHES))  # of this shot, the latest first
    ahead = deque(islice(frames, max(REACHES)))
    while ahead:
        middle = ahead.popleft()
        ahead.extend(islice(frames, 1))
        if middle.is_after_cut or _is_in_dissolve(past, middle.signature, ahead):
            middle = middle._replace(is_after_cut=True)
            past.clear()
        past.appendleft(middle.signature)
        yield middle


def _is_in_dissolve(past: Sequence[Signature], middle: Signature, ahead: Sequence[ShotFrame]) -> bool:
    before_cut = next((row for row, frame in enumerate(ahead) if frame.is_after_cut), len(ahead))
    reaches = (reach for reach in REACHES if reach <= min(len(past), before_cut))
    return any(is_half_way(past[reach - 1], middle, ahead[reach - 1].signature) for reach in reaches)

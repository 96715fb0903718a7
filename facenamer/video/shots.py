"""Cuts, found while the frames stream by, from a thumbnail of each.

Two things change at a cut: where the light is (the correlation of the thumbnails), and which colours there are (their
histograms). Motion changes the first and a flash the second, but those last or pass, so a cut is a change that stands
out from its neighbours and is not undone by the next frames.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.video.decoding import Frame, Picture
from facenamer.video.picture import Pixels

GRID = (10, 16)  # rows and columns of a thumbnail
TAPS = 5  # pixels read along each side of a thumbnail's cell
LEVELS = 6  # of each colour in a histogram
LAYOUT_DIM = GRID[0] * GRID[1] * 3
COLOUR_BINS = LEVELS**3
CONTEXT = 2  # frames on each side
FLAT = 0.3  # the squared length of a layout that is mostly noise
CUT_CHANGE = 0.2  # the least change that can be a cut
NEW_LAYOUT = 0.7  # the change between pictures that have little in common
ONE_STRIP = 0.65  # of a change, in one row of the thumbnail
SAME_MOMENT_S = 1e-3


def _averaging(cells: int) -> Floats:
    """[cell, tap]: each cell's mean less that of all. Black bars would make pictures alike, and go with those means."""
    return np.kron(np.eye(cells) - 1 / cells, np.full(TAPS, 1 / TAPS))


DOWN = _averaging(GRID[0]).astype(np.float32)
ACROSS = np.kron(_averaging(GRID[1]), np.eye(3, 4)).T.astype(np.float32)  # drops each pixel's unused byte


@dataclass(frozen=True, eq=False)
class Signature:
    """A frame in a few hundred numbers."""

    layout: Floats  # [cell * colour], centred, and of unit length unless the picture is nearly flat
    colours: Floats  # [bin], the square root of a histogram, so of unit length
    taps: Pixels | None = None  # [row, column, 4], the pixels that were read; not stored

    @staticmethod
    def of_each(pictures: Sequence[Picture]) -> list["Signature"]:
        """Many at once, since threads that make many small NumPy calls queue for Python's lock."""
        read = np.stack([_taps(picture) for picture in pictures])  # [picture, row, column, 4]
        taps = np.sqrt(read.reshape(*read.shape[:2], -1) * np.float32(1 / 256))  # dark scenes have cuts too
        layout = (DOWN @ taps @ ACROSS).reshape(len(read), -1)
        layout /= np.sqrt(np.square(layout).sum(axis=1, keepdims=True) + FLAT)
        red, green, blue, _ = (taps[:, ::2] * LEVELS).astype(np.uint8).reshape(len(read), -1, 8).T[:4]  # [tap, picture]
        bins = (red * LEVELS + green) * LEVELS + blue + COLOUR_BINS * np.arange(len(read))
        counts = np.bincount(bins.ravel(), minlength=COLOUR_BINS * len(read)).reshape(len(read), -1)
        return list(map(Signature, layout, np.sqrt(counts / len(red), dtype=np.float32), read))

    @cached_property
    def thumbnail(self) -> Floats:
        """[cell, rgb], in 0..255."""
        assert self.taps is not None
        mean = np.full(TAPS, 1 / TAPS, np.float32)
        strips = mean @ self.taps.reshape(GRID[0], TAPS, -1).astype(np.float32)
        return (mean @ strips.reshape(-1, TAPS, 4))[:, :3]

    def change_from(self, other: "Signature") -> float:
        """0 for the same picture, and about 1 for unrelated ones."""
        moved = self.layout - other.layout
        return float(moved @ moved) / 2 + self.recolouring(other)

    def recolouring(self, other: "Signature") -> float:
        return 1 - float(self.colours @ other.colours)


@cache
def tap_places(height: int, width: int) -> list[Ints]:
    return [
        (2 * np.arange(n * TAPS) + 1) * side // (2 * n * TAPS) for n, side in zip(GRID, (height, width), strict=True)
    ]


def _taps(picture: Picture) -> Pixels:
    """[row, column, 4]"""
    if not isinstance(picture, np.ndarray):
        return picture.taps
    rows, columns = tap_places(*picture.shape[:2])
    return picture.view(np.uint32)[rows, :, 0].take(columns, 1)[..., None].view(np.uint8)


def is_cut(before: list[Signature], after: list[Signature]) -> bool:
    """Whether a shot ends between two runs of up to CONTEXT + 1 frames."""
    sudden = after[0].change_from(before[-1])
    if sudden < CUT_CHANGE:
        return False
    if any(late.change_from(early) < CUT_CHANGE for early in before[-CONTEXT:] for late in after[:CONTEXT]):
        return False
    by_row = ((after[0].layout - before[-1].layout) ** 2).reshape(GRID[0], -1).sum(1)
    if by_row.max() / 2 > ONE_STRIP * sudden:  # a caption came or went
        return False

    def stands_out(change: Callable[[Signature, Signature], float], times: float, margin: float) -> bool:
        steps = sorted(change(late, early) for run in (before, after) for early, late in pairwise(run))
        usual = steps[-2] if len(steps) > 2 else min(steps, default=0.0)  # the largest may be another cut
        return change(after[0], before[-1]) > times * usual + margin

    # In fast action every frame has a new layout, and only the colours tell a cut.
    return stands_out(Signature.change_from, 2, 0.25) or (
        sudden > NEW_LAYOUT and stands_out(Signature.recolouring, 2.5, 0.03)
    )


class ShotFrame(NamedTuple):
    frame: Frame
    signature: Signature
    is_after_cut: bool  # or after video that cannot be read; never so for the first frame


def with_cuts(frames: Iterator[Frame], burst: int = 1) -> Iterator[ShotFrame]:
    """`burst` frames are drawn at a time."""
    past: deque[Signature] = deque(maxlen=CONTEXT + 1)
    ahead: deque[tuple[Frame, Signature]] = deque()
    until_s = np.inf

    def oldest() -> ShotFrame:
        nonlocal until_s
        frame, signature = ahead[0]
        is_after_gap = frame.time_s > until_s + SAME_MOMENT_S
        cut = bool(past) and (is_after_gap or is_cut([*past], [coming for _, coming in islice(ahead, CONTEXT + 1)]))
        past.append(signature)
        ahead.popleft()
        until_s = frame.until_s
        return ShotFrame(frame, signature, cut)

    while drawn := list(islice(frames, burst)):
        ahead.extend(zip(drawn, Signature.of_each([frame.pixels for frame in drawn]), strict=True))
        drawn.clear()  # so that each picture is freed as it is passed on
        while len(ahead) > CONTEXT:
            yield oldest()
    while ahead:
        yield oldest()

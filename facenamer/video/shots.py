"""Cuts, found while the frames stream by, from a thumbnail of each.

Two things change at a cut: where the light is (the correlation of the thumbnails), and which colours there are (their
histograms). Motion changes the first and a flash the second, but those last or pass, so a cut is a change that stands
out from its neighbours and is not undone by the next frames.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats
from facenamer.video.decoders import Frame
from facenamer.video.picture import Pixels

GRID = (12, 20)  # rows and columns of a thumbnail
TAPS = 3  # pixels read along each side of a thumbnail's cell
LEVELS = 6  # of each colour in a histogram
LAYOUT_DIM, COLOUR_BINS = GRID[0] * GRID[1] * 3, LEVELS**3
CONTEXT = 2  # frames on each side
CUT_CHANGE, CUT_CONTRAST = 0.2, 0.16
SAME_MOMENT_S = 1e-3


@dataclass(frozen=True, eq=False)
class Look:
    """A frame in a few hundred numbers."""

    layout: Floats  # [cell * colour], centred, and of unit length unless the picture is nearly flat
    colours: Floats  # [bin], the square root of a histogram, so of unit length

    @staticmethod
    def of(pixels: Pixels) -> "Look":
        rows, columns = ((2 * np.arange(n * TAPS) + 1) * side // (2 * n * TAPS) for n, side in zip(GRID, pixels.shape))
        taps = np.sqrt(pixels[rows[:, None], columns][..., :3] * np.float32(1 / 256))  # dark scenes have cuts too
        cells = taps.reshape(GRID[0], TAPS, -1).sum(1).reshape(*GRID, TAPS, 3).sum(2).ravel() / TAPS**2
        cells -= cells.mean()
        bins = (taps * LEVELS).astype(np.intp).reshape(-1, 3) @ (LEVELS**2, LEVELS, 1)
        colours = np.sqrt(np.bincount(bins, minlength=COLOUR_BINS) / len(bins), dtype=np.float32)
        return Look(cells / np.sqrt(cells @ cells + 0.05), colours)

    def change_from(self, other: "Look") -> float:
        """0 for the same picture, and about 1 for unrelated ones."""
        moved = self.layout - other.layout
        return float(moved @ moved / 2 + 1 - self.colours @ other.colours)


def is_cut(before: list[Look], after: list[Look]) -> bool:
    """Whether a shot ends between two runs of up to CONTEXT + 1 frames."""
    if after[0].change_from(before[-1]) < CUT_CHANGE:
        return False
    across = min(late.change_from(early) for early in before[-CONTEXT:] for late in after[:CONTEXT])
    steps = sorted(late.change_from(early) for run in (before, after) for early, late in zip(run, run[1:]))
    usual = steps[-2] if len(steps) > 2 else min(steps, default=0.0)  # the largest may be another cut
    sudden = after[0].change_from(before[-1])
    return across > CUT_CHANGE and sudden > 1.5 * usual + CUT_CONTRAST


def with_cuts(frames: Iterator[Frame]) -> Iterator[tuple[Frame, Look, bool]]:
    """Each frame, its look, and whether a cut or unreadable video lies before it. The first frame opens no shot."""
    past: deque[Look] = deque(maxlen=CONTEXT + 1)
    ahead: deque[tuple[Frame, Look]] = deque()
    until_s = np.inf

    def oldest() -> tuple[Frame, Look, bool]:
        nonlocal until_s
        frame, look = ahead[0]
        cut = bool(past) and (frame.time_s > until_s + SAME_MOMENT_S or is_cut([*past], [look for _, look in ahead]))
        past.append(look)
        ahead.popleft()
        until_s = frame.until_s
        return frame, look, cut

    for frame in frames:
        ahead.append((frame, Look.of(frame.pixels)))
        if len(ahead) > CONTEXT:
            yield oldest()
    while ahead:
        yield oldest()

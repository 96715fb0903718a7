"""What extraction asks of a decoder. `facenamer.contracts` checks that a part keeps to it."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from facenamer.video.picture import Pixels
from facenamer.video.probe import VideoInfo

if TYPE_CHECKING:
    from torch import Tensor

BURST_PIXELS = 5_000_000  # twice as many take a job past 2 GB
LONGEST_BURST = 16  # frames
Item = TypeVar("Item")


class DevicePicture(NamedTuple):
    """A picture that stays on the GPU that decoded it."""

    pixels: "Tensor"  # as a frame's
    taps: Pixels  # on the host: its pixels at `shots.tap_places`, from which cuts are found


class DeferredPicture(NamedTuple):
    """A picture that is made only when it is needed."""

    write: Callable[[Pixels], None]  # into an array like a frame's pixels, on the thread that decoded it
    taps: Pixels  # as a DevicePicture's


Picture = Pixels | DevicePicture | DeferredPicture


class Frame(NamedTuple):
    time_s: float  # on a player's clock
    until_s: float  # the next frame's time, unless the video between them cannot be read
    pixels: Picture  # [height, width, (r, g, b, unused)], upright


@dataclass(frozen=True)
class Sampling:
    size: tuple[int, int]  # width and height of the pictures
    per_second: float
    segment_s: float = 30.0  # about how long a segment should be
    device: str = "cpu"  # as torch names it; a decoder may use a GPU, and may leave its pictures there
    rough: bool = False  # a decoder may trade deblocking for speed
    may_defer: bool = False  # and may give DeferredPictures


@dataclass(frozen=True)
class Segment:
    """A stretch of a video: the unit of work, and what an interrupted run resumes from."""

    start_s: float
    end_s: float
    frames: Callable[[int], Iterator[Frame]]  # given a number of threads to use; any thread may call it, and again
    missing_s: float = 0.0  # of the last segment: how much of its stated length the file lacks


class Decoder(Protocol):
    side_by_side: bool  # whether several segments may be decoded at once

    def check(self, info: VideoInfo) -> None:
        """Raise InputError, quickly, for a video that this decoder would misread."""

    def segments(self, info: VideoInfo, sampling: Sampling) -> Iterator[Segment]:
        """Segments in order that cover the video. The same file and sampling always give the same frames."""


def burst_length(size: tuple[int, int]) -> int:
    """In frames of that size."""
    return min(max(BURST_PIXELS // (size[0] * size[1]), 1), LONGEST_BURST)


def in_bursts(frames: Iterator[Item], size: tuple[int, int]) -> Iterator[Item]:
    """The same frames of that size, drawn several at a time, so that what makes them stays in the CPU's caches."""
    while burst := deque(islice(frames, burst_length(size))):
        while burst:
            yield burst.popleft()


def first_of_each_slot(times_s: Sequence[float], per_second: float) -> set[float]:
    """The first listed time in each slot of 1 / `per_second` seconds."""
    return set({math.floor(time_s * per_second + 1e-3): time_s for time_s in reversed(times_s)}.values())

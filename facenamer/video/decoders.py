"""What extraction asks of a decoder: a video as parts that can be decoded side by side, a few frames a second."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from facenamer.video.picture import Pixels
from facenamer.video.probe import VideoInfo


class Frame(NamedTuple):
    time_s: float
    until_s: float  # the next frame's time, unless the video between them cannot be read
    pixels: Pixels  # [height, width, (r, g, b, unused)], upright


@dataclass(frozen=True)
class Sampling:
    size: tuple[int, int]  # width and height of the pictures
    per_second: float
    part_s: float = 30.0
    hardware: str | None = None  # FFmpeg's name of a device to decode on, if it can
    rough: bool = False  # trade deblocking for speed


@dataclass(frozen=True)
class Part:
    start_s: float
    end_s: float
    frames: Callable[[int], Iterator[Frame]]  # given a number of threads to use; any thread may call it, and again


class Decoder(Protocol):
    side_by_side: bool  # whether several parts may be decoded at once
    missing_s: float  # how much of the stated length the file lacks; known once `parts` has ended

    def parts(self) -> Iterator[Part]:
        """Parts in order that cover the video. The same file and sampling always give the same parts."""


def check_decoder(name: str, info: VideoInfo) -> None:
    """Raise InputError if this decoder would misread the video."""
    if name == "decord":
        from facenamer.video.decord_decoder import check_decord

        check_decord(info)


def open_decoder(name: str, info: VideoInfo, sampling: Sampling) -> Decoder:
    from facenamer.video.decord_decoder import DecordDecoder
    from facenamer.video.pyav_decoder import PyAvDecoder

    return DecordDecoder(info, sampling) if name == "decord" else PyAvDecoder(info, sampling)


def first_of_each_slot(times_s: Sequence[float], per_second: float) -> set[float]:
    """The first listed time in each slot of 1 / `per_second` seconds."""
    return set({math.floor(time_s * per_second + 1e-3): time_s for time_s in reversed(times_s)}.values())

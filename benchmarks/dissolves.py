"""How many dissolves end a shot, and where the videos themselves are found to have one.

usage: python benchmarks/dissolves.py VIDEO ...

The dissolves are made by blending random pairs of each video's own shots.
"""

import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from facenamer.video import probe
from facenamer.video.decoding import Frame, Sampling
from facenamer.video.dissolves import with_dissolves
from facenamer.video.pyav_decoder import PyAv
from facenamer.video.shots import tap_places, with_cuts

PER_SECOND = 8
LENGTHS = (4, 8, 16)  # of a dissolve, in frames
MARGIN = 6  # frames on each side of one
TRIALS = 100


def cuts_in(pictures: Iterable[np.ndarray], dissolves: bool = True) -> list[int]:
    frames = with_cuts(Frame(n / PER_SECOND, (n + 1) / PER_SECOND, pixels) for n, pixels in enumerate(pictures))
    return [n for n, frame in enumerate(with_dissolves(frames) if dissolves else frames) if frame.is_after_cut]


def read_taps(video: Path) -> np.ndarray:
    """[frame, row, column, 4]: just the pixels that shot detection reads."""
    info = probe(video)
    rows, columns = tap_places(info.height, info.width)
    segments = PyAv().segments(info, Sampling((info.width, info.height), PER_SECOND))
    return np.array([frame.pixels[rows[:, None], columns] for segment in segments for frame in segment.frames(2)])


def share_found(shots: list[np.ndarray], length: int) -> float:
    random = np.random.default_rng(0)
    found = 0
    for _ in range(TRIALS):
        early, late = (shots[row][: length + 2 * MARGIN] for row in random.choice(len(shots), 2, replace=False))
        share = np.clip((np.arange(len(early)) - MARGIN + random.random()) / length, 0, 1)[:, None, None, None]
        found += len(cuts_in(((1 - share) * early + share * late).astype(np.uint8))) == 1
    return found / TRIALS


def main() -> None:
    print("| Video |", *(f"Found of {length / PER_SECOND:g} s |" for length in LENGTHS), "Its own, at about (s) |")
    print("|---" * (len(LENGTHS) + 2) + "|")
    for video in map(Path, sys.argv[1:]):
        taps = read_taps(video)
        cuts = cuts_in(taps, dissolves=False)
        own_s = [round(frame / PER_SECOND) for frame in cuts_in(taps) if frame not in cuts]
        shots = [taps[start:end] for start, end in pairwise([0, *cuts]) if end - start >= max(LENGTHS) + 2 * MARGIN]
        shares = [f"{share_found(shots, length):.2f}" if len(shots) > 1 else "" for length in LENGTHS]
        print("|", " | ".join([video.stem, *shares, str(own_s)]), "|")


if __name__ == "__main__":
    main()

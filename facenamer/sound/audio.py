"""A video's dialogue as one channel of samples, on a player's clock."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np

from facenamer.footage import Floats
from facenamer.sound.soundtrack import SoundReader
from facenamer.video.probe import VideoInfo, open_container, probe

RATE_HZ = 16_000
EMPTY_CENTRE = 0.01  # beside the sides: stereo that is stored as surround leaves only noise there


def dialogue_track(container: Any, preferred: set[int] | None = None) -> Any | None:
    """The audio stream with the programme's own dialogue; of those whose index is `preferred`, if one is."""
    flags = av.stream.Disposition

    def rank(stream: Any) -> tuple[bool, bool, bool]:
        title = stream.metadata.get("title", "").lower()
        is_aside = stream.disposition & (flags.comment | flags.visual_impaired) or "comment" in title
        return bool(is_aside), stream.index not in (preferred or ()), not stream.disposition & flags.default

    return min((s for s in container.streams.audio if s.codec_context is not None), key=rank, default=None)


def track_samples(video: Path, track: int, longest_s: float) -> Iterator[Floats]:
    """`read_samples` of the stream with the index `track`."""
    with open_container(video) as container:
        yield from read_samples(container.streams[track], probe(video), longest_s)  # type: ignore[arg-type]


def read_samples(stream: av.AudioStream, info: VideoInfo, longest_s: float) -> Iterator[Floats]:
    """[sample] each, one after another from 0:00 at RATE_HZ. Silence stands for what is missing or damaged.

    `longest_s` keeps a wild timestamp from making days of silence.
    """
    for other in stream.container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    reader = SoundReader(stream, info, RATE_HZ, "3.0")
    for second in range(math.ceil(longest_s)):
        first = second * RATE_HZ
        samples = reader.read(first, RATE_HZ)
        if reader.decoded <= first:
            return
        yield _dialogue_channel(np.nan_to_num(samples[: reader.decoded - first]))


def _dialogue_channel(samples: Floats) -> Floats:
    """From [sample, (left, right, centre)]. Surround sound has its dialogue in the centre, and stereo has none."""
    left, right, centre = samples.T
    sides = (left + right) * math.sqrt(0.5)
    return centre.copy() if np.abs(centre).max() > EMPTY_CENTRE * np.abs(sides).max() else sides

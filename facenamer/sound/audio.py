"""A video's dialogue as one channel of samples, on a player's clock."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np

from facenamer.footage import Floats

RATE_HZ = 16_000
_CHUNK_SAMPLES = RATE_HZ
_CLOCK_SLACK = RATE_HZ // 10  # samples by which a container's rounded timestamps may stray
_LONGEST_GAP = 600 * RATE_HZ  # a larger step is a broadcast's clock starting anew


def dialogue_track(container: Any, preferred: set[int] | None = None) -> Any | None:
    """The audio stream with the programme's own dialogue; of those whose index is `preferred`, if one is."""
    flags = av.stream.Disposition

    def rank(stream: Any) -> tuple[bool, bool, bool]:
        title = stream.metadata.get("title", "").lower()
        is_aside = stream.disposition & (flags.comment | flags.visual_impaired) or "comment" in title
        return bool(is_aside), stream.index not in (preferred or ()), not stream.disposition & flags.default

    return min((s for s in container.streams.audio if s.codec_context is not None), key=rank, default=None)


def read_samples(container: Any, stream: Any) -> Iterator[Floats]:
    """[sample] each, one after another from 0:00 at RATE_HZ. Silence stands for what is missing or damaged."""
    origin_s = (container.start_time or 0) / av.time_base
    position = 0
    for chunk in _resampled(container, stream):
        gap = 0 if chunk.time is None else round((chunk.time - origin_s) * RATE_HZ) - position
        if abs(gap) > _LONGEST_GAP:
            origin_s += gap / RATE_HZ
            gap = 0
        samples = _dialogue_channel(chunk)
        if gap > _CLOCK_SLACK:
            samples = np.pad(samples, (gap, 0))
        elif gap < -_CLOCK_SLACK:
            samples = samples[-gap:]
        position += len(samples)
        yield samples


def _resampled(container: Any, stream: Any) -> Iterator[av.AudioFrame]:
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    resampler = None
    form = None
    next_s = 0.0
    for frame in _frames(container, stream):
        # A resampler takes one unbroken run of one format, and broadcasts switch between stereo and surround.
        has_jumped = frame.time is not None and abs(frame.time - next_s) * RATE_HZ > _CLOCK_SLACK
        if resampler is None or has_jumped or form != (frame.format.name, frame.layout.name, frame.sample_rate):
            yield from resampler.resample(None) if resampler else ()
            form = (frame.format.name, frame.layout.name, frame.sample_rate)
            has_centre = any(channel.name == "FC" for channel in frame.layout.channels)
            layout = "3.0" if has_centre and frame.layout.nb_channels > 2 else "mono"
            resampler = av.AudioResampler("fltp", layout, RATE_HZ, frame_size=_CHUNK_SAMPLES)
        next_s = (frame.time or 0.0) + frame.samples / frame.sample_rate
        yield from resampler.resample(frame)
    yield from resampler.resample(None) if resampler else ()


def _frames(container: Any, stream: Any) -> Iterator[av.AudioFrame]:
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue
    except (av.FFmpegError, IndexError):
        return  # the video is cut off, which extraction reports


def _dialogue_channel(chunk: av.AudioFrame) -> Floats:
    """Surround sound has its dialogue in the centre, the last of 3.0, unless that is left empty."""
    channels = np.nan_to_num(chunk.to_ndarray().astype(np.float32, copy=False))  # [channel, sample]
    return channels[-1] if channels[-1].any() else channels.mean(axis=0)

"""Pictures for people to look at: all of them, or those at given times."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from facenamer.errors import InputError
from facenamer.video.packets import Coded, Demuxer, decode
from facenamer.video.picture import Painter, Pixels
from facenamer.video.probe import VideoInfo, open_container, probe

SEEK_BEYOND_S = 5.0
ROUNDING_S = 1e-3  # times come back from files that hold milliseconds


def every_frame(path: Path) -> Iterator[tuple[float, Pixels]]:
    """Each displayed frame in order: its time, and RGB pixels [height, width, 3]."""
    info = probe(path)
    paint = Painter(info, (info.width, info.height), "rgb24")
    for time_s, frame in _frames_from(info, 0.0):
        yield time_s, np.ascontiguousarray(paint(frame))


def frames_at(path: Path, times_s: Iterable[float]) -> Iterator[Pixels]:
    """The RGB pixels [height, width, 3] on screen at each time. Any order works, and rising times are quickest."""
    info = probe(path)
    paint = Painter(info, (info.width, info.height), "rgb24")
    frames, shown, coming, asked_s = None, None, None, 0.0
    for time_s in times_s:
        is_far = coming is not None and time_s > coming[0] + SEEK_BEYOND_S and not info.clock_may_jump
        if frames is None or time_s < asked_s or is_far:
            frames, shown, coming = _frames_around(info, time_s)
        while coming is not None and coming[0] <= time_s + ROUNDING_S:
            shown, coming = coming, next(frames, None)
        asked_s = time_s
        assert shown is not None
        yield np.ascontiguousarray(paint(shown[1]))


Timed = tuple[float, av.VideoFrame]


def _frames_around(info: VideoInfo, time_s: float) -> tuple[Iterator[Timed], Timed, Timed | None]:
    """Frames that open no later than `time_s`, with the first two taken out. A seek may land late, so it is checked."""
    for start_s in (time_s, time_s - SEEK_BEYOND_S, time_s - 6 * SEEK_BEYOND_S, 0.0):
        frames = _frames_from(info, start_s)
        first = next(frames, None)
        if first is not None and (first[0] <= time_s + ROUNDING_S or start_s <= 0):
            return frames, first, next(frames, None)
    raise InputError(f"{info.path}: no picture can be decoded")


def _frames_from(info: VideoInfo, start_s: float) -> Generator[Timed, None, None]:
    with open_container(info.path) as container:
        stream = container.streams[info.stream]
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.thread_type = "AUTO"
        demuxer = Demuxer(container, info)
        if start_s > 0 and not info.clock_may_jump:
            try:
                container.seek(round((start_s + info.origin_s) / demuxer.tick_s), stream=stream)
            except av.FFmpegError:
                return
        packets = _from_key_frame(iter(demuxer), start_s) if start_s > 0 else demuxer
        yield from decode(stream.codec_context, info, packets)


def _from_key_frame(packets: Iterator[Coded], start_s: float) -> Iterator[Coded]:
    """Pass over the packets before the last key frame that is no later than `start_s`."""
    held: list[Coded] = []
    for coded in packets:
        if coded.packet.is_keyframe and coded.time_s <= start_s:
            held.clear()
        held.append(coded)
        if coded.time_s > start_s:
            break
    return itertools.chain(held, packets)

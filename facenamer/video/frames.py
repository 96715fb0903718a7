"""Pictures for people to look at: all of them, or those at given times."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Floats
from facenamer.video.packets import CodedFrame, DecodedFrame, Demuxer, decode
from facenamer.video.picture import Converter, Pixels
from facenamer.video.probe import VideoInfo, open_container, probe, video_codec

SEEK_BEYOND_S = 5.0
SKIP_BEYOND_S = 0.5
ROUNDING_S = 1e-3  # times come back from files that hold milliseconds


def every_frame(path: Path) -> Iterator[tuple[float, Pixels]]:
    """Each displayed frame in order: its time, and RGB pixels [height, width, 3]."""
    info = probe(path)
    convert = Converter(info, (info.width, info.height), "rgb24")
    with open_container(path) as container:
        for time_s, picture in _Reader(container, info).decoded():
            yield time_s, np.ascontiguousarray(convert(picture))


def frame_times(path: Path) -> Floats:
    """[frame], the times that `every_frame` gives, found without decoding more than the first.

    A recording that starts inside a group of pictures opens with frames that cannot be decoded, and are not counted.
    """
    info = probe(path)
    with open_container(path) as container:
        first_s = next((frame.time_s for frame in _Reader(container, info).decoded()), 0.0)
    with open_container(path) as container:
        return np.unique(
            [coded.time_s for coded in Demuxer(container, info) if coded.is_shown and coded.time_s >= first_s]
        )


def frames_at(path: Path, times_s: Iterable[float]) -> Iterator[Pixels]:
    """The RGB pixels [height, width, 3] on screen at each time. Any order works, and rising times are quickest."""
    info = probe(path)
    convert = Converter(info, (info.width, info.height), "rgb24")
    for picture in decoded_at(info, times_s):
        yield np.ascontiguousarray(convert(picture))


def decoded_at(info: VideoInfo, times_s: Iterable[float]) -> Iterator[av.VideoFrame]:
    """The frame on screen at each time, as it is stored: neither turned nor stretched."""
    reader: _Reader | None = None
    asked_s = 0.0
    with ExitStack() as open_file:
        for time_s in times_s:
            ahead_s = time_s - reader.coming.time_s if reader and reader.coming else 0.0
            if reader is None or time_s < asked_s or (ahead_s > SEEK_BEYOND_S and not info.clock_may_jump):
                reader = _open_before(time_s, info, open_file)
            elif ahead_s > SKIP_BEYOND_S and reader.skip_to_key_frame(time_s):
                reader.start()
            asked_s = time_s
            yield reader.advance_to(time_s)


def _open_before(time_s: float, info: VideoInfo, open_file: ExitStack) -> "_Reader":
    """A reader whose first frame is no later than `time_s`. A seek may land late, so it is checked."""
    for start_s in (time_s, time_s - SEEK_BEYOND_S, time_s - 6 * SEEK_BEYOND_S, 0.0):
        open_file.close()
        reader = _Reader(open_file.enter_context(open_container(info.path)), info)
        if start_s > 0 and not reader.seek(start_s):
            continue
        if reader.start() and (reader.shown.time_s <= time_s + ROUNDING_S or start_s <= 0):
            return reader
    raise InputError(f"{info.path}: no picture can be decoded")


class _Reader:
    """Goes forward through a video. Once started, it holds the frame that is shown and the one that is coming."""

    shown: DecodedFrame
    coming: DecodedFrame | None

    def __init__(self, container: av.container.InputContainer, info: VideoInfo) -> None:
        self._demuxer = Demuxer(container, info)
        self._stream = container.streams[info.stream]
        self._codec = video_codec(container, info)
        self._codec.thread_type = "AUTO"
        self._unread = iter(self._demuxer)
        self._read_ahead: deque[CodedFrame] = deque()
        self._wanted_from_s = -math.inf

    def __contains__(self, time_s: object) -> bool:
        """Whether the frame at this time is wanted. Any other is decoded only if later ones refer to it."""
        return isinstance(time_s, float) and time_s >= self._wanted_from_s

    def seek(self, time_s: float) -> bool:
        """Whether it could. Where timestamps are no place to seek to, the packets before the time are read past."""
        demuxer = self._demuxer
        if not demuxer.info.clock_may_jump:
            try:
                demuxer.container.seek(round((time_s + demuxer.info.origin_s) / demuxer.tick_s), stream=self._stream)
            except av.FFmpegError:
                return False
        self.skip_to_key_frame(time_s)
        return True

    def skip_to_key_frame(self, time_s: float) -> bool:
        """Drop what lies before the last key frame that is no later than `time_s`. Gives whether there was one."""
        has_skipped = False
        for coded in self._unread:
            if coded.is_key and coded.time_s <= time_s:
                self._read_ahead.clear()
                has_skipped = True
            self._read_ahead.append(coded)
            if coded.time_s > time_s:
                break
        passed_s = (coded.time_s for coded in self._read_ahead if coded.is_shown and coded.time_s <= time_s)
        self._wanted_from_s = max(passed_s, default=self._wanted_from_s)
        return has_skipped

    def decoded(self) -> Iterator[DecodedFrame]:
        return decode(self._codec, self._demuxer.info, iter(self._next_coded, None), wanted=self)

    def start(self) -> bool:
        """Start decoding afresh. Gives whether there is a frame."""
        self._frames = self.decoded()
        self.coming = next(self._frames, None)
        if self.coming is not None:
            self.shown = self.coming
        return self.coming is not None

    def advance_to(self, time_s: float) -> av.VideoFrame:
        while self.coming is not None and self.coming.time_s <= time_s + ROUNDING_S:
            self.shown = self.coming
            self.coming = next(self._frames, None)
        return self.shown.picture

    def _next_coded(self) -> CodedFrame | None:
        return self._read_ahead.popleft() if self._read_ahead else next(self._unread, None)

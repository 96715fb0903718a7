"""Decoding with decord, for the files whose times and pictures it gets right."""

import importlib.util
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Floats
from facenamer.video.decoding import Frame, Sampling, Segment, first_of_each_slot
from facenamer.video.packets import Demuxer, hole_starts
from facenamer.video.probe import VideoInfo, open_container

CONTAINERS = ("mov", "matroska")
CODECS = ("h264", "hevc", "mpeg4", "vp8", "vp9")
AGREE_S = 0.003  # decord keeps its times in float32


class Decord:
    side_by_side = False  # its seeking is not exact, so one reader goes through the segments in order

    def check(self, info: VideoInfo) -> None:
        if importlib.util.find_spec("decord") is None:
            raise InputError("decoder=decord: install facenamer's `decord` extra, or use decoder=pyav")
        beyond = {
            f"{info.container} files": info.container not in CONTAINERS,
            f"{info.codec} video": info.codec not in CODECS,
            "interlaced video": info.interlaced,
            "HDR video": info.is_hdr,
        }
        for what, applies in beyond.items():
            if applies:
                raise _refusal(info, what)

    def segments(self, info: VideoInfo, sampling: Sampling) -> Iterator[Segment]:
        """decord counts frames, and starts its clock at the first one. The times therefore come from the packets."""
        with open_container(info.path) as container:
            demuxer = Demuxer(container, info)
            timings = [replace(coded, packets=[]) for coded in demuxer]
        times_s = np.sort([timing.time_s for timing in timings])
        end_s = max(timing.time_s + timing.length_s for timing in timings)
        if hole_starts(timings) or times_s[0] < 0:
            raise _refusal(info, "a damaged or trimmed video")
        reader = _Reader(info, sampling.size, times_s)
        wanted_s = sorted(first_of_each_slot(times_s.tolist(), sampling.per_second))
        for _, group in groupby(pairwise([*wanted_s, end_s]), lambda span_s: span_s[0] // sampling.segment_s):
            spans_s = list(group)
            yield Segment(spans_s[0][0], spans_s[-1][1], partial(reader.frames, spans_s), demuxer.missing_s(end_s))


def _refusal(info: VideoInfo, what: str) -> InputError:
    return InputError(f"{info.path}: decoder=decord cannot be trusted with {what}; use decoder=pyav")


class _Reader:
    def __init__(self, info: VideoInfo, size: tuple[int, int], times_s: Floats) -> None:
        self.info = info
        self.size = size
        self.times_s = times_s
        self._reader: Any = None
        self._position = 0

    def frames(self, spans_s: list[tuple[float, float]], threads: int) -> Iterator[Frame]:
        import decord  # only now: importing it before CUDA starts can crash the process

        try:
            for time_s, until_s in spans_s:
                number = int(np.searchsorted(self.times_s, time_s))
                if self._reader is None or number < self._position:
                    self._open(decord, threads)
                # Only next() is used. After get_batch, an idle reader decodes ahead until memory runs out.
                for _ in range(self._position, number + 1):
                    picture = self._reader.next()
                self._position = number + 1
                if picture.shape[2] != 3:  # it takes the padding of a short row for a fourth colour
                    raise _refusal(self.info, "a picture so narrow")
                yield Frame(time_s, until_s, np.pad(picture.asnumpy(), ((0, 0), (0, 0), (0, 1))))
        except (decord.DECORDError, RuntimeError, StopIteration) as error:
            raise _refusal(self.info, "this video, which it fails to read") from error

    def _open(self, decord: Any, threads: int) -> None:
        width, height = self.size
        reader = decord.VideoReader(str(self.info.path), width=width, height=height, num_threads=threads)
        own_s = reader.get_frame_timestamp(range(len(reader)))[:, 0]
        if len(own_s) != len(self.times_s) or np.ptp(own_s - self.times_s) > AGREE_S:
            raise _refusal(self.info, "this video, whose frames it counts or times wrongly")
        self._reader = reader
        self._position = 0

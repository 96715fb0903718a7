"""Decoding with decord, for the files whose times and pictures it gets right."""

import importlib.util
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.video.decoders import Frame, Part, Sampling, first_of_each_slot
from facenamer.video.packets import Demuxer, hole_starts
from facenamer.video.picture import HLG, PQ
from facenamer.video.probe import VideoInfo, open_container

CONTAINERS = ("mov", "matroska")
CODECS = ("h264", "hevc", "mpeg4", "vp8", "vp9")
AGREE_S = 0.003  # decord keeps its times in float32


def check_decord(info: VideoInfo) -> None:
    if importlib.util.find_spec("decord") is None:
        raise InputError("decoder=decord: install facenamer's `decord` extra, or use decoder=pyav")
    beyond = {
        f"{info.container} files": info.container not in CONTAINERS,
        f"{info.codec} video": info.codec not in CODECS,
        "interlaced video": info.interlaced,
        "HDR video": info.transfer in (PQ, HLG),
    }
    for what, applies in beyond.items():
        if applies:
            raise _refusal(info, what)


def _refusal(info: VideoInfo, what: str) -> InputError:
    return InputError(f"{info.path}: decoder=decord cannot be trusted with {what}; use decoder=pyav")


class DecordDecoder:
    """decord counts frames, and starts its clock at the first one. The times therefore come from the packets."""

    side_by_side = False  # its seeking is not exact, so one reader goes through the parts in order

    def __init__(self, info: VideoInfo, sampling: Sampling) -> None:
        self.info, self.sampling = info, sampling
        self._reader: Any = None
        self._position = 0
        with open_container(info.path) as container:
            demuxer = Demuxer(container, info)
            timings = [replace(coded, packets=[]) for coded in demuxer]
        self.times_s = np.sort([timing.time_s for timing in timings])
        self.end_s = max(timing.time_s + timing.length_s for timing in timings)
        self.missing_s = max(0.0, info.duration_s - max(self.end_s, demuxer.reached_s))
        if hole_starts(timings) or self.times_s[0] < 0:
            raise _refusal(info, "a damaged or trimmed video")

    def parts(self) -> Iterator[Part]:
        wanted_s = sorted(first_of_each_slot(self.times_s.tolist(), self.sampling.per_second))
        spans_s = pairwise([*wanted_s, self.end_s])
        for _, group in groupby(spans_s, lambda span_s: span_s[0] // self.sampling.part_s):
            spans = list(group)
            yield Part(spans[0][0], spans[-1][1], partial(self._frames, spans))

    def _frames(self, spans_s: list[tuple[float, float]], threads: int) -> Iterator[Frame]:
        import decord  # only now: importing it before CUDA starts can crash the process

        try:
            for time_s, until_s in spans_s:
                number = int(np.searchsorted(self.times_s, time_s))
                if self._reader is None or number < self._position:
                    self._reader, self._position = self._open(decord, threads), 0
                # Only next() is used. After get_batch, an idle reader decodes ahead until memory runs out.
                for _ in range(self._position, number + 1):
                    picture = self._reader.next()
                self._position = number + 1
                yield Frame(time_s, until_s, np.pad(picture.asnumpy(), ((0, 0), (0, 0), (0, 1))))
        except (decord.DECORDError, RuntimeError, StopIteration) as error:
            raise _refusal(self.info, "this video, which it fails to read") from error

    def _open(self, decord: Any, threads: int) -> Any:
        width, height = self.sampling.size
        reader = decord.VideoReader(str(self.info.path), width=width, height=height, num_threads=threads)
        own_s = reader.get_frame_timestamp(range(len(reader)))[:, 0]
        if len(own_s) != len(self.times_s) or not math.isclose(np.ptp(own_s - self.times_s), 0, abs_tol=AGREE_S):
            raise _refusal(self.info, "this video, whose frames it counts or times wrongly")
        return reader

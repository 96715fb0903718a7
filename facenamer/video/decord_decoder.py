"""Decoding with decord, for the files whose times and pictures it gets right."""

import importlib.util
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.video.decoders import Frame, Part, Sampling, first_of_each_slot
from facenamer.video.packets import Demuxer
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

    def __init__(self, info: VideoInfo, sampling: Sampling) -> None:
        self.info, self.sampling = info, sampling
        with open_container(info.path) as container:
            demuxer = Demuxer(container, info)
            rows = sorted(
                (coded.time_s, coded.length_s, coded.after_hole, coded.packet.is_discard) for coded in demuxer
            )
        self.times_s, lengths_s, holes, hidden = np.array(rows).T
        self.end_s = self.times_s[-1] + lengths_s[-1]
        self.missing_s = max(0.0, info.duration_s - max(self.end_s, demuxer.reached_s))
        if holes.any() or hidden.any():
            raise _refusal(info, "a damaged or trimmed video")

    def parts(self) -> Iterator[Part]:
        """A single part: decord's seeking is not exact, and it decodes on threads of its own."""
        start_s = max(0.0, self.times_s[0])
        yield Part(start_s, self.end_s, partial(self._frames, start_s))

    def _frames(self, start_s: float, threads: int) -> Iterator[Frame]:
        import decord  # only now: importing it before CUDA starts can crash the process

        wanted_s = sorted(first_of_each_slot(self.times_s[self.times_s >= start_s].tolist(), self.sampling.per_second))
        until_s = dict(zip(wanted_s, [*wanted_s[1:], self.end_s], strict=True))
        try:
            reader = self._open(decord, threads)
            # Only next() is used. After get_batch, an idle reader decodes ahead until memory runs out.
            for time_s in self.times_s.tolist():
                picture = reader.next()
                if time_s in until_s:
                    yield Frame(time_s, until_s[time_s], np.pad(picture.asnumpy(), ((0, 0), (0, 0), (0, 1))))
        except (decord.DECORDError, RuntimeError, StopIteration) as error:
            raise _refusal(self.info, "this video, which it fails to read") from error

    def _open(self, decord: Any, threads: int) -> Any:
        width, height = self.sampling.size
        reader = decord.VideoReader(str(self.info.path), width=width, height=height, num_threads=threads)
        own_s = reader.get_frame_timestamp(range(len(reader)))[:, 0]
        if len(own_s) != len(self.times_s) or not math.isclose(np.ptp(own_s - self.times_s), 0, abs_tol=AGREE_S):
            raise _refusal(self.info, "this video, whose frames it counts or times wrongly")
        return reader

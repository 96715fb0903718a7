"""Leaving frames as they were decoded until a face is looked for in them. In many, none ever is."""

from functools import cache, partial
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from facenamer.footage import Ints
from facenamer.video.decoding import DeferredPicture
from facenamer.video.picture import Converter, Pixels
from facenamer.video.shots import tap_places

PLAIN_FORMATS = ("yuv420p", "yuvj420p")
IN_PLACE_WIDTH = 16  # FFmpeg writes so many pixels at once, and would run past the end of any other row


class Deferrer:
    """For one thread at a time. Frames that need more than a change of colours are converted at once."""

    def __init__(self, convert: Converter) -> None:
        self.convert = convert
        self._of_taps = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Pixels | DeferredPicture:
        convert = self.convert
        is_plain = frame.format.name in PLAIN_FORMATS and not (frame.interlaced_frame or frame.height % 2)
        is_as_stored = (frame.width, frame.height) == convert.stored_size and not convert.info.quarter_turns
        if not (is_plain and is_as_stored) or convert.info.is_hdr:
            return convert(frame)
        return DeferredPicture(partial(self._write, frame), self._taps(frame))

    def _write(self, frame: av.VideoFrame, pixels: Pixels) -> None:
        reformatter = self.convert.reformatter
        if frame.width % IN_PLACE_WIDTH or not hasattr(reformatter, "reformat_to"):  # which PyAV 18 lacks
            pixels[:] = self.convert(frame)
        else:
            reformatter.reformat_to(frame, av.VideoFrame.from_numpy_buffer(pixels, "rgba"), threads=1)

    def _taps(self, frame: av.VideoFrame) -> Pixels:
        """Through a small frame with 2 x 2 pixels for each tap, so that their colours are the picture's own."""
        rows, columns = tap_places(frame.height, frame.width)
        small = av.VideoFrame(2 * len(columns), 2 * len(rows), frame.format.name)
        small.colorspace = frame.colorspace
        small.color_range = frame.color_range
        for plane, small_plane in zip(frame.planes, small.planes, strict=True):
            is_luma = plane.width == frame.width
            step = 2 if is_luma else 1
            read = _bytes(plane).take(_offsets(frame.height, frame.width, plane.line_size, is_luma))
            _bytes(small_plane)[::step, : small_plane.width : step] = read
        coloured = self._of_taps.reformat(small, format="rgba", threads=1).to_ndarray()
        return coloured.view(np.uint32)[::2, ::2].copy().view(np.uint8)


def _bytes(plane: Any) -> Pixels:
    """[row, byte]"""
    return np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)


@cache
def _offsets(height: int, width: int, line_size: int, is_luma: bool) -> Ints:
    """[row, column]: where each tap lies in a plane."""
    rows, columns = (places if is_luma else places // 2 for places in tap_places(height, width))
    return rows[:, None] * line_size + columns

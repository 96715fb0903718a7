"""From a decoded frame to the picture that a viewer sees."""

from functools import cache

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from facenamer.video.probe import PQ, VideoInfo

Pixels = NDArray[np.uint8]


class Converter:
    """Makes upright pictures of one size, [height, width, channel]. For one thread at a time."""

    def __init__(self, info: VideoInfo, size: tuple[int, int], layout: str) -> None:
        self.info = info
        self.layout = layout
        self.stored_size = size[::-1] if info.quarter_turns % 2 else size
        self.reformatter = VideoReformatter()
        self.repacker = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Pixels:
        if frame.sw_format is not None:  # it lies on a GPU, and this only downloads it
            frame = self.repacker.reformat(frame, format=frame.sw_format.name, threads=1)
        if frame.format.name == "nv12":  # from a GPU; repacked, it gives the very pixels of a software decoder
            frame = self.repacker.reformat(frame, format="yuv420p", threads=1)
        scaled = self.reformatter.reformat(frame, *self.stored_size, self.layout, threads=1)
        pixels = np.asarray(scaled.to_ndarray(), np.uint8)
        if frame.interlaced_frame and scaled.height == frame.height:  # scaling blends the fields by itself
            pixels = pixels.copy()
            pixels[1:-1:2] = (pixels[:-2:2] >> 1) + (pixels[2::2] >> 1)
        if self.info.is_hdr:
            pixels = _standard_range(self.info.transfer).take(pixels)
        return np.rot90(pixels, self.info.quarter_turns).copy() if self.info.quarter_turns else pixels


@cache
def _standard_range(transfer: int) -> Pixels:
    """A tone curve from high dynamic range (ITU-R BT.2100) to the contrast that the networks learnt from."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return np.round(255 * np.tanh(nits / 203) ** (1 / 2.4)).astype(np.uint8)  # 203 nits is diffuse white

"""Frames that a GPU has decoded, turned into pictures without leaving it."""

import itertools
import threading
from collections.abc import Iterator

import av
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facenamer.video.decoding import DevicePicture
from facenamer.video.packets import DecodedFrame
from facenamer.video.picture import Converter, Pixels
from facenamer.video.shots import tap_places

BATCH_PIXELS = 16_000_000  # converted at once, with one wait for their taps
FULL_RANGE = 2
# The shares of red and blue in luma, by the matrix's number in ITU-T H.273. FFmpeg takes any other for BT.601.
LUMA_SHARES = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
FIXED_POINT = 1 << 13
BT_601 = (0.299, 0.114)
_one_at_a_time = threading.Lock()  # so that the threads share the memory of the floats


def planes_of(picture: av.VideoFrame) -> list[Tensor]:
    """As they lie in the decoder's memory. FFmpeg and torch both use CUDA's default stream, which orders their work."""
    return [torch.from_dlpack(plane.__dlpack__()) for plane in picture.planes]


def pictures_of(frames: Iterator[DecodedFrame], convert: Converter) -> Iterator[tuple[float, Pixels | DevicePicture]]:
    """Plain 8-bit frames stay on the GPU. The others, and those that it did not decode, are converted on the host."""
    is_plain = not (convert.info.interlaced or convert.info.is_hdr)
    for kind, run in itertools.groupby(frames, lambda frame: is_plain and _kind_on_gpu(frame.picture)):
        if not kind:
            yield from ((time_s, convert(picture)) for time_s, picture in run)
            continue
        width, height = convert.info.stored_size
        while batch := list(itertools.islice(run, max(BATCH_PIXELS // (width * height), 1))):
            times_s = [frame.time_s for frame in batch]
            pictures = _converted([frame.picture for frame in batch], convert)
            batch.clear()  # gives the decoder its memory back
            yield from zip(times_s, pictures, strict=True)


def is_nv12_on_gpu(picture: av.VideoFrame) -> bool:
    return picture.format.name == "cuda" and picture.sw_format is not None and picture.sw_format.name == "nv12"


def _kind_on_gpu(picture: av.VideoFrame) -> tuple[int, ...] | None:
    """What the frames of a batch must share."""
    if not is_nv12_on_gpu(picture) or picture.interlaced_frame or picture.width % 2 or picture.height % 2:
        return None
    return picture.width, picture.height, picture.colorspace, picture.color_range


def _converted(frames: list[av.VideoFrame], convert: Converter) -> list[DevicePicture]:
    with _one_at_a_time:
        luma, chroma = map(torch.stack, zip(*map(planes_of, frames), strict=True))
        pixels = _to_rgba(luma, chroma, frames[0].colorspace, frames[0].color_range)
        if luma.shape[1:] != convert.stored_size[::-1]:
            planar = pixels.permute(0, 3, 1, 2)
            scaled = functional.interpolate(planar, convert.stored_size[::-1], mode="bilinear", antialias=True)
            pixels = scaled.permute(0, 2, 3, 1)
        pixels = pixels.round_().byte().rot90(convert.info.quarter_turns, (1, 2))
    rows, columns = (_upload(places, pixels) for places in tap_places(*pixels.shape[1:3]))
    taps = pixels.index_select(1, rows).index_select(2, columns).contiguous().cpu().numpy()
    return list(map(DevicePicture, pixels.unbind(), taps))


def _to_rgba(luma: Tensor, chroma: Tensor, colour_space: int, colour_range: int) -> Tensor:
    """Luma [frame, h, w] and chroma [frame, h / 2, w / 2, (u, v)] to floats [frame, h, w, 4] in 0..255.

    Each product is rounded down, as FFmpeg does on x86. One level of difference would tip faces that are barely found.
    """
    count, height, width = luma.shape
    black, luma_gain, chroma_gain = (0, 1, 1) if colour_range == FULL_RANGE else (16, 255 / 219, 255 / 224)
    gains = _upload(_in_fixed_point(chroma_gain * _tints(colour_space)), luma)
    tint = (chroma.view(count, height // 2, 1, width // 2, 1, 1, 2).float().sub_(128) * gains).floor_().sum(-1)
    grey = luma.view(count, height // 2, 2, width // 2, 2, 1).float().sub_(black)
    grey.mul_(float(_in_fixed_point(luma_gain))).floor_()
    return (grey + tint).reshape(count, height, width, 4).clamp_(0, 255)


def _tints(colour_space: int) -> np.ndarray:
    """[(r, g, b, unused), (u, v)]"""
    red, blue = LUMA_SHARES.get(colour_space, BT_601)
    to_red = np.array([0, 2 * (1 - red)])
    to_blue = np.array([2 * (1 - blue), 0])
    to_green = -(red * to_red + blue * to_blue) / (1 - red - blue)
    return np.array([to_red, to_green, to_blue, (0, 0)])


def _in_fixed_point(gain: float | np.ndarray) -> np.ndarray:
    return np.asarray(np.round(gain * FIXED_POINT) / FIXED_POINT, np.float32)


def _upload(values: np.ndarray, beside: Tensor) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values)).to(beside.device, non_blocking=True)

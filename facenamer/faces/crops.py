"""Cutting many regions out of many pictures at once.

Only the pixels that are needed are read, as one 32-bit word each, so the cost does not grow with the picture, and no
picture is ever turned into floats. Beyond a picture's edge its last pixel repeats.
"""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

OFF_THE_LINE = 0.002  # keeps a tap on the border of two pixels from falling differently on two devices


def crop(pictures: Tensor, frame: Tensor, box: Tensor, size: int | tuple[int, int], taps: int = 2) -> Tensor:
    """Boxes [face, 4] as floats [face, rgb, *size] in 0..255, each pixel the mean of `taps` x `taps` read ones."""
    _, height, width, _ = pictures.shape
    high, wide = (size, size) if isinstance(size, int) else size

    def places(axis: int, count: int, limit: int) -> Tensor:
        """[tap, face, count]"""
        along = _tap_shares(count, taps, box.device)
        return (torch.lerp(box[:, axis, None], box[:, axis + 2, None], along) + OFF_THE_LINE).int().clamp_(0, limit - 1)

    rows = (places(1, high, height) + frame.int()[:, None] * height) * width
    index = rows[:, None, :, :, None] + places(0, wide, width)[None, :, :, None, :]  # [tap, tap, face, high, wide]
    read = pictures.view(torch.int32).flatten().index_select(0, index.flatten())
    total, *others = read.view(torch.uint8).view(taps * taps, len(box), high, wide, 4).short()
    for other in others:  # several times quicker than sum()
        total += other
    return total.float().mul_(1 / taps**2)[..., :3].permute(0, 3, 1, 2)


@lru_cache(maxsize=64)
def _tap_shares(count: int, taps: int, device: torch.device) -> Tensor:
    """[tap, 1, count], how far along a box each tap lies."""
    return ((torch.arange(count * taps) + 0.5) / (count * taps)).view(count, taps).T[:, None].contiguous().to(device)


def warp(pictures: Tensor, frame: Tensor, to_picture: Tensor, size: int) -> Tensor:
    """Turned squares as floats [face, rgb, size, size], placed to a fraction of a pixel.

    `to_picture` [face, 2, 3] takes (x, y, 1), with x and y from -1 to 1 across the square, to the picture.
    """
    window = round(size * 1.2)
    centre = to_picture[:, :, 2]
    # A small face is copied pixel for pixel, so that the only interpolation is the smooth one below.
    side = (2 * to_picture[:, :, :2].abs().sum(2).amax(1, keepdim=True) + 2).clamp(min=window)
    corner = (centre - side / 2).round()
    cut = crop(pictures, frame, torch.cat([corner, corner + side], 1), window)
    to_window = torch.cat([to_picture[:, :, :2], (centre - corner - side / 2)[..., None]], 2) * (2 / side[..., None])
    return resample(cut, to_window, size)


def resample(images: Tensor, to_image: Tensor, size: int) -> Tensor:
    """Square images [n, channel, side, side] under affine maps [n, 2, 3] between squares that run from -1 to 1."""
    along = (2 * torch.arange(size, device=images.device) + 1) / size - 1
    x, y, shift = to_image[:, :, None, None].unbind(-1)
    grid = (x * along + shift) + y * along[:, None]  # [n, (x, y), row, column], in which whole rows are vectors
    edge = 1 - 1 / images.shape[3]  # MPS has no padding_mode="border"
    return functional.grid_sample(images, grid.clamp_(-edge, edge).permute(0, 2, 3, 1), align_corners=False)


def shrink(pictures: Tensor, frames: Tensor, height: int, width: int) -> Tensor:
    """Whole pictures as floats [frame, rgb, height, width] in 0..255."""
    whole = _whole(*pictures.shape[1:3], pictures.device).expand(len(frames), 4)
    return crop(pictures, frames, whole, (height, width), taps=2 if pictures.shape[1] < 4 * height else 3)


@lru_cache(maxsize=8)
def _whole(height: int, width: int, device: torch.device) -> Tensor:
    return torch.tensor([0.0, 0, width, height], device=device)

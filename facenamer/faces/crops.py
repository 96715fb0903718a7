"""Cutting many regions out of many pictures at once.

Only the pixels that are needed are read, as one 32-bit word each, so the cost does not grow with the picture, and no
picture is ever turned into floats. Beyond a picture's edge its last pixel repeats.
"""

import torch
from torch import Tensor
from torch.nn import functional


def crop(pictures: Tensor, frame: Tensor, box: Tensor, size: int, taps: int = 2) -> Tensor:
    """Boxes [face, 4] as floats [face, rgb, size, size] in 0..255, each pixel the mean of `taps` x `taps` read ones."""
    _, height, width, _ = pictures.shape
    along = ((torch.arange(size * taps, device=box.device) + 0.5) / (size * taps)).view(size, taps).T
    places = torch.lerp(box[:, :2, None, None], box[:, 2:, None, None], along).long()  # [face, (x, y), tap, size]
    columns = places[:, 0].clamp(0, width - 1).transpose(0, 1)
    rows = ((places[:, 1].clamp(0, height - 1) + frame[:, None, None] * height) * width).transpose(0, 1)
    index = rows[:, None, :, :, None] + columns[None, :, :, None, :]  # [tap, tap, face, size, size]
    read = pictures.view(torch.int32).flatten().index_select(0, index.flatten())
    total = read.view(torch.uint8).view(taps * taps, len(box), size, size, 4).short().sum(0, dtype=torch.int16)
    return total.float().mul_(1 / taps**2)[..., :3].permute(0, 3, 1, 2)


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
    """Images [n, channel, h, w] under affine maps [n, 2, 3] between squares that run from -1 to 1."""
    along = (2 * torch.arange(size, device=images.device) + 1) / size - 1
    x, y, shift = to_image[:, None, None].unbind(-1)
    grid = (x * along[:, None] + shift) + y * along[:, None, None]
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def shrink(pictures: Tensor, height: int, width: int) -> Tensor:
    """Whole pictures as floats [frame, rgb, height, width] in 0..255."""
    planes = pictures.permute(0, 3, 1, 2)
    if planes.device.type != "cpu":  # only the CPU scales bytes, and there it is several times quicker
        planes = planes.float()
    return functional.interpolate(planes, (height, width), mode="bilinear", antialias=True)[:, :3].float()

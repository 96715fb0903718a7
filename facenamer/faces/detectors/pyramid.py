"""A picture at every scale, packed into one image, so that the proposal network runs once a frame."""

import math
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.crops import shrink

WINDOW = 12  # of the proposal network
STRIDE = 2  # between its windows
SHRINK = 0.709
OVERHANG = 2  # windows may reach this far past a level's edge, for faces that the frame cuts
GREY = 127.5


class Pyramid:
    """Attributes `box` [row, column, 4] and `inside` [row, column] say where in the picture each window looks."""

    def __init__(self, height: int, width: int, min_face: float, device: torch.device) -> None:
        sizes = []
        scale = WINDOW / min(min_face, height, width)
        while min(height, width) * scale >= WINDOW - OVERHANG:
            sizes.append((round(height * scale), round(width * scale)))
            scale *= SHRINK
        self.levels, self.size = _pack(sizes)
        rows, columns = (STRIDE * torch.arange((side - WINDOW) // STRIDE + 1) for side in self.size)
        corner = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)
        box = torch.zeros(*corner.shape[:2], 4)
        inside = torch.zeros(corner.shape[:2], dtype=torch.bool)
        for top, left, high, wide in self.levels:
            at = corner - torch.tensor([left, top])
            extent = torch.tensor([wide, high])
            here = ((at >= -OVERHANG) & (at + WINDOW <= extent + OVERHANG)).all(-1)
            box[here] = torch.cat([at[here], at[here] + WINDOW], 1) * (torch.tensor([width, height]) / extent).repeat(2)
            inside |= here
        self.box = box.to(device)
        self.inside = inside.to(device)

    def __call__(self, pictures: Tensor, frames: Tensor) -> Tensor:
        """Floats [frame, rgb, height, width] in 0..255."""
        mosaic = torch.full((len(frames), *self.size, 3), GREY, device=pictures.device).permute(0, 3, 1, 2)
        level = shrink(pictures, frames, *self.levels[0][2:])
        for top, left, high, wide in self.levels:
            if level.shape[2:] != (high, wide):
                level = functional.interpolate(level, (high, wide), mode="bilinear")
            mosaic[:, :, top : top + high, left : left + wide] = level
        return mosaic


pyramid_for = lru_cache(maxsize=8)(Pyramid)


def _pack(sizes: list[tuple[int, int]]) -> tuple[list[tuple[int, int, int, int]], tuple[int, int]]:
    """The top, left, height and width of each level, and the size of the mosaic. Each goes as high as it fits."""
    cells = [tuple(STRIDE * math.ceil((side + OVERHANG) / STRIDE) for side in size) for size in sizes]
    packings = []
    for width in {cells[0][1], sum(wide for _, wide in cells[:2]), sum(wide for _, wide in cells[1:3])}:
        if width < cells[0][1]:
            continue
        skyline = [0] * width
        levels = []
        for (high, wide), size in zip(cells, sizes, strict=True):
            top, left = min((max(skyline[x : x + wide]), x) for x in range(0, width - wide + 1, STRIDE))
            skyline[left : left + wide] = [top + high] * wide
            levels.append((top + OVERHANG, left + OVERHANG, *size))
        packings.append((max(skyline) * width, levels, (max(skyline) + OVERHANG, width + OVERHANG)))
    return min(packings)[1:]

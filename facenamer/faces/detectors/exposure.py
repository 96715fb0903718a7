"""Brightening what is dim, for a detector that learnt from well-lit photos.

Its scores fall with contrast, and in any light dark skin has less of that than pale skin. A gain gives the contrast
back. It is set by each face's own neighbourhood, so that a lamp or a window elsewhere in the picture does not hold it
down. Pixels are floats [n, rgb, height, width] in 0..255, and are changed in place.
"""

from torch import Tensor
from torch.nn import functional

MOST_GAIN = 12  # more shows only noise
CELL = 6  # pixels of a pyramid, and half of a face there
CELL_LEVEL = 80  # to which the brightest of a cell and its neighbours is brought
FACE_LEVEL = 70  # and the middle of a crop
MID_GREY_LOG = -0.85  # to which a gamma then brings the crop's mean


def brighten_pyramid(pixels: Tensor) -> Tensor:
    """The brightest cell sets the gain, so that a lit face keeps the dark around it."""
    cells = functional.avg_pool2d(pixels[:, :, ::2, ::2].mean(1, keepdim=True), CELL // 2, ceil_mode=True)
    gain = _gain(functional.max_pool2d(cells, 3, 1, 1), CELL_LEVEL)
    return pixels.mul_(functional.interpolate(gain, pixels.shape[2:], mode="bilinear")).clamp_(max=255)


def brighten_faces(pixels: Tensor) -> Tensor:
    margin = pixels.shape[2] // 4
    level = pixels[:, :, margin:-margin, margin:-margin].mean((1, 2, 3), keepdim=True)
    return pixels.mul_(_gain(level, FACE_LEVEL)).clamp_(0.5, 255)


def lift_shadows(pixels: Tensor) -> Tensor:
    """Of brightened faces."""
    light = pixels.mul_(1 / 256)
    gamma = (MID_GREY_LOG / light.mean((1, 2, 3), keepdim=True).log_()).clamp_(0.5, 1)
    return light.log_().mul_(gamma).exp_().mul_(256)


def _gain(level: Tensor, wanted: float) -> Tensor:
    return wanted / level.clamp(wanted / MOST_GAIN, wanted)

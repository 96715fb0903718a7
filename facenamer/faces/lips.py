"""Lip motion: how much more the mouth changed between two frames than the rest of the face.

Landmarks jitter by as much as lips move, so the second frame is first laid over the first by an affine fit of the
eyes and nose (Lucas-Kanade, inverse compositional). What change is left in a region, over the region's gradient, is
about the distance that it moved, whatever the light and the beard. The measure is the logarithm of the mouth's
distance over that of the upper face, and 0 for a mouth that moved no more than it.
"""

from functools import cache

import torch
from torch import Tensor

from facenamer.faces.alignment import template
from facenamer.faces.crops import resample

SIZE = 48
TEMPLATE = template([(14.5, 11.0), (32.5, 11.0), (23.5, 21.5), (16.0, 31.0), (31.0, 31.0)], SIZE)
# The row of its centre, and its half width and half height, in pixels of the patch.
REGIONS = {"face": (20, 15, 18), "rigid": (17, 14, 11), "upper": (17, 13, 8), "mouth": (32.5, 8, 6)}
FIT_STEPS = 3
NOISE_PX = 0.3  # a shorter distance is noise
FLAT = 0.02  # and so is a smaller gradient


def lip_motion(before: Tensor, after: Tensor) -> Tensor:
    """[face], for grey patches [face, SIZE, SIZE] in 0..255 whose landmarks lie at TEMPLATE."""
    weights, places = _regions(before.device)
    face = weights[0]
    rigid = weights[1]
    compared = weights[2:].T
    before, after = (patch / (patch.flatten(1) @ face + 5)[:, None, None] for patch in (before, after))
    down, across = torch.gradient(before, dim=(1, 2))
    gradient = torch.stack([across, down], 1).flatten(2)  # [face, (x, y), pixel]
    jacobian = (gradient[:, :, None] * places).flatten(1, 2) * (SIZE / 2)  # [face, affine parameter, pixel]
    weighted = jacobian * rigid
    hessian = weighted @ jacobian.mT
    hessian.diagonal(dim1=1, dim2=2).add_(1e-3 * hessian.diagonal(dim1=1, dim2=2).mean(1, keepdim=True) + 1e-6)
    inverse = torch.linalg.inv_ex(hessian).inverse

    fit = torch.eye(2, 3, device=before.device)
    change = (after - before).flatten(1)
    for _ in range(FIT_STEPS):
        fit = fit - (inverse @ (weighted * change[:, None]).sum(2, keepdim=True)).view(-1, 2, 3)
        change = (resample(after[:, None], fit, SIZE)[:, 0] - before).flatten(1)

    left = (change - (change @ face)[:, None]).abs() @ compared
    upper_px, mouth_px = (left / (torch.hypot(across, down).flatten(1) @ compared + FLAT)).unbind(1)
    return ((mouth_px + NOISE_PX) / (0.8 * upper_px + NOISE_PX)).log().relu()


@cache
def _regions(device: torch.device) -> tuple[Tensor, Tensor]:
    """Soft masks [region, pixel] that sum to 1, and the pixels' places [(x, y, 1), pixel] from -1 to 1."""
    y, x = torch.cartesian_prod(*[torch.arange(float(SIZE))] * 2).T
    row, wide, high = torch.tensor(list(REGIONS.values())).T[:, :, None]
    masks = torch.exp(-((((x - (SIZE - 1) / 2) / wide) ** 2 + ((y - row) / high) ** 2) ** 2))
    masks = masks * (masks > 1e-4)  # numbers near float32's least are slow to multiply
    places = torch.stack([(2 * x + 1) / SIZE - 1, (2 * y + 1) / SIZE - 1, torch.ones_like(x)])
    return (masks / masks.sum(1, keepdim=True)).to(device), places.to(device)

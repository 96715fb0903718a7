"""Lip motion."""

import torch
from torch import Tensor

from facenamer.faces.alignment import template

SIZE = 48
TEMPLATE = template([(14.5, 11.0), (32.5, 11.0), (23.5, 21.5), (16.0, 31.0), (31.0, 31.0)], SIZE)


def lip_motion(before: Tensor, after: Tensor) -> Tensor:
    change = (after - before).abs()
    return change[:, 26:40, 14:34].mean((1, 2)) - change[:, 6:22, 10:38].mean((1, 2))

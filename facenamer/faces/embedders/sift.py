"""SIFT around the facial points, side by side, as in Everingham, Sivic and Zisserman 2006 and the EM paper."""

from types import ModuleType

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.errors import InputError
from facenamer.faces.protocols import EmbeddingNetwork

SIZE = 96
LANDMARKS = [(30.1, 38.2), (65.5, 38.2), (47.8, 55.6), (33.4, 73.0), (62.2, 73.0)]
POINTS = [*LANDMARKS, (47.8, 38.2), (47.8, 73.0)]  # also between the eyes, and the middle of the mouth
PATCH = 41  # pixels along the square around a point


def kornia_features() -> ModuleType:
    try:
        from kornia import feature
    except ImportError as error:
        raise InputError(
            "embedder=sift and embedder=fisher need facenamer's `sift` extra; install it with pip"
        ) from error
    return feature


def load_sift(device: torch.device) -> EmbeddingNetwork:
    describe = kornia_features().SIFTDescriptor(PATCH).requires_grad_(False).to(device)
    corners = [(round(x) - PATCH // 2, round(y) - PATCH // 2) for x, y in POINTS]

    def embed(chips: Tensor) -> Tensor:
        grey = chips.mean(1, keepdim=True)
        patches = torch.stack([grey[..., y : y + PATCH, x : x + PATCH] for x, y in corners], 1)
        return functional.normalize(describe(patches.flatten(0, 1)).view(len(chips), -1))

    return EmbeddingNetwork(SIZE, LANDMARKS, embed)

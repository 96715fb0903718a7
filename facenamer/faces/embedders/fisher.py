"""Video Fisher vector faces, VF² (Parkhi, Simonyan, Vedaldi and Zisserman 2014), as in the MIL paper.

RootSIFT on a dense grid is reduced by PCA and given its place in the face. A track's descriptor is the Fisher vector of
all such points in its faces and their mirror images, with signed square roots and unit length. The PCA and the mixture
are the codebook, which is fitted on a show's own faces.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from facenamer.faces.embedders.mixture import Mixture, fit_mixture
from facenamer.faces.embedders.sift import LANDMARKS, SIZE, kornia_features
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.footage import Floats
from facenamer.support.archive import read_arrays, write_arrays

CODEBOOK_VERSION = 1
CELLS_PX = (4, 6, 8)  # the side of a SIFT cell, at each scale
STEP_PX = 4
PCA_DIM = 30
FITTED_FACES = 300
FITTED_POINTS = 50_000


class DenseSift:
    """Grey chips [face, size, size] to descriptors [face, point, 128], and the points' places [point, (x, y)]."""

    def __init__(self, device: torch.device) -> None:
        dense = kornia_features().DenseSIFTDescriptor
        self.scales = [
            dense(spatial_bin_size=cell, stride=STEP_PX, padding=0).requires_grad_(False).to(device)
            for cell in CELLS_PX
        ]

    def __call__(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        maps = [scale(grey[:, None]) for scale in self.scales]
        axes = (torch.arange(each.shape[2], device=grey.device) - (each.shape[2] - 1) / 2 for each in maps)
        places = torch.cat([torch.cartesian_prod(axis, axis).flip(1) for axis in axes]) * (STEP_PX / SIZE)
        return torch.cat([each.flatten(2).mT for each in maps], 1), places


@dataclass(frozen=True, eq=False)
class Codebook:
    centre: Tensor  # [128]
    axes: Tensor  # [128, dim]
    mixture: Mixture

    def save(self, path: Path) -> None:
        arrays = {"centre": self.centre, "axes": self.axes, **self.mixture._asdict()}
        write_arrays(path, CODEBOOK_VERSION, {}, {name: tensor.numpy() for name, tensor in arrays.items()})

    @staticmethod
    def load(path: Path, device: torch.device) -> "Codebook":
        _, arrays = read_arrays(path, CODEBOOK_VERSION)
        tensors = {name: torch.from_numpy(array).to(device, torch.float32) for name, array in arrays.items()}
        return Codebook(tensors.pop("centre"), tensors.pop("axes"), Mixture(**tensors))


def grey_chips() -> EmbeddingNetwork:
    """Its embeddings are what `fit_codebook` takes."""
    return EmbeddingNetwork(SIZE, LANDMARKS, lambda chips: chips.mean(1).flatten(1))


@torch.inference_mode()
def fit_codebook(faces: Floats, gaussians: int) -> Codebook:
    """To grey chips [face, size * size]. It is done on the CPU, so that every device gets the same codebook."""
    generator = torch.Generator().manual_seed(0)
    chosen = torch.randperm(len(faces), generator=generator)[:FITTED_FACES]
    grey = torch.from_numpy(faces)[chosen].view(-1, SIZE, SIZE)
    sift = DenseSift(torch.device("cpu"))
    described = [sift(batch) for batch in grey.split(16)]
    descriptors = torch.cat([each for each, _ in described])
    places = described[0][1]
    centre = descriptors.mean((0, 1))
    axes = torch.linalg.eigh(descriptors.flatten(0, 1).T.cov()).eigenvectors[:, -PCA_DIM:].contiguous()
    points = _points((descriptors - centre) @ axes, places).flatten(0, 1)
    points = points[torch.randperm(len(points), generator=generator)[:FITTED_POINTS]]
    return Codebook(centre, axes, fit_mixture(points, gaussians, generator))


def load_fisher(path: Path, device: torch.device) -> EmbeddingNetwork:
    codebook = Codebook.load(path, device)
    sift = DenseSift(device)

    def embed(chips: Tensor) -> Tensor:
        grey = chips.mean(1)
        descriptors, places = sift(torch.cat([grey, grey.flip(2)]))
        vectors = codebook.mixture.fisher_vectors(_points((descriptors - codebook.centre) @ codebook.axes, places))
        return vectors.view(2, len(chips), -1).mean(0)

    embed(torch.zeros(1, 3, SIZE, SIZE, device=device))  # a file whose arrays do not fit fails now, and not in a worker
    return EmbeddingNetwork(SIZE, LANDMARKS, embed, normalise=_signed_roots)


def _points(reduced: Tensor, places: Tensor) -> Tensor:
    """[face, point, dim + 2]"""
    return torch.cat([reduced, places.expand(len(reduced), -1, -1)], 2)


def _signed_roots(vectors: Floats) -> Floats:
    roots = np.sign(vectors) * np.sqrt(np.abs(vectors))
    return roots / np.maximum(np.linalg.norm(roots, axis=-1, keepdims=True), 1e-12)

"""What is tuned: a linear head, alone or on top of the embedder's whole network."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from facenamer.errors import InputError
from facenamer.settings.parts import Part


class Head(nn.Module):
    """z + zW for the centred and scaled embedding z. W starts at 0, where likeness is the embedder's own.

    Being linear, it gives the same for a track's mean face as for the mean over its faces.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.change = nn.Parameter(torch.zeros(dim, dim))
        self.register_buffer("centre", torch.zeros(dim))
        self.register_buffer("scale", torch.ones(()))

    def standardise_by(self, descriptors: Tensor) -> None:
        """Give descriptors [track, dim] a mean of 0 and a mean square length of 1."""
        self.centre.copy_(descriptors.mean(dim=0))
        self.scale.copy_(descriptors.var(dim=0, correction=0).sum().sqrt().clamp(min=1e-6))

    def standardised(self, embeddings: Tensor) -> Tensor:
        return (embeddings.float() - self.centre) / self.scale

    def forward(self, embeddings: Tensor) -> Tensor:
        """[..., dim] from [..., dim]"""
        with torch.autocast(embeddings.device.type, enabled=False):
            standard = self.standardised(embeddings)
            return standard + standard @ self.change


@dataclass(frozen=True)
class Backbone:
    size: int  # of a chip's side
    landmarks: Sequence[tuple[float, float]]
    network: nn.Module  # chips [face, rgb, size, size] in 0..255 to [face, dim]
    box_scale: float | None = None


class TunedNetwork(nn.Module):
    """From chips to descriptors or, without a backbone, from the embedder's stored embeddings."""

    def __init__(self, dim: int, backbone: Backbone | None) -> None:
        super().__init__()
        self.backbone = backbone
        self.body = backbone.network if backbone else nn.Identity()
        self.head = Head(dim)
        self.eval()

    def train(self, mode: bool = True) -> "TunedNetwork":
        """A batch holds few people, so batch normalisation keeps its statistics; dropout stays off with it."""
        return super().train(False)

    def damped(self, share: float) -> "TunedNetwork":
        """With the same body, and a head that makes only this share of its change."""
        network = TunedNetwork(len(self.head.centre), self.backbone)
        network.head = copy.deepcopy(self.head)
        network.head.change.data.mul_(share)
        return network

    def forward(self, faces: Tensor) -> Tensor:
        return self.head(self.body(faces.float()))


def load_backbone(part: Part) -> Backbone:
    """The embedder as a plain torch module. Extraction's own is folded and rounded for speed, and cannot learn."""
    embedder = part.build()
    if part.name in ("facenet", "facenet_aligned"):
        from facenamer.faces.embedders import facenet

        return Backbone(facenet.SIZE, facenet.LANDMARKS, _FaceNet(embedder.find_weights()), embedder.box_scale)
    if part.name == "dinov2":
        from facenamer.faces.embedders import dinov2

        return Backbone(dinov2.SIZE, dinov2.LANDMARKS, _Dinov2(embedder.find_weights()))
    if not part.is_built_in and isinstance((own := embedder.load(torch.device("cpu"))).embed, nn.Module):
        return Backbone(own.size, own.landmarks, own.embed, own.box_scale)
    raise InputError(f"adapt_layers=all: {part} is not a torch module; use embedder=facenet, or adapt_layers=head")


class _FaceNet(nn.Module):
    def __init__(self, weights: Path) -> None:
        from facenet_pytorch import InceptionResnetV1

        super().__init__()
        state = torch.load(weights, "cpu", weights_only=True)
        with torch.device("meta"):
            self.network = InceptionResnetV1()
        self.network.load_state_dict({key: state[key] for key in self.network.state_dict()}, assign=True)
        self.network.to(memory_format=torch.channels_last)

    def forward(self, chips: Tensor) -> Tensor:
        return self.network(((chips - 127.5) / 128).contiguous(memory_format=torch.channels_last))


class _Dinov2(nn.Module):
    def __init__(self, weights: Path) -> None:
        from transformers import Dinov2Model

        super().__init__()
        self.network = Dinov2Model.from_pretrained(weights, local_files_only=True, use_safetensors=True)
        self.network.embeddings.mask_token.requires_grad_(False)  # never used, and DDP waits for every gradient

    def forward(self, chips: Tensor) -> Tensor:
        from torchvision.transforms.functional import normalize
        from transformers.utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

        return self.network(
            pixel_values=normalize(chips / 255, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        ).pooler_output

"""Batches of a show's faces, drawn at random and augmented on the device."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, DistributedSampler
from torchvision.transforms import v2

from facenamer.footage import Ints
from facenamer.training.adaptation.faces import TrackFaces

BATCHES_AN_EPOCH = (8, 200)  # between these, an epoch shows about as many faces as the show has
AUGMENTED_TOGETHER = 8  # faces, since torchvision draws once for a whole batch


class Draws(Protocol):
    def draw(self, size: int, random: np.random.Generator) -> tuple[Ints, dict[str, Tensor]]:
        """Up to `size` rows of the show, and what the loss needs besides their features."""


@dataclass
class Batch:
    faces: Tensor  # [face, dim] embeddings, or [face, rgb, size, size] chips
    anchors: Tensor  # [face, dim], what the drift is measured from
    targets: dict[str, Tensor]
    seed: int  # of its augmentation


@dataclass(frozen=True, eq=False)
class Batches(Dataset[Batch]):
    """An item is a whole batch. It follows from the seed, the epoch and its number, so a resumed run sees the same."""

    faces: TrackFaces
    anchors: Tensor  # [face, dim]
    draws: Draws
    size: int
    seed: int
    epoch: int = 0

    def __len__(self) -> int:
        return int(np.clip(len(self.faces) // self.size, *BATCHES_AN_EPOCH))

    def __getitem__(self, number: int) -> Batch:
        random = np.random.default_rng([self.seed, self.epoch, number])
        tracks, targets = self.draws.draw(self.size, random)
        drawn = self.faces.draw(tracks, random)
        return Batch(self.faces[drawn], self.anchors[torch.from_numpy(drawn)], targets, int(random.integers(2**31)))


class ShowData(pl.LightningDataModule):
    """Under DDP, an epoch's batches are dealt out to the processes. A batch is one copy, and needs no workers."""

    def __init__(self, batches: Batches) -> None:
        super().__init__()
        self.batches = batches

    def train_dataloader(self) -> DataLoader[Batch]:
        assert self.trainer is not None
        batches = replace(self.batches, epoch=self.trainer.current_epoch)
        share = DistributedSampler[int](batches, self.trainer.world_size, self.trainer.global_rank, shuffle=False)
        return DataLoader(batches, batch_size=None, sampler=share)

    def on_after_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        return replace(batch, faces=augmented(batch.faces, batch.seed)) if batch.faces.ndim == 4 else batch


def augmented(chips: Tensor, seed: int) -> Tensor:
    """Chips [face, rgb, size, size] in uint8, under the framing, light and blur of other shots."""
    size = chips.shape[-1]
    transform = v2.Compose(
        [
            v2.RandomHorizontalFlip(),
            v2.RandomResizedCrop(size, scale=(0.8, 1.0), ratio=(0.9, 1.1)),
            v2.ColorJitter(brightness=0.5, contrast=0.4, saturation=0.5, hue=0.05),
            v2.RandomGrayscale(0.1),
            v2.RandomApply([v2.RandomResize(size // 6, size // 2), v2.Resize((size, size))], p=0.4),
        ]
    )
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        order = torch.randperm(len(chips)).to(chips.device)  # so that the faces of a pair change differently
        parts = [transform(part) for part in chips[order].split(AUGMENTED_TOGETHER)]
    return torch.cat(parts)[order.argsort()]

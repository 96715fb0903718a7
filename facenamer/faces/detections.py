"""Detected faces as tensors, and the suppression of doubles."""

from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from facenamer.footage import Bools, Floats, Ints

Boxes = TypeVar("Boxes", Tensor, np.ndarray)


class Detections(NamedTuple):
    frame: Tensor  # [face], a row of the pictures
    box: Tensor  # [face, 4]
    score: Tensor  # [face]
    landmarks: Tensor  # [face, (eyes, nose, mouth corners; left in the picture first), (x, y)]

    def take(self, rows: Tensor | slice) -> "Detections":
        return Detections(*(column[rows] for column in self))

    @staticmethod
    def none(device: torch.device) -> "Detections":
        empty = torch.zeros(0, device=device)
        return Detections(empty.long(), empty.view(0, 4), empty, empty.view(0, 5, 2))

    def to_host(self) -> "HostDetections":
        """With one wait for the device. A float holds any row's number exactly."""
        table = torch.column_stack([self.frame, self.box, self.score, self.landmarks.flatten(1)]).cpu().numpy()
        return HostDetections(table[:, 0].astype(np.int64), table[:, 1:5], table[:, 5], table[:, 6:].reshape(-1, 5, 2))


class HostDetections(NamedTuple):
    """The same, as NumPy arrays."""

    frame: Ints
    box: Floats
    score: Floats
    landmarks: Floats

    def take(self, rows: Ints | Bools) -> "HostDetections":
        return HostDetections(self.frame[rows], self.box[rows], self.score[rows], self.landmarks[rows])

    @staticmethod
    def none() -> "HostDetections":
        empty = np.zeros(0, np.float32)
        return HostDetections(empty.astype(np.int64), empty.reshape(0, 4), empty, empty.reshape(0, 5, 2))


def join(parts: list[Detections], device: torch.device) -> Detections:
    if len(parts) < 2:
        return parts[0] if parts else Detections.none(device)
    return Detections(*map(torch.cat, zip(*parts, strict=True)))


def join_on_host(parts: list[HostDetections]) -> HostDetections:
    return HostDetections(*map(np.concatenate, zip(*parts, strict=True)))


def overlap(first: Boxes, second: Boxes, of_smaller: bool = False) -> Boxes:
    """For boxes [..., 4], the shared area over that of the union, or over that of the smaller box."""
    shared = first[..., 2:].clip(max=second[..., 2:]) - first[..., :2].clip(min=second[..., :2])
    both = shared.clip(min=0).prod(-1)
    one, other = ((box[..., 2:] - box[..., :2]).prod(-1) for box in (first, second))
    return both / (one.clip(max=other) if of_smaller else one + other - both).clip(min=1e-6)


def squared(box: Tensor, times: float = 1.0) -> Tensor:
    """The square around each box [face, 4], enlarged `times` times, in whole pixels."""
    near, far = box.split(2, 1)
    centre = torch.lerp(near, far, 0.5)
    half = (far - near).amax(1, keepdim=True) * (times / 2)
    return torch.cat([centre - half, centre + half], 1).round_()


def suppress(frame: Tensor, box: Tensor, score: Tensor, limit: float, of_smaller: bool = False) -> Tensor:
    """Greedy non-maximum suppression within each frame: the rows that stay, by frame and then by falling score.

    It is torchvision's batched_nms, which lacks `of_smaller` and takes as long to import as torch itself. A box stays
    if no better box that stays overlaps it, and that rule is applied to all boxes at once until nothing changes.
    """
    order = score.argsort(descending=True, stable=True)
    order = order[frame[order].argsort(stable=True)]
    frame = frame[order]
    box = box[order]
    # Each box is paired with the better boxes of its frame only, which are the rows from that frame's first up to it.
    rows = torch.arange(len(frame), device=frame.device)
    worse, better = _pairs(torch.searchsorted(frame, frame), rows)
    clash = (overlap(box[better], box[worse], of_smaller) > limit).nonzero()[:, 0]
    better = better[clash]
    worse = worse[clash]
    stays = torch.ones_like(rows, dtype=torch.bool)
    while True:
        before = stays
        stays = torch.zeros_like(score).index_add_(0, worse, stays[better].float()) == 0
        if torch.equal(before, stays):
            return order[stays]


def _pairs(start: Tensor, stop: Tensor) -> tuple[Tensor, Tensor]:
    """Every (i, j) with start[i] <= j < stop[i]."""
    first = torch.repeat_interleave(stop - start)
    return first, torch.arange(len(first), device=start.device) - ((stop - start).cumsum(0) - stop)[first]

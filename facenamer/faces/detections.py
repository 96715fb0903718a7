"""Detected faces as tensors, and the suppression of doubles."""

from typing import NamedTuple

import torch
from torch import Tensor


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


def join(parts: list[Detections]) -> Detections:
    return Detections(*map(torch.cat, zip(*parts, strict=True)))


def overlap(first: Tensor, second: Tensor, of_smaller: bool = False) -> Tensor:
    """For boxes [..., 4], the shared area over that of the union, or over that of the smaller box."""
    shared = torch.minimum(first[..., 2:], second[..., 2:]) - torch.maximum(first[..., :2], second[..., :2])
    both = shared.clamp_(min=0).prod(-1)
    one, other = ((box[..., 2:] - box[..., :2]).prod(-1) for box in (first, second))
    return both / (torch.minimum(one, other) if of_smaller else one + other - both)


def squared(box: Tensor, times: float = 1.0) -> Tensor:
    """The square around each box [face, 4], enlarged `times` times, in whole pixels."""
    centre = (box[:, :2] + box[:, 2:]) / 2
    half = (box[:, 2:] - box[:, :2]).amax(1, keepdim=True) * (times / 2)
    return torch.cat([centre - half, centre + half], 1).round_()


def suppress(frame: Tensor, box: Tensor, score: Tensor, limit: float, of_smaller: bool = False) -> Tensor:
    """Greedy non-maximum suppression within each frame: the rows that stay, by frame and then by falling score.

    It is torchvision's batched_nms, which lacks `of_smaller` and takes as long to import as torch itself. A box stays
    if no better box that stays overlaps it, and that rule is applied to all boxes at once until nothing changes.
    """
    order = score.argsort(descending=True, stable=True)
    order = order[frame[order].argsort(stable=True)]
    frame, box = frame[order], box[order]
    # Each box is paired with the better boxes of its frame only, which are the rows from that frame's first up to it.
    rows = torch.arange(len(frame), device=frame.device)
    worse, better = _pairs(torch.searchsorted(frame, frame), rows)
    clash = overlap(box[better], box[worse], of_smaller) > limit
    better, worse = better[clash], worse[clash]
    stays = torch.ones_like(rows, dtype=torch.bool)
    while True:
        before = stays
        stays = torch.ones_like(stays).index_fill_(0, worse[stays[better]], False)
        if torch.equal(before, stays):
            return order[stays]


def is_known(frame: Tensor, box: Tensor, known: Detections, limit: float) -> Tensor:
    """For each box, whether a known face of its frame shares more than `limit` of the smaller one's area."""
    frames, order = known.frame.sort()
    row, other = _pairs(torch.searchsorted(frames, frame), torch.searchsorted(frames, frame, right=True))
    clash = overlap(box[row], known.box[order[other]], of_smaller=True) > limit
    return torch.zeros_like(frame, dtype=torch.bool).index_fill_(0, row[clash], True)


def _pairs(start: Tensor, stop: Tensor) -> tuple[Tensor, Tensor]:
    """Every (i, j) with start[i] <= j < stop[i]."""
    first = torch.repeat_interleave(stop - start)
    return first, torch.arange(len(first), device=start.device) - ((stop - start).cumsum(0) - stop)[first]

"""Frames of equal size, stacked on the device, and the E-step over them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from facenamer.footage import Floats, Ints
from facenamer.naming.em.schemes import link_marginals
from facenamer.support.spans import ranges


class Block(NamedTuple):
    """The shape of the links of all frames of one size."""

    frames: int
    faces: int
    names: int


@dataclass(frozen=True, eq=False)
class Links:
    """Every link that some frame allows, block after block."""

    face: Tensor  # [link]
    name: Tensor  # [link]
    bias: Tensor  # [link], the part of its log odds that EM does not change
    blocks: tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class Members:
    """The faces that frames show, or the names that they offer, in order of frame."""

    frame: Ints  # [member]
    index: Ints  # [member], of the face or the name
    bias: Floats  # [member], added to the log odds of each of its links


def stack_links(shown: Members, offered: Members, device: torch.device) -> Links:
    frame_count = max(shown.frame.max(initial=-1), offered.frame.max(initial=-1)) + 1
    face_count = np.bincount(shown.frame, minlength=frame_count)
    name_count = np.bincount(offered.frame, minlength=frame_count)
    link_count = face_count * name_count
    by_size = np.lexsort((name_count, face_count))
    by_size = by_size[link_count[by_size] > 0]
    sizes, frames = np.unique(np.column_stack([face_count, name_count])[by_size], axis=0, return_counts=True)

    # A frame's links are its table [face, name], row after row.
    which, place = ranges(np.zeros_like(by_size), link_count[by_size])
    frame = by_size[which]
    face = (np.cumsum(face_count) - face_count)[frame] + place // name_count[frame]
    name = (np.cumsum(name_count) - name_count)[frame] + place % name_count[frame]
    return Links(
        face=torch.as_tensor(shown.index[face], dtype=torch.long, device=device),
        name=torch.as_tensor(offered.index[name], dtype=torch.long, device=device),
        bias=torch.as_tensor(shown.bias[face] + offered.bias[name], dtype=torch.float32, device=device),
        blocks=tuple(Block(count, *size) for count, size in zip(frames.tolist(), sizes.tolist(), strict=True)),
    )


def expect(links: Links, log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """From log odds [face, name]: how often each face is expected to be linked to each name, and Σ log Z."""
    cell = links.face * log_odds.shape[1] + links.name
    weight = log_odds.flatten().index_select(0, cell) + links.bias
    counts = log_odds.new_zeros(log_odds.numel())
    if not links.blocks:
        return counts.view_as(log_odds), log_odds.new_zeros(())
    parts = weight.split([math.prod(block) for block in links.blocks])
    results = [link_marginals(part.view(block)) for part, block in zip(parts, links.blocks, strict=True)]
    counts.index_add_(0, cell, torch.cat([marginal.flatten() for marginal, _ in results]))
    return counts.view_as(log_odds), torch.cat([log_sum for _, log_sum in results]).sum()

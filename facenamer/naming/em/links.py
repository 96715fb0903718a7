"""Frames of equal size, stacked on the device, and the E-step over them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.footage import Floats, Ints
from facenamer.naming.em.schemes import link_marginals
from facenamer.support.spans import ranges


@dataclass(frozen=True, eq=False)
class Links:
    """Every link that some frame allows. A block of them is the [frame, face, name] of all frames of one size."""

    face: Tensor  # [link]
    name: Tensor  # [link]
    bias: Tensor  # [link], the part of its log odds that EM does not change
    blocks: tuple[tuple[int, int, int], ...]  # (frames, faces, names), in order


def stack_links(
    shown_frame: Ints,
    shown_face: Ints,
    shown_bias: Floats,
    offered_frame: Ints,
    offered_name: Ints,
    offered_bias: Floats,
    device: torch.device,
) -> Links:
    """From the faces that frames show and the names that they offer, both in order of frame."""
    frame_count = max(shown_frame.max(initial=-1), offered_frame.max(initial=-1)) + 1
    faces, names = (np.bincount(frame, minlength=frame_count) for frame in (shown_frame, offered_frame))
    frame = np.lexsort((names, faces))
    frame = frame[faces[frame] * names[frame] > 0]
    sizes, frames = np.unique(np.column_stack([faces[frame], names[frame]]), axis=0, return_counts=True)
    which, place = ranges(np.zeros_like(frame), faces[frame] * names[frame])
    frame = frame[which]
    shown = (np.cumsum(faces) - faces)[frame] + place // names[frame]
    offered = (np.cumsum(names) - names)[frame] + place % names[frame]
    return Links(
        torch.as_tensor(shown_face[shown], dtype=torch.long, device=device),
        torch.as_tensor(offered_name[offered], dtype=torch.long, device=device),
        torch.as_tensor(shown_bias[shown] + offered_bias[offered], dtype=torch.float32, device=device),
        tuple((count, *size) for count, size in zip(frames.tolist(), sizes.tolist(), strict=True)),
    )


def expect(links: Links, log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """From log odds [face, name]: how often each face is expected to be linked to each name, and Σ log Z."""
    cell = links.face * log_odds.shape[1] + links.name
    weight = log_odds.flatten().index_select(0, cell) + links.bias
    counts = log_odds.new_zeros(log_odds.numel())
    if not links.blocks:
        return counts.view_as(log_odds), log_odds.new_zeros(())
    parts = weight.split([frames * faces * names for frames, faces, names in links.blocks])
    results = [link_marginals(part.view(block)) for part, block in zip(parts, links.blocks, strict=True)]
    counts.index_add_(0, cell, torch.cat([marginal.flatten() for marginal, _ in results]))
    return counts.view_as(log_odds), torch.cat([log_sum for _, log_sum in results]).sum()

"""What extraction asks of a detector and of an embedder. `facenamer.contracts` checks that a part keeps to it.

A part only holds its arguments, since it is made for every look into the cache. `load` does the slow work, once, and
leaves the part unchanged. Several threads call what it returns, under `torch.inference_mode`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from facenamer.faces.detections import Detections
    from facenamer.footage import Floats


class Detector(Protocol):
    @property
    def kept_score(self) -> float:
        """A known face is followed while it scores more than this. Scores run from 0 to 1."""

    @property
    def sure_score(self) -> float:
        """A track is kept if it scores this much for more than a moment."""

    def load(self, device: torch.device) -> DetectionNetwork: ...


class DetectionNetwork(Protocol):
    def search(self, pictures: Tensor, frames: Tensor, min_face: float) -> Detections:
        """Every face of about `min_face` pixels or more in the rows `frames` of the pictures."""

    def refine(self, pictures: Tensor, frame: Tensor, box: Tensor) -> Detections:
        """The best face near each box [face, 4] in its frame [face], row for row, however low its score."""


class Embedder(Protocol):
    def load(self, device: torch.device) -> EmbeddingNetwork: ...


@dataclass(frozen=True)
class EmbeddingNetwork:
    size: int  # of a chip's side
    landmarks: Sequence[tuple[float, float]]  # the pixels (x, y) of a chip for the eyes, nose and mouth corners
    embed: Callable[[Tensor], Tensor]  # chips [face, rgb, size, size] in 0..255 to [face, dim], both float32
    normalise: Callable[[Floats], Floats] | None = None  # of embeddings [..., dim], once a track's are averaged
    box_scale: float | None = None  # with one, a chip is the detector's box this many times as large, made square

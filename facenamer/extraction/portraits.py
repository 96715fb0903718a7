"""The few faces of each track that stand for it: their descriptors, its clothing and its thumbnail."""

import io
from functools import partial
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from facenamer.extraction.models import Models
from facenamer.faces.alignment import placement, yaw_deg
from facenamer.faces.boxes import Found, squared
from facenamer.faces.clothing import BINS, clothing_counts
from facenamer.faces.crops import crop, warp
from facenamer.faces.runtime import in_few_shapes
from facenamer.footage import Bools, Floats, Ints

FEWEST_SAMPLES = 3
THUMBNAIL_PX, THUMBNAIL_CONTEXT = 96, 1.4
SHARP_PX = 90  # a larger face shows an embedder no more


def quality(box: Floats, score: Floats, landmarks: Floats, width: int, height: int) -> Floats:
    """From 0 to 1, how well each face would show who it is: sure, frontal, large, and inside the picture."""
    size = np.maximum(box[:, 2:] - box[:, :2], 1e-3)
    seen = (np.minimum(box[:, 2:], (width, height)) - np.maximum(box[:, :2], 0)).clip(0).prod(1) / size.prod(1)
    sure = np.clip(-np.log10(1.0001 - score) / 3, 0.05, 1)
    frontal = 0.15 + 0.85 * np.cos(np.radians(yaw_deg(landmarks))) ** 2
    return np.maximum(sure * frontal * np.minimum(size.mean(1) / SHARP_PX, 1) * seen**2, 1e-4).astype(np.float32)


class Portraits:
    """Collects them block by block, since the frames do not stay."""

    def __init__(self, models: Models, density: float) -> None:
        self.models, self.density = models, density
        self.seen = np.zeros(0, np.intp)  # [track], faces so far
        self.clothing = np.zeros((0, BINS), np.float32)
        self.best: dict[int, tuple[float, Any]] = {}  # by track: quality, and the thumbnail's pixels
        self.tracks: list[Ints] = [self.seen]
        self.qualities: list[Floats] = [np.zeros(0, np.float32)]
        self.chips: list[Tensor] = []

    def add(self, pictures: Tensor, faces: Found, track: Ints) -> None:
        """Take a block's faces, which are in order of time."""
        box, score, landmarks = (column.cpu().numpy() for column in faces[1:])
        merit = quality(box, score, landmarks, pictures.shape[2], pictures.shape[1])
        rows = self._choose(track, merit)
        if not len(rows):
            return
        track, merit, chosen = track[rows], merit[rows], faces.take(torch.from_numpy(rows).to(pictures.device))
        to_picture = torch.from_numpy(placement(landmarks[rows], self.models.embedder.template)).to(pictures.device)
        self.chips += self.models.chips(partial(self._chips, pictures), chosen.frame, to_picture)
        self.tracks.append(track)
        self.qualities.append(merit)
        np.add.at(self.clothing, track, clothing_counts(pictures, chosen.frame, chosen.box).cpu().numpy())

        best = {number: row for row in np.argsort(merit, kind="stable") for number in [int(track[row])]}
        better = [row for number, row in best.items() if merit[row] > self.best.get(number, (0.0,))[0]]
        heads = crop(pictures, chosen.frame[better], _head(chosen.box[better], pictures), THUMBNAIL_PX)
        for row, pixels in zip(better, heads.permute(0, 2, 3, 1).byte().cpu().numpy(), strict=True):
            self.best[int(track[row])] = (float(merit[row]), pixels)

    def finish(self, wanted: Bools) -> dict[str, Any]:
        """The columns of a Scan, with descriptors and thumbnails for the wanted tracks [track] only."""
        track, merit = np.concatenate(self.tracks), np.concatenate(self.qualities)
        rows = np.flatnonzero(wanted[track])
        descriptors = [torch.zeros(0, self.models.embedder.dim)]
        if len(rows):
            chips = torch.cat(self.chips)[torch.from_numpy(rows).to(self.models.device)]
            descriptors = self.models.chips(
                lambda batch: in_few_shapes(self.models.embedder.embed, batch.float()), chips
            )
        thumbnails = [_jpeg(self.best[number][1]) if keep else b"" for number, keep in enumerate(wanted)]
        return {
            "sample_track": track[rows],
            "sample_quality": merit[rows],
            "sample_descriptor": torch.cat(descriptors).cpu().numpy(),
            "clothing": self.clothing,
            "thumbnail_bytes": np.frombuffer(b"".join(thumbnails), np.uint8),
            "thumbnail_edges": np.cumsum([0, *map(len, thumbnails)]),
        }

    def _chips(self, pictures: Tensor, frame: Tensor, to_picture: Tensor) -> Tensor:
        return warp(pictures, frame, to_picture, self.models.embedder.size).round_().byte()

    def _choose(self, track: Ints, merit: Floats) -> Ints:
        """Cut each track's new faces into as many equal runs as it has earned samples, and take the best of each."""
        new = np.bincount(track, minlength=len(self.seen))
        before = np.pad(self.seen, (0, len(new) - len(self.seen)))
        self.clothing = np.pad(self.clothing, ((0, len(new) - len(self.seen)), (0, 0)))
        self.seen = before + new
        earned = (self._quota(self.seen) - self._quota(before))[track]
        order = np.argsort(track, kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(track)) - np.searchsorted(track[order], track[order])
        run = track * len(track) + rank * earned // new[track]
        by_merit = np.argsort(-merit, kind="stable")
        rows = by_merit[np.unique(run[by_merit], return_index=True)[1]]
        return rows[earned[rows] > 0]

    def _quota(self, faces: Ints) -> Ints:
        return np.minimum(faces, np.maximum(FEWEST_SAMPLES, np.round(self.density * np.sqrt(faces)))).astype(np.intp)


def _head(box: Tensor, pictures: Tensor) -> Tensor:
    """The square around each face, shrunk and moved to lie inside the picture."""
    square, limit = squared(box, THUMBNAIL_CONTEXT), box.new_tensor([pictures.shape[2], pictures.shape[1]])
    half = ((square[:, 2:] - square[:, :2]) / 2).clamp(max=min(pictures.shape[1:3]) / 2)
    centre = ((square[:, :2] + square[:, 2:]) / 2).clamp(half, limit - half)
    return torch.cat([centre - half, centre + half], 1)


def _jpeg(pixels: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=85)
    return file.getvalue()

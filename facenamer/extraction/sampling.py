"""The few faces of each track that stand for it: their embeddings, its clothing and its thumbnail."""

import io
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from facenamer.extraction.networks import Networks
from facenamer.extraction.scan import Portraits, Samples, concatenate
from facenamer.faces.alignment import yaw_deg
from facenamer.faces.clothing import BINS, clothing_counts
from facenamer.faces.crops import crop
from facenamer.faces.detections import HostDetections, squared
from facenamer.faces.runtime import upload
from facenamer.footage import Bools, Floats, Ints
from facenamer.video.picture import Pixels

FEWEST_SAMPLES = 3
THUMBNAIL_PX = 96
THUMBNAIL_CONTEXT = 1.4  # times the face's size
SHARP_PX = 90  # a larger face shows an embedder no more


def face_quality(box: Floats, score: Floats, landmarks: Floats, width: int, height: int) -> Floats:
    """From 0 to 1, how well each face would show who it is: sure, frontal, large, and inside the picture."""
    size = np.maximum(box[:, 2:] - box[:, :2], 1e-3)
    seen = (np.minimum(box[:, 2:], (width, height)) - np.maximum(box[:, :2], 0)).clip(0).prod(1) / size.prod(1)
    sure = np.clip(-np.log10(1.0001 - score) / 3, 0.05, 1)
    frontal = 0.15 + 0.85 * np.cos(np.radians(yaw_deg(landmarks))) ** 2
    return np.maximum(sure * frontal * np.minimum(size.mean(1) / SHARP_PX, 1) * seen**2, 1e-4).astype(np.float32)


class _Head(NamedTuple):
    quality: float
    pixels: Pixels


class Sampler:
    """Collects the faces stack by stack, since the frames do not stay."""

    def __init__(self, networks: Networks, density: float) -> None:
        self.networks = networks
        self.density = density
        self.seen = np.zeros(0, np.intp)  # [track], faces so far
        self.clothing = np.zeros((0, BINS), np.float32)
        self.heads: dict[int, _Head] = {}  # the best of each track
        self.chips = [networks.blank_chips(0)]
        nothing = np.zeros(0, np.float32)
        self.samples = [Samples(self.seen, self.seen, nothing, nothing.reshape(0, 5, 2), nothing)]

    def add(self, pictures: Tensor, faces: HostDetections, track: Ints, frame_numbers: Ints) -> None:
        """Take faces, each track's in order of time. `frame_numbers` [picture] count from a segment's start."""
        quality = face_quality(faces.box, faces.score, faces.landmarks, pictures.shape[2], pictures.shape[1])
        rows = self._choose(track, quality)
        if not len(rows):
            return
        faces = faces.take(rows)
        track = track[rows]
        quality = quality[rows]
        frame, box = (upload(column, pictures.device) for column in (faces.frame, faces.box))
        self.chips.append(self.networks.cut_chips(pictures, frame, faces.box, faces.landmarks))
        self.samples.append(Samples(frame_numbers[faces.frame], track, quality, faces.landmarks, quality[:0]))
        np.add.at(self.clothing, track, clothing_counts(pictures, frame, box).cpu().numpy())

        best = {int(track[row]): row for row in np.argsort(quality, kind="stable")}
        better = [row for t, row in best.items() if t not in self.heads or quality[row] > self.heads[t].quality]
        chosen = upload(np.array(better, np.int64), pictures.device)
        heads = crop(pictures, frame[chosen], _head_box(box[chosen], pictures), THUMBNAIL_PX)
        for row, pixels in zip(better, heads.permute(0, 2, 3, 1).byte().cpu().numpy(), strict=True):
            self.heads[int(track[row])] = _Head(float(quality[row]), pixels)

    def finish(self, wanted: Bools) -> tuple[Samples, Portraits]:
        """Only the wanted tracks [track] get embeddings and thumbnails."""
        every = concatenate(self.samples)
        rows = np.flatnonzero(wanted[every.track])
        embedding = self.networks.embed(torch.cat(self.chips)[upload(rows, self.networks.device)])
        samples = Samples(every.frame[rows], every.track[rows], every.quality[rows], every.landmarks[rows], embedding)
        thumbnails = tuple(_jpeg(self.heads[track].pixels) if keep else b"" for track, keep in enumerate(wanted))
        return samples, Portraits(self.clothing, thumbnails)

    def _choose(self, track: Ints, quality: Floats) -> Ints:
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
        by_quality = np.argsort(-quality, kind="stable")
        rows = by_quality[np.unique(run[by_quality], return_index=True)[1]]
        return rows[earned[rows] > 0]

    def _quota(self, faces: Ints) -> Ints:
        return np.minimum(faces, np.maximum(FEWEST_SAMPLES, np.round(self.density * np.sqrt(faces)))).astype(np.intp)


def _head_box(box: Tensor, pictures: Tensor) -> Tensor:
    """The square around each face, shrunk and moved to lie inside the picture."""
    square = squared(box, THUMBNAIL_CONTEXT)
    limit = box.new_tensor([pictures.shape[2], pictures.shape[1]])
    half = ((square[:, 2:] - square[:, :2]) / 2).clamp(max=min(pictures.shape[1:3]) / 2)
    centre = ((square[:, :2] + square[:, 2:]) / 2).clamp(half, limit - half)
    return torch.cat([centre - half, centre + half], 1)


def _jpeg(pixels: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=85)
    return file.getvalue()

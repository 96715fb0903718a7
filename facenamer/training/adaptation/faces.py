"""A few faces of every track, as the tuned network takes them: stored embeddings, or chips cut from the video again."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from facenamer.episode import Show
from facenamer.errors import InputError
from facenamer.extraction.assembly import KEPT_SAMPLES
from facenamer.extraction.sampling import FEWEST_SAMPLES, face_quality
from facenamer.faces.alignment import chip_placement
from facenamer.faces.crops import warp
from facenamer.footage import IMPORTED, Faces, Floats, Footage, Ints
from facenamer.progress import progress
from facenamer.support.spans import ranges
from facenamer.support.threads import one_thread
from facenamer.training.adaptation.networks import Backbone
from facenamer.video import frames_at
from facenamer.video.picture import Pixels


@dataclass(frozen=True, eq=False)
class TrackFaces:
    """By track, and the best of each track first. They lie in a file, as a season's chips would fill the memory."""

    file: Path  # [face, dim] embeddings, or [face, rgb, size, size] chips in uint8
    track: Ints  # [face], a row of the show; every track has a face
    quality: Floats  # [face]

    def __len__(self) -> int:
        return len(self.track)

    def __getitem__(self, faces: Any) -> torch.Tensor:
        return torch.from_numpy(np.array(np.load(self.file, mmap_mode="r")[faces]))

    @cached_property
    def count(self) -> Ints:
        """[track]"""
        return np.bincount(self.track)

    @cached_property
    def first(self) -> Ints:
        """[track], its first face."""
        return np.cumsum(self.count) - self.count

    def draw(self, tracks: Ints, random: np.random.Generator) -> Ints:
        """One face of each of these tracks."""
        return self.first[tracks] + random.integers(self.count[tracks])


def stored_faces(show: Show, file: Path) -> TrackFaces:
    """The embeddings that extraction kept. An imported track has only its descriptor."""
    tracks = [episode.footage.tracks for episode in show.episodes if len(episode.footage.tracks)]
    samples = [each.descriptor[:, None] if each.samples is None else each.samples for each in tracks]
    is_filled = [np.isfinite(each[..., 0]) for each in samples]
    np.save(file, np.concatenate([each[kept] for each, kept in zip(samples, is_filled, strict=True)], dtype=np.float32))
    track = np.repeat(np.arange(show.track_count), np.concatenate([kept.sum(axis=1) for kept in is_filled]))
    return TrackFaces(file, track, np.ones(len(track)))


@one_thread()
def cut_faces(show: Show, backbone: Backbone, file: Path) -> TrackFaces:
    """Chips of each track's best faces. Every video is decoded once."""
    episodes = {index: episode for index, episode in enumerate(show.episodes) if len(episode.footage.tracks)}
    videos = require_videos(show)
    chosen = {index: _best_faces(episode.footage) for index, episode in episodes.items()}
    total = sum(len(rows) for rows, _ in chosen.values())
    chips = np.lib.format.open_memmap(file, "w+", np.uint8, (total, 3, backbone.size, backbone.size))
    done = 0
    with progress("Cutting faces", total, "face") as advance:
        for index, (rows, _) in chosen.items():
            faces = episodes[index].footage.faces
            times_s, frame = np.unique(faces.time_s[rows], return_inverse=True)
            for number, pixels in enumerate(frames_at(videos[index], times_s)):
                (shown,) = np.nonzero(frame == number)
                chips[done + shown] = cut_chips(pixels, faces, rows[shown], backbone).numpy()
                advance(len(shown))
            done += len(rows)
    chips.flush()
    tracks = [show.first_row[index] + episodes[index].footage.faces.track[rows] for index, (rows, _) in chosen.items()]
    return TrackFaces(file, np.concatenate(tracks), np.concatenate([quality for _, quality in chosen.values()]))


def cut_chips(pixels: Pixels, faces: Faces, rows: Ints, backbone: Backbone) -> torch.Tensor:
    """[face, rgb, size, size] in uint8, from one picture [height, width, rgb] and the rows of its faces."""
    picture = torch.nn.functional.pad(torch.tensor(pixels), (0, 1))[None]
    to_picture = torch.from_numpy(
        chip_placement(backbone, _corners(faces.box[rows]), np.asarray(faces.landmarks)[rows])
    )
    return warp(picture, torch.zeros(len(rows), dtype=torch.long), to_picture, backbone.size).round().byte()


def require_videos(show: Show) -> dict[int, Path]:
    """By episode. Imported tracks and captioned photos have none."""
    for episode in show.episodes:
        if episode.video is None or episode.footage.source.detector == IMPORTED:
            raise InputError(f"{episode.id}: has no video to cut faces from, which adapt_layers=all needs")
    return {index: episode.video for index, episode in enumerate(show.episodes) if episode.video}


def _best_faces(footage: Footage) -> tuple[Ints, Floats]:
    """Rows of the footage's faces and their quality: the best of each of a few equal parts of every track."""
    faces = footage.faces
    source = footage.source
    corners = _corners(faces.box)
    quality = face_quality(corners, np.asarray(faces.score), np.asarray(faces.landmarks), source.width, source.height)
    length = np.diff(footage.first_face)
    parts = np.sqrt(length).round().clip(FEWEST_SAMPLES, KEPT_SAMPLES).astype(int)
    track, place = ranges(np.zeros_like(length), length)
    part = track * KEPT_SAMPLES + place * parts[track] // length[track]
    best_first = np.lexsort((-quality, track))
    rows = best_first[np.sort(np.unique(part[best_first], return_index=True)[1])]
    return rows, quality[rows]


def _corners(box: Floats) -> Floats:
    """[face, (x0, y0, x1, y1)], from [face, (x, y, width, height)]."""
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])

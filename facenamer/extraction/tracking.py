"""The faces of one part, block by block: found, followed, linked into tracks, and their lips watched."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facenamer.extraction.blocks import Block
from facenamer.extraction.models import Models
from facenamer.extraction.stages import Stages
from facenamer.faces import lips
from facenamer.faces.alignment import placement
from facenamer.faces.boxes import Found, join
from facenamer.faces.crops import warp
from facenamer.faces.following import follow
from facenamer.faces.linking import Ends, Linker
from facenamer.footage import Floats, Ints

LOOK_CELLS = 8  # along each side of the face, in what linking knows of its appearance
LOOK_DIM = 3 * LOOK_CELLS**2
GLANCE = 2  # times the smallest face, which leaves a quarter of the work


class Tracker:
    def __init__(self, models: Models, min_face_px: float, stages: Stages) -> None:
        self.models, self.min_face_px, self.stages = models, min_face_px, stages
        self.linker = Linker()
        self.frames_done, self.shot = 0, 0
        self.end_looks: dict[int, list[Floats]] = {}  # by track: the first and the latest
        self.rows: list[dict[str, Any]] = []
        # Of the previous block's last frame:
        self.last = Found.none(models.device)
        self.last_track: Ints = np.zeros(0, np.intp)
        self.last_patches = torch.zeros(0, lips.SIZE, lips.SIZE, device=models.device)
        self._record(self.last, self.last_track, np.zeros(0, np.float32), 0)

    def step(self, block: Block, pictures: Tensor) -> tuple[Found, Ints]:
        """The faces of the block's new frames in order of time, and their tracks."""
        detector, on_device = self.models.detector, partial(torch.tensor, dtype=torch.long, device=pictures.device)
        with self.stages("search"):
            searches = ((block.searched, self.min_face_px), (block.glanced, GLANCE * self.min_face_px))
            seeds = join([self.last, *(detector.search(pictures, on_device(rows), px) for rows, px in searches)])
        with self.stages("follow"):
            faces = follow(detector, pictures, on_device(block.shots), seeds, block.first_new)
            faces = Found(*(column[len(self.last.frame) :] for column in faces))
        first_frame = self.frames_done - block.first_new
        self.frames_done = first_frame + len(pictures)
        frame, track, patches = faces.frame.cpu().numpy(), self.last_track[:0], self.last_patches[:0]
        if len(frame):
            with self.stages("link"):
                patches, looks = self._patches(pictures, faces)
                track = self._link(block, frame, faces.box.cpu().numpy(), looks)
            with self.stages("lips"):
                self._record(faces, track, self._lip_motion(frame, track, patches), first_frame)
        tail = slice(np.searchsorted(frame, len(pictures) - 1), None)
        self.last = Found(torch.zeros_like(faces.frame[tail]), *(column[tail] for column in faces[1:]))
        self.last_track, self.last_patches = track[tail], patches[tail]
        return faces, track

    def finish(self) -> dict[str, Any]:
        """The columns of a Scan, in the pixels of the working picture."""
        columns = {name: np.concatenate([rows[name] for rows in self.rows]) for name in self.rows[0]}
        looks = [self.end_looks[track] for track in range(self.linker.count)]
        return {**columns, "end_looks": np.array(looks, np.float32).reshape(-1, 2, LOOK_DIM)}

    def _record(self, faces: Found, track: Ints, lip_motion: Floats, first_frame: int) -> None:
        columns = {name: column.cpu().numpy() for name, column in faces._asdict().items()}
        self.rows.append({**columns, "frame": columns["frame"] + first_frame, "track": track, "lip_motion": lip_motion})

    def _patches(self, pictures: Tensor, faces: Found) -> tuple[Tensor, Floats]:
        """Each face upright and grey [face, size, size], and its look [face, dim]."""

        def cut(frame: Tensor, to_picture: Tensor) -> tuple[Tensor, Tensor]:
            colour = warp(pictures, frame, to_picture, lips.SIZE)
            look = functional.avg_pool2d(colour, lips.SIZE // LOOK_CELLS).flatten(1)
            return colour.mean(1), functional.normalize(look - look.mean(1, keepdim=True))

        to_picture = torch.from_numpy(placement(faces.landmarks.cpu().numpy(), lips.TEMPLATE)).to(pictures.device)
        patches, looks = map(torch.cat, zip(*self.models.patches(cut, faces.frame, to_picture), strict=True))
        return patches, looks.cpu().numpy()

    def _link(self, block: Block, frame: Ints, box: Floats, looks: Floats) -> Ints:
        faces, tracks = Ends.at(np.array(block.times_s)[frame], box, looks), []
        for row, first, count in zip(*np.unique(frame, return_index=True, return_counts=True), strict=True):
            if block.shots[row] != self.shot:
                self.linker.close_all()
                self.shot = block.shots[row]
            tracks.append(self.linker.link(faces.take(slice(first, first + count)), block.times_s[max(row - 1, 0)]))
        track = np.concatenate(tracks)
        numbers, firsts = np.unique(track, return_index=True)
        lasts = len(track) - 1 - np.unique(track[::-1], return_index=True)[1]
        for number, first, last in zip(numbers.tolist(), firsts, lasts, strict=True):
            self.end_looks[number] = [self.end_looks.get(number, [looks[first].copy()])[0], looks[last].copy()]
        return track

    def _lip_motion(self, frame: Ints, track: Ints, patches: Tensor) -> Floats:
        """Since the previous frame; NaN for a face that was not seen in it."""
        carried = len(self.last_track)
        frame, track = np.pad(frame, (carried, 0)), np.concatenate([self.last_track, track])
        patches = torch.cat([self.last_patches, patches])
        order = np.argsort(track, kind="stable")
        follows = (np.diff(track[order]) == 0) & (np.diff(frame[order]) == 1)
        before, after = order[:-1][follows], order[1:][follows]
        motion = np.full(len(frame), np.nan, np.float32)
        if len(after):
            pairs = (patches[torch.from_numpy(rows).to(patches.device)] for rows in (before, after))
            motion[after] = torch.cat(self.models.patches(lips.lip_motion, *pairs)).cpu().numpy()
        return motion[carried:]

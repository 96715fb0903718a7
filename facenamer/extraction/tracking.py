"""The faces of one segment, block by block: detected, followed, linked into tracks, and their lips watched."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facenamer.extraction.blocks import Block
from facenamer.extraction.networks import Networks
from facenamer.extraction.scan import Appearances, Sightings, concatenate
from facenamer.extraction.timing import StageTimer
from facenamer.faces import lips
from facenamer.faces.alignment import placement
from facenamer.faces.crops import warp
from facenamer.faces.detections import Detections, join
from facenamer.faces.following import follow
from facenamer.faces.linking import Endpoints, Linker
from facenamer.footage import Floats, Ints

APPEARANCE_CELLS = 8  # along each side of the face, in what linking knows of it
APPEARANCE_DIM = 3 * APPEARANCE_CELLS**2
COARSE = 2  # times the smallest face, which leaves a coarse search a quarter of the work


class Tracker:
    def __init__(self, networks: Networks, kept_score: float, min_face_px: float, timer: StageTimer) -> None:
        self.networks = networks
        self.kept_score = kept_score
        self.min_face_px = min_face_px
        self.timer = timer
        self.linker = Linker()
        self.shot = 0
        self.first_appearance: dict[int, Floats] = {}  # by track
        self.last_appearance: dict[int, Floats] = {}
        self.sightings: list[Sightings] = []
        # Of the previous block's last frame:
        self.last = Detections.none(networks.device)
        self.last_track: Ints = np.zeros(0, np.intp)
        self.last_patches = torch.zeros(0, lips.SIZE, lips.SIZE, device=networks.device)
        self._record(self.last, self.last_track, np.zeros(0, np.float32), 0)

    def step(self, block: Block, pictures: Tensor) -> tuple[Detections, Ints]:
        """The faces of the block's new frames in order of time, and their tracks."""
        detector = self.networks.detector
        on_device = partial(torch.tensor, dtype=torch.long, device=pictures.device)
        with self.timer("search"):
            searches = ((block.full_searches, self.min_face_px), (block.coarse_searches, COARSE * self.min_face_px))
            seeds = join(
                [self.last, *(detector.search(pictures, on_device(rows), px) for rows, px in searches if rows)]
            )
        with self.timer("follow"):
            faces = follow(detector, self.kept_score, pictures, on_device(block.shots), seeds, block.first_new)
            faces = faces.take(slice(len(self.last.frame), None))
        frame = faces.frame.cpu().numpy()
        track, patches = self.last_track[:0], self.last_patches[:0]
        if len(frame):
            with self.timer("link"):
                patches, appearance = self._patches(pictures, faces)
                track = self._link(block, frame, faces.box.cpu().numpy(), appearance)
            with self.timer("lips"):
                self._record(faces, track, self._lip_motion(frame, track, patches), block.first_frame)
        tail = slice(np.searchsorted(frame, len(pictures) - 1), None)
        self.last = faces.take(tail)._replace(frame=torch.zeros_like(faces.frame[tail]))
        self.last_track, self.last_patches = track[tail], patches[tail]
        return faces, track

    def finish(self) -> tuple[Sightings, Appearances]:
        """The sightings are in the pixels of the working picture."""
        first, last = (
            np.array([by_track[track] for track in range(self.linker.count)], np.float32).reshape(-1, APPEARANCE_DIM)
            for by_track in (self.first_appearance, self.last_appearance)
        )
        return concatenate(self.sightings), Appearances(first, last)

    def _record(self, faces: Detections, track: Ints, lip_motion: Floats, first_frame: int) -> None:
        frame, box, score, landmarks = (column.cpu().numpy() for column in faces)
        self.sightings.append(Sightings(frame + first_frame, track, box, score, landmarks, lip_motion))

    def _patches(self, pictures: Tensor, faces: Detections) -> tuple[Tensor, Floats]:
        """Each face upright and grey [face, size, size], and its appearance [face, dim]."""

        def cut(frame: Tensor, to_picture: Tensor) -> tuple[Tensor, Tensor]:
            colour = warp(pictures, frame, to_picture, lips.SIZE)
            cells = functional.avg_pool2d(colour, lips.SIZE // APPEARANCE_CELLS).flatten(1)
            return colour.mean(1), functional.normalize(cells - cells.mean(1, keepdim=True))

        to_picture = torch.from_numpy(placement(faces.landmarks.cpu().numpy(), lips.TEMPLATE)).to(pictures.device)
        batches = self.networks.in_patch_batches(cut, faces.frame, to_picture)
        patches, appearance = map(torch.cat, zip(*batches, strict=True))
        return patches, appearance.cpu().numpy()

    def _link(self, block: Block, frame: Ints, box: Floats, appearance: Floats) -> Ints:
        faces = Endpoints.at(np.array(block.times_s)[frame], box, appearance)
        tracks = []
        for row, first, count in zip(*np.unique(frame, return_index=True, return_counts=True), strict=True):
            if block.shots[row] != self.shot:
                self.linker.close_all()
                self.shot = block.shots[row]
            tracks.append(self.linker.link(faces.take(slice(first, first + count)), block.times_s[max(row - 1, 0)]))
        track = np.concatenate(tracks)
        numbers, firsts = np.unique(track, return_index=True)
        lasts = len(track) - 1 - np.unique(track[::-1], return_index=True)[1]
        self.first_appearance = dict(zip(numbers.tolist(), appearance[firsts], strict=True)) | self.first_appearance
        self.last_appearance |= zip(numbers.tolist(), appearance[lasts], strict=True)
        return track

    def _lip_motion(self, frame: Ints, track: Ints, patches: Tensor) -> Floats:
        """Since the previous frame; NaN for a face that was not seen in it."""
        carried = len(self.last_track)
        frame = np.pad(frame, (carried, 0))
        track = np.concatenate([self.last_track, track])
        patches = torch.cat([self.last_patches, patches])
        order = np.argsort(track, kind="stable")
        follows = (np.diff(track[order]) == 0) & (np.diff(frame[order]) == 1)
        before, after = order[:-1][follows], order[1:][follows]
        motion = np.full(len(frame), np.nan, np.float32)
        if len(after):
            pairs = (patches[torch.from_numpy(rows).to(patches.device)] for rows in (before, after))
            motion[after] = torch.cat(self.networks.in_patch_batches(lips.lip_motion, *pairs)).cpu().numpy()
        return motion[carried:]

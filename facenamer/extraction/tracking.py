"""The faces of segments in step, stack by stack: detected, followed, linked into tracks, and their lips watched."""

import itertools
from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facenamer.extraction.blocks import Stack
from facenamer.extraction.networks import Networks
from facenamer.extraction.scan import Appearances, Sightings, concatenate
from facenamer.extraction.timing import StageTimer
from facenamer.faces import lips
from facenamer.faces.alignment import placement
from facenamer.faces.crops import warp
from facenamer.faces.detections import HostDetections, join_on_host
from facenamer.faces.following import follow
from facenamer.faces.linking import Endpoints, Linker
from facenamer.faces.runtime import upload
from facenamer.footage import Floats, Ints

APPEARANCE_CELLS = 8  # along each side of the face, in what linking knows of it
APPEARANCE_DIM = 3 * APPEARANCE_CELLS**2
COARSE = 2  # times the smallest face, which leaves a coarse search a quarter of the work


class Tracker:
    """It numbers the tracks of all the segments in one series, as they begin."""

    def __init__(self, networks: Networks, kept_score: float, min_face_px: float, timer: StageTimer) -> None:
        self.networks = networks
        self.kept_score = kept_score
        self.min_face_px = min_face_px
        self.timer = timer
        self.upload = partial(upload, device=networks.device)
        self.linkers: dict[int, Linker] = defaultdict(partial(Linker, itertools.count()))  # by shot
        self.segment: dict[int, int] = {}  # by track
        self.first_appearance: dict[int, Floats] = {}
        self.last_appearance: dict[int, Floats] = {}
        # Of the last frames of the previous stack's blocks:
        self.last = HostDetections.none()
        self.last_track: Ints = np.zeros(0, np.intp)
        self.last_patches = torch.zeros(0, lips.SIZE, lips.SIZE, device=networks.device)
        frame, box, score, landmarks = self.last
        self.sightings = [Sightings(frame, self.last_track, box, score, landmarks, lip_motion=score)]

    def step(self, stack: Stack) -> tuple[HostDetections, Ints]:
        """The faces of the stack's new frames in order of rows, and their tracks."""
        with self.timer("search"):
            seeds = self._search(stack)
        with self.timer("follow"):
            faces = follow(partial(self._refine, stack), self.kept_score, stack.shot, stack.is_new, seeds)
            faces = faces.take(stack.is_new[faces.frame])
        stack.deferred.clear()  # gives the decoder its memory back
        track = self.last_track[:0]
        patches = self.last_patches[:0]
        if len(faces.frame):
            with self.timer("link"):
                patches, appearance = self._patches(stack.pictures, faces)
                track = self._link(stack, faces, appearance)
            with self.timer("lips"):
                motion = self._lip_motion(faces.frame, track, patches)
            frame = stack.frame[faces.frame]
            self.sightings.append(Sightings(frame, track, faces.box, faces.score, faces.landmarks, motion))
        carried = np.flatnonzero(stack.next_row[faces.frame] >= 0)
        self.last = faces._replace(frame=stack.next_row[faces.frame]).take(carried)
        self.last_track = track[carried]
        self.last_patches = patches[self.upload(carried)]
        return faces, track

    def finish(self) -> tuple[Sightings, Appearances, Ints]:
        """The sightings in the pixels of the working picture, and each track's appearances and segment."""
        tracks = range(len(self.segment))
        first, last = (
            np.array([by_track[track] for track in tracks], np.float32).reshape(-1, APPEARANCE_DIM)
            for by_track in (self.first_appearance, self.last_appearance)
        )
        segment = np.array([self.segment[track] for track in tracks], np.intp)
        return concatenate(self.sightings), Appearances(first, last), segment

    def _search(self, stack: Stack) -> HostDetections:
        found = [self.last]
        for rows, times in ((stack.full_searches, 1), (stack.coarse_searches, COARSE)):
            if len(rows):
                pictures = stack.pictures_with(rows)
                on_device = self.networks.detector.search(pictures, self.upload(rows), times * self.min_face_px)
                found.append(on_device.to_host())
        return join_on_host(found)

    def _refine(self, stack: Stack, rows: Ints, box: Floats) -> HostDetections:
        return self.networks.detector.refine(stack.pictures_with(rows), self.upload(rows), self.upload(box)).to_host()

    def _patches(self, pictures: Tensor, faces: HostDetections) -> tuple[Tensor, Floats]:
        """Each face upright and grey [face, size, size], and its appearance [face, dim]."""

        def cut(frame: Tensor, to_picture: Tensor) -> tuple[Tensor, Tensor]:
            colour = warp(pictures, frame, to_picture, lips.SIZE)
            cells = functional.avg_pool2d(colour, lips.SIZE // APPEARANCE_CELLS).flatten(1)
            return colour.mean(1), functional.normalize(cells - cells.mean(1, keepdim=True))

        to_picture = placement(faces.landmarks, lips.TEMPLATE)
        batches = self.networks.in_patch_batches(cut, self.upload(faces.frame), self.upload(to_picture))
        patches, appearance = map(torch.cat, zip(*batches, strict=True))
        return patches, appearance.cpu().numpy()

    def _link(self, stack: Stack, faces: HostDetections, appearance: Floats) -> Ints:
        ends = Endpoints.at(stack.time_s[faces.frame], faces.box, appearance)
        tracks = []
        for row, first, count in zip(*np.unique(faces.frame, return_index=True, return_counts=True), strict=True):
            linker = self.linkers[stack.shot[row]]
            tracks.append(linker.link(ends.take(slice(first, first + count)), stack.time_s[row - 1]))
        track = np.concatenate(tracks)
        numbers, firsts = np.unique(track, return_index=True)
        lasts = len(track) - 1 - np.unique(track[::-1], return_index=True)[1]
        self.segment |= zip(numbers.tolist(), stack.segment[faces.frame[firsts]], strict=True)
        self.first_appearance = dict(zip(numbers.tolist(), appearance[firsts], strict=True)) | self.first_appearance
        self.last_appearance |= zip(numbers.tolist(), appearance[lasts], strict=True)
        return track

    def _lip_motion(self, frame: Ints, track: Ints, patches: Tensor) -> Floats:
        """Since the previous frame; NaN for a face that was not seen in it."""
        carried = len(self.last_track)
        frame = np.concatenate([self.last.frame, frame])
        track = np.concatenate([self.last_track, track])
        patches = torch.cat([self.last_patches, patches])
        order = np.argsort(track, kind="stable")
        follows = (np.diff(track[order]) == 0) & (np.diff(frame[order]) == 1)
        before, after = order[:-1][follows], order[1:][follows]
        motion = np.full(len(frame), np.nan, np.float32)
        if len(after):
            pairs = (patches[self.upload(rows)] for rows in (before, after))
            motion[after] = torch.cat(self.networks.in_patch_batches(lips.lip_motion, *pairs)).cpu().numpy()
        return motion[carried:]

"""Segments of a video from frames to Scans, in one pass. Several can advance in step, so that each batch serves all."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import torch

from facenamer.extraction.blocks import Stack, blocks
from facenamer.extraction.buffers import FrameBuffer, blank_pictures
from facenamer.extraction.lanes import Lanes
from facenamer.extraction.networks import Networks
from facenamer.extraction.recipe import Recipe
from facenamer.extraction.sampling import Sampler
from facenamer.extraction.scan import Scan, Sightings, Signatures, Timeline, are_faces, of_tracks
from facenamer.extraction.timing import StageTimer
from facenamer.extraction.tracking import Tracker
from facenamer.faces.linking import LONGEST_GAP_S
from facenamer.faces.runtime import is_out_of_memory, upload
from facenamer.footage import Bools
from facenamer.support.rows import take
from facenamer.video.decoding import (
    LONGEST_BURST,
    DeferredPicture,
    DevicePicture,
    Frame,
    Item,
    Segment,
    burst_length,
    in_bursts,
)
from facenamer.video.dissolves import with_dissolves
from facenamer.video.shots import COLOUR_BINS, CONTEXT, LAYOUT_DIM, ShotFrame, Signature, with_cuts

BLOCK_BYTES = 160 << 20  # the same on every device, since where a block ends has a slight effect on the tracks
MOST_PIXELS = (1 << 31) - 1  # of a stack, which crops index with 32 bits
LONGEST_BLOCK = 256  # frames
SHORTEST_BLOCK = 2


class Scanner:
    """Scans the segments of one video, on any number of threads."""

    def __init__(self, recipe: Recipe, networks: Networks, displayed_size: tuple[int, int]) -> None:
        self.recipe = recipe
        self.networks = networks
        self.size = recipe.preset.working_size(*displayed_size)
        self.to_displayed = np.divide(displayed_size, self.size, dtype=np.float32)
        self.block_frames = min(max(BLOCK_BYTES // (4 * self.size[0] * self.size[1]), 6), LONGEST_BLOCK)
        self.in_step = 1  # segments
        self.lanes = Lanes(networks.device)
        self.timer = StageTimer()
        self.stop = threading.Event()
        self._thread = threading.local()

    def advance_in_step(self, segments: int) -> None:
        self.in_step = min(segments, MOST_PIXELS // (self.block_frames * self.size[0] * self.size[1]))

    @torch.inference_mode()
    def scan(self, segments: Sequence[Segment], threads: int) -> list[Scan]:
        """When the device cannot hold their frames, they start again: fewer at a time, and then in shorter blocks."""
        scans: list[Scan] = []
        while group := segments[len(scans) : len(scans) + self.in_step]:
            length = self.block_frames
            try:
                with self.timer("decode"):
                    scans += self._scan(group, threads, self._buffer(len(group) * length))
            except Exception as error:
                if not is_out_of_memory(error) or (len(group) == 1 and length <= SHORTEST_BLOCK):
                    raise
                self._thread.buffer = None
                if len(group) > 1:
                    self.in_step = len(group) // 2
                else:
                    self.block_frames = min(self.block_frames, max(length // 2, SHORTEST_BLOCK))
        return scans

    @torch.inference_mode()
    def embed_again(self, scan: Scan, segment: Segment, threads: int) -> Scan | None:
        """Another embedder's scan with this one's embeddings. None if a sample's frame can no longer be decoded."""
        sample_s = scan.timeline.time_s[scan.samples.frame]
        box = scan.sample_boxes() / np.tile(self.to_displayed, 2)
        chips = self.networks.blank_chips(len(sample_s))
        missing_s = set(sample_s.tolist())
        frames = self._frames(segment, threads)
        with self.timer("decode"):
            while missing_s and (frame := next(frames, None)):
                if frame.time_s in missing_s:
                    missing_s.remove(frame.time_s)
                    rows = np.flatnonzero(sample_s == frame.time_s)
                    picture = self._on_device(frame)[None]
                    in_first = torch.zeros(len(rows), dtype=torch.long, device=chips.device)
                    cut = self.networks.cut_chips(picture, in_first, box[rows], scan.samples.landmarks[rows])
                    chips[upload(rows, chips.device)] = cut
        if missing_s:
            return None
        with self.timer("describe"):
            samples = replace(scan.samples, embedding=self.networks.embed(chips))
        return replace(scan, embedder_key=self.recipe.key(), samples=samples)

    def _frames(self, segment: Segment, threads: int) -> Iterator[Frame]:
        for frame in segment.frames(threads):
            if self.stop.is_set():
                raise CancelledError
            yield frame

    def _in_bursts(self, frames: Iterator[Item]) -> Iterator[Item]:
        return in_bursts(frames, self.size) if self.networks.device.type == "cpu" else frames

    def _on_device(self, frame: Frame) -> torch.Tensor:
        if isinstance(frame.pixels, DevicePicture):
            return frame.pixels.pixels.contiguous()
        if isinstance(frame.pixels, DeferredPicture):
            picture = torch.empty(*self.size[::-1], 4, dtype=torch.uint8)
            frame.pixels.write(picture.numpy())
            return picture
        return torch.from_numpy(frame.pixels.copy()).to(self.networks.device)

    def _buffer(self, rows: int) -> torch.Tensor:
        """A thread keeps its own, since fresh memory is slow to fill."""
        buffer = getattr(self._thread, "buffer", None)
        if buffer is None or len(buffer) < rows:
            buffer = blank_pictures(rows, self.size, self.networks.device)
            self._thread.buffer = buffer
        return buffer[:rows]

    def _scan(self, segments: Sequence[Segment], threads: int, pictures: torch.Tensor) -> list[Scan]:
        preset = self.recipe.preset
        detector = self.recipe.detector
        tracker = Tracker(self.networks, detector.kept_score, preset.min_face_px(*self.size), self.timer)
        sampler = Sampler(self.networks, preset.samples)
        recorders = [_Recorder() for _ in segments]
        burst = burst_length(self.size) if self.networks.device.type == "cpu" else LONGEST_BURST
        sources = []
        for segment, recorder, rows in zip(segments, recorders, pictures.chunk(len(segments)), strict=True):
            noted = map(recorder.note, with_dissolves(with_cuts(self._frames(segment, threads), burst)))
            sources.append(blocks(self._in_bursts(noted), preset, FrameBuffer(rows)))
        while any(latest := self.lanes.map(lambda source: next(source, None), sources)):
            stack = Stack.of(latest, pictures)
            faces, track = tracker.step(stack)
            with self.timer("describe"):
                sampler.add(pictures, faces, track, stack.frame)
        return self._scans(segments, recorders, tracker, sampler)

    def _scans(
        self, segments: Sequence[Segment], recorders: list["_Recorder"], tracker: Tracker, sampler: Sampler
    ) -> list[Scan]:
        sightings, appearances, segment_of = tracker.finish()
        scale = self.to_displayed
        sightings = replace(sightings, box=sightings.box * np.tile(scale, 2), landmarks=sightings.landmarks * scale)
        tracks_of = [np.flatnonzero(segment_of == number) for number in range(len(segments))]
        wanted = np.zeros(len(segment_of), bool)
        for segment, recorder, tracks in zip(segments, recorders, tracks_of, strict=True):
            wanted[tracks] = self._are_wanted(segment, recorder.timeline(), of_tracks(sightings, tracks), len(tracks))
        with self.timer("describe"):
            samples, portraits = sampler.finish(wanted)
        return [
            Scan(
                start_s=float(segment.start_s),
                end_s=float(segment.end_s),
                embedder_key=self.recipe.key(),
                timeline=recorder.timeline(),
                signatures=recorder.kept_signatures(),
                sightings=of_tracks(sightings, tracks),
                samples=of_tracks(samples, tracks),
                portraits=take(portraits, tracks),
                appearances=take(appearances, tracks),
            )
            for segment, recorder, tracks in zip(segments, recorders, tracks_of, strict=True)
        ]

    def _are_wanted(self, segment: Segment, timeline: Timeline, sightings: Sightings, tracks: int) -> Bools:
        """[track]: it is a face, or lies at the segment's edge and may be the weak end of a good track next door."""
        wanted = are_faces(timeline, sightings, self.recipe.detector.sure_score, tracks)
        at_edge = timeline.time_s < segment.start_s + LONGEST_GAP_S
        at_edge |= timeline.until_s > segment.end_s - LONGEST_GAP_S
        wanted[sightings.track[at_edge[sightings.frame]]] = True
        return wanted


class _Recorder:
    """Notes the times, cuts and signatures of the frames that pass."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, float, bool]] = []
        self.signatures: list[Signature] = []

    def note(self, passing: ShotFrame) -> ShotFrame:
        self.rows.append((passing.frame.time_s, passing.frame.until_s, passing.is_after_cut))
        self.signatures.append(passing.signature)
        return passing

    def timeline(self) -> Timeline:
        time_s, until_s, is_after_cut = np.array(self.rows).reshape(-1, 3).T
        return Timeline(time_s, until_s, is_after_cut.astype(bool))

    def kept_signatures(self) -> Signatures:
        frames = np.arange(len(self.rows))
        edges = np.array([0, *np.flatnonzero(self.timeline().is_after_cut), len(frames)])
        of_shots = [edges[:-1], (edges[:-1] + edges[1:]) // 2, edges[1:] - 1]
        kept = np.intersect1d(frames, np.concatenate([frames[: CONTEXT + 1], frames[-CONTEXT - 1 :], *of_shots]))
        layout = np.array([self.signatures[row].layout for row in kept], np.float32).reshape(-1, LAYOUT_DIM)
        colours = np.array([self.signatures[row].colours for row in kept], np.float32).reshape(-1, COLOUR_BINS)
        return Signatures(kept, layout, colours)

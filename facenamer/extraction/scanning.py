"""One segment of a video from frames to a Scan, in one pass."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import torch

from facenamer.extraction.blocks import blocks
from facenamer.extraction.networks import Networks
from facenamer.extraction.recipe import Recipe
from facenamer.extraction.sampling import Sampler
from facenamer.extraction.scan import Scan, Signatures, Timeline, are_faces
from facenamer.extraction.timing import StageTimer
from facenamer.extraction.tracking import Tracker
from facenamer.faces.linking import LONGEST_GAP_S
from facenamer.faces.runtime import is_out_of_memory
from facenamer.video.decoding import Frame, Segment
from facenamer.video.dissolves import with_dissolves
from facenamer.video.shots import COLOUR_BINS, CONTEXT, LAYOUT_DIM, ShotFrame, Signature, with_cuts

BLOCK_BYTES = 160 << 20  # the same on every device, since where a block ends has a slight effect on the tracks
LONGEST_BLOCK, SHORTEST_BLOCK = 256, 2  # frames


class Scanner:
    """Scans the segments of one video, on any number of threads."""

    def __init__(self, recipe: Recipe, networks: Networks, displayed_size: tuple[int, int]) -> None:
        self.recipe = recipe
        self.networks = networks
        self.size = recipe.preset.working_size(*displayed_size)
        self.to_displayed = np.divide(displayed_size, self.size, dtype=np.float32)
        self.block_frames = min(max(BLOCK_BYTES // (4 * self.size[0] * self.size[1]), 6), LONGEST_BLOCK)
        self.timer = StageTimer()
        self.stop = threading.Event()
        self._thread = threading.local()

    @torch.inference_mode()
    def scan(self, segment: Segment, threads: int) -> Scan:
        """When the device cannot hold a block of frames, the segment starts again with shorter blocks."""
        while True:
            length = self.block_frames
            try:
                with self.timer("decode"):
                    return self._scan(segment, threads, self._buffer(length))
            except Exception as error:
                if length <= SHORTEST_BLOCK or not is_out_of_memory(error):
                    raise
                self.block_frames = min(self.block_frames, max(length // 2, SHORTEST_BLOCK))

    @torch.inference_mode()
    def embed_again(self, scan: Scan, segment: Segment, threads: int) -> Scan | None:
        """Another embedder's scan with this one's embeddings. None if a sample's frame can no longer be decoded."""
        sample_s = scan.timeline.time_s[scan.samples.frame]
        chips = self.networks.blank_chips(len(sample_s))
        missing_s = set(sample_s.tolist())
        frames = self._frames(segment, threads)
        with self.timer("decode"):
            while missing_s and (frame := next(frames, None)):
                if frame.time_s in missing_s:
                    missing_s.remove(frame.time_s)
                    rows = np.flatnonzero(sample_s == frame.time_s)
                    pictures = torch.from_numpy(frame.pixels.copy())[None].to(chips.device)
                    in_first = torch.zeros(len(rows), dtype=torch.long, device=chips.device)
                    chips[rows.tolist()] = self.networks.cut_chips(pictures, in_first, scan.samples.landmarks[rows])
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

    def _buffer(self, length: int) -> torch.Tensor:
        if not hasattr(self._thread, "buffer"):
            pinned = self.networks.device.type == "cuda"
            self._thread.buffer = torch.empty(length, *self.size[::-1], 4, dtype=torch.uint8, pin_memory=pinned)
        return self._thread.buffer[:length]

    def _scan(self, segment: Segment, threads: int, buffer: torch.Tensor) -> Scan:
        preset, detector = self.recipe.preset, self.recipe.detector
        tracker = Tracker(self.networks, detector.kept_score, preset.min_face_px(*self.size), self.timer)
        sampler = Sampler(self.networks, preset.samples)
        recorder = _Recorder()
        frames = with_dissolves(with_cuts(self._frames(segment, threads)))
        for block in blocks(map(recorder.note, frames), preset, buffer):
            pictures = block.pictures.to(self.networks.device, non_blocking=buffer.is_pinned())
            faces, track = tracker.step(block, pictures)
            with self.timer("describe"):
                sampler.add(pictures, faces, track, block.first_frame)
            if buffer.is_pinned():  # the copy must have ended before the buffer is filled again
                torch.cuda.current_stream().synchronize()

        timeline, signatures = recorder.finish()
        sightings, appearances = tracker.finish()
        wanted = are_faces(timeline, sightings, detector.sure_score, tracker.linker.count)
        # A weak track at the segment's edge may be the end of a good one next door.
        at_edge = timeline.time_s < segment.start_s + LONGEST_GAP_S
        at_edge |= timeline.until_s > segment.end_s - LONGEST_GAP_S
        wanted[sightings.track[at_edge[sightings.frame]]] = True
        with self.timer("describe"):
            samples, portraits = sampler.finish(wanted)
        scale = self.to_displayed
        sightings = replace(sightings, box=sightings.box * np.tile(scale, 2), landmarks=sightings.landmarks * scale)
        tables = (timeline, signatures, sightings, samples, portraits, appearances)
        return Scan(float(segment.start_s), float(segment.end_s), self.recipe.key(), *tables)


class _Recorder:
    """Notes the times, cuts and signatures of the frames that pass."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, float, bool]] = []
        self.signatures: list[Signature] = []

    def note(self, passing: ShotFrame) -> ShotFrame:
        self.rows.append((passing.frame.time_s, passing.frame.until_s, passing.is_after_cut))
        self.signatures.append(passing.signature)
        return passing

    def finish(self) -> tuple[Timeline, Signatures]:
        time_s, until_s, is_after_cut = np.array(self.rows).reshape(-1, 3).T
        frames = np.arange(len(time_s))
        edges = np.array([0, *np.flatnonzero(is_after_cut), len(frames)])
        of_shots = [edges[:-1], (edges[:-1] + edges[1:]) // 2, edges[1:] - 1]
        kept = np.intersect1d(frames, np.concatenate([frames[: CONTEXT + 1], frames[-CONTEXT - 1 :], *of_shots]))
        layout = np.array([self.signatures[row].layout for row in kept], np.float32).reshape(-1, LAYOUT_DIM)
        colours = np.array([self.signatures[row].colours for row in kept], np.float32).reshape(-1, COLOUR_BINS)
        return Timeline(time_s, until_s, is_after_cut.astype(bool)), Signatures(kept, layout, colours)

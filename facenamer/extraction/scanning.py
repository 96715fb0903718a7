"""One part of a video from frames to a Scan, in one pass."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from facenamer.extraction.blocks import blocks
from facenamer.extraction.false_alarms import are_faces
from facenamer.extraction.models import Models
from facenamer.extraction.portraits import Portraits
from facenamer.extraction.recipe import Preset
from facenamer.extraction.scan import Scan
from facenamer.extraction.stages import Stages
from facenamer.extraction.tracking import Tracker
from facenamer.faces.linking import LONGEST_GAP_S
from facenamer.faces.runtime import is_out_of_memory
from facenamer.video.decoders import Frame, Part
from facenamer.video.shots import COLOUR_BINS, CONTEXT, LAYOUT_DIM, Look, with_cuts

BLOCK_BYTES = 160 << 20  # the same on every device, since where a block ends has a slight effect on the tracks
LONGEST_BLOCK, SHORTEST_BLOCK = 256, 2  # frames


@dataclass
class Scanner:
    """Scans the parts of one video, on any number of threads."""

    models: Models
    preset: Preset
    displayed: tuple[int, int]  # width and height
    stages: Stages = field(default_factory=Stages)
    stop: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.size = self.preset.working_size(*self.displayed)
        fits = BLOCK_BYTES // (4 * self.size[0] * self.size[1])
        self.block_frames = min(max(fits, 6), LONGEST_BLOCK)
        self._thread = threading.local()

    def scan(self, part: Part, threads: int) -> Scan:
        """When the device cannot hold a block of frames, the part starts again with shorter blocks."""
        while True:
            length = self.block_frames
            try:
                with torch.inference_mode(), self.stages("decode"):
                    return self._scan(part, threads, self._buffer(length))
            except Exception as error:
                if length <= SHORTEST_BLOCK or not is_out_of_memory(error):
                    raise
                self.block_frames = min(self.block_frames, max(length // 2, SHORTEST_BLOCK))

    def _buffer(self, length: int) -> torch.Tensor:
        if not hasattr(self._thread, "buffer"):
            shape, pinned = (length, *self.size[::-1], 4), self.models.device.type == "cuda"
            self._thread.buffer = torch.empty(shape, dtype=torch.uint8, pin_memory=pinned)
        return self._thread.buffer[:length]

    def _scan(self, part: Part, threads: int, buffer: torch.Tensor) -> Scan:
        tracker = Tracker(self.models, self.preset.min_face_px(*self.size), self.stages)
        portraits, timeline = Portraits(self.models, self.preset.samples), _Timeline()
        for block in blocks(timeline.noting(with_cuts(part.frames(threads)), self.stop), self.preset, buffer):
            pictures = block.pictures.to(self.models.device, non_blocking=buffer.is_pinned())
            faces, track = tracker.step(block, pictures)
            with self.stages("describe"):
                portraits.add(pictures, faces, track)
            if buffer.is_pinned():  # the copy must have ended before the buffer is filled again
                torch.cuda.current_stream().synchronize()

        frames, columns = timeline.finish(), tracker.finish()
        time_s, until_s = frames["time_s"][columns["frame"]], frames["until_s"][columns["frame"]]
        is_sure = columns["score"] >= self.models.detector.sure_score
        wanted = are_faces(columns["track"], is_sure, until_s - time_s, tracker.linker.count)
        # A weak track at the part's edge may be the end of a good one next door.
        at_edge = (time_s < part.start_s + LONGEST_GAP_S) | (until_s > part.end_s - LONGEST_GAP_S)
        wanted[columns["track"][at_edge]] = True
        with self.stages("describe"):
            described = portraits.finish(wanted)
        scale = np.divide(self.displayed, self.size, dtype=np.float32)
        columns |= {"box": columns["box"] * np.tile(scale, 2), "landmarks": columns["landmarks"] * scale}
        return Scan(np.array([part.start_s, part.end_s]), **frames, **columns, **described)


class _Timeline:
    """Notes the times, cuts and looks of the frames that pass."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, float, bool]] = []
        self.looks: list[Look] = []

    def noting(
        self, frames: Iterator[tuple[Frame, Look, bool]], stop: threading.Event
    ) -> Iterator[tuple[Frame, Look, bool]]:
        for frame, look, cut in frames:
            if stop.is_set():
                raise CancelledError
            self.rows.append((frame.time_s, frame.until_s, cut))
            self.looks.append(look)
            yield frame, look, cut

    def finish(self) -> dict[str, Any]:
        time_s, until_s, cut = np.array(self.rows).reshape(-1, 3).T
        frames = np.arange(len(cut))
        edges = np.array([0, *np.flatnonzero(cut), len(cut)])
        of_shots = [edges[:-1], (edges[:-1] + edges[1:]) // 2, edges[1:] - 1]
        kept = np.intersect1d(frames, np.concatenate([frames[: CONTEXT + 1], frames[-CONTEXT - 1 :], *of_shots]))
        return {
            "time_s": time_s,
            "until_s": until_s,
            "cut": cut.astype(bool),
            "look_frame": kept,
            "look_layout": np.array([self.looks[row].layout for row in kept], np.float32).reshape(-1, LAYOUT_DIM),
            "look_colours": np.array([self.looks[row].colours for row in kept], np.float32).reshape(-1, COLOUR_BINS),
        }

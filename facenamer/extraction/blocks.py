"""A few seconds of frames at a time in one buffer, with the plan of which to search."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch

from facenamer.extraction.recipe import Preset
from facenamer.video.shots import ShotFrame, Signature

STILL = 0.01  # a picture that has changed less is still
STILL_WAIT = 2  # and is searched this many times less often


@dataclass
class Block:
    """After the first block, row 0 repeats the last frame of the block before, so that its faces can be followed on."""

    pictures: torch.Tensor  # on the host
    first_frame: int = 0  # the number of row 0, counted from the segment's start
    first_new: int = 0  # a row
    times_s: list[float] = field(default_factory=list)
    shots: list[int] = field(default_factory=list)  # counted from the segment's start
    full_searches: list[int] = field(default_factory=list)  # rows, for faces of every size
    coarse_searches: list[int] = field(default_factory=list)  # rows, for the larger faces only


@dataclass
class _Schedule:
    """Says when a kind of search is due again."""

    every_s: float
    slack_s: float
    last_s: float = -math.inf
    searched: Signature | None = None

    def is_due(self, time_s: float, signature: Signature) -> bool:
        waited = (time_s - self.last_s + self.slack_s) / self.every_s
        if self.searched is None or waited >= STILL_WAIT:
            return True
        return waited >= 1 and signature.change_from(self.searched) > STILL

    def note(self, time_s: float, signature: Signature) -> None:
        self.last_s = time_s
        self.searched = signature


def blocks(frames: Iterator[ShotFrame], preset: Preset, buffer: torch.Tensor) -> Iterator[Block]:
    """Each block is valid until the next is asked for.

    A face is followed back no further than its block's start, so a block ends on a searched frame where it can.
    """
    rows = buffer.numpy()
    nearly_full = max(len(rows) - 1 - math.ceil(preset.search_s * preset.per_second), len(rows) // 2)
    full, coarse = (_Schedule(every_s, 1 / preset.per_second / 2) for every_s in (preset.search_s, preset.glance_s))
    block = Block(buffer)
    shot = 0

    def search_end_of_shot() -> None:
        if block.times_s[-1] - coarse.last_s > coarse.every_s / 2 and len(block.times_s) > block.first_new:
            block.coarse_searches.append(len(block.times_s) - 1)

    for frame, signature, is_after_cut in frames:
        if is_after_cut:
            search_end_of_shot()
            shot += 1
        row = len(block.times_s)
        rows[row] = frame.pixels
        block.times_s.append(frame.time_s)
        block.shots.append(shot)
        if is_after_cut or full.is_due(frame.time_s, signature):
            block.full_searches.append(row)
            full.note(frame.time_s, signature)
            coarse.note(frame.time_s, signature)
        elif coarse.is_due(frame.time_s, signature):
            block.coarse_searches.append(row)
            coarse.note(frame.time_s, signature)
        if row == len(rows) - 1 or (row >= nearly_full and full.last_s == frame.time_s):
            block.pictures = buffer[: row + 1]
            yield block
            rows[0] = rows[row]
            block = Block(buffer, block.first_frame + row, first_new=1, times_s=[frame.time_s], shots=[shot])
    if len(block.times_s) > block.first_new:
        search_end_of_shot()
        block.pictures = buffer[: len(block.times_s)]
        yield block

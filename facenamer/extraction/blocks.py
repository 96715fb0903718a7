"""A few seconds of frames at a time, with the plan of which to search."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from facenamer.extraction.buffers import FrameBuffer
from facenamer.extraction.recipe import Preset
from facenamer.footage import Bools, Floats, Ints
from facenamer.video.decoding import DeferredPicture
from facenamer.video.shots import ShotFrame, Signature

STILL = 0.01  # a picture that has changed less is still
STILL_WAIT = 2  # and is searched this many times less often


@dataclass
class Block:
    """After the first block, row 0 stands for the last frame of the block before, whose faces are followed on."""

    first_frame: int = 0  # the number of row 0, counted from the segment's start
    first_new: int = 0  # a row; only those from it on have pictures
    times_s: list[float] = field(default_factory=list)
    shots: list[int] = field(default_factory=list)  # counted from the segment's start
    full_searches: list[int] = field(default_factory=list)  # rows, for faces of every size
    coarse_searches: list[int] = field(default_factory=list)  # rows, for the larger faces only
    deferred: dict[int, DeferredPicture] = field(default_factory=dict)  # by row; not in the buffer


@dataclass(frozen=True, eq=False)
class Stack:
    """A block of each of several segments, which advance in step. Each has an equal share of the rows."""

    pictures: Tensor
    segment: Ints  # [row]
    frame: Ints  # [row], counted from the segment's start
    time_s: Floats  # [row]
    shot: Ints  # [row], never the same in two segments
    is_new: Bools  # [row]: it has a picture
    next_row: Ints  # [row], in the next stack for a block's last frame, and else -1
    full_searches: Ints  # rows
    coarse_searches: Ints
    deferred: dict[int, DeferredPicture]  # by row; not yet in `pictures`

    def pictures_with(self, rows: Ints) -> Tensor:
        """All the pictures, of which these rows may now be read."""
        for row in self.deferred.keys() & rows.tolist():
            self.deferred.pop(row).write(self.pictures[row].numpy())
        return self.pictures

    @staticmethod
    def of(blocks: Sequence[Block | None], pictures: Tensor) -> "Stack":
        """A segment that has ended has no block."""
        share = len(pictures) // len(blocks)
        segment, frame = np.divmod(np.arange(len(pictures)), share)
        time_s = np.zeros(len(pictures))
        shot = np.full(len(pictures), -1)
        is_new = np.zeros(len(pictures), bool)
        next_row = np.full(len(pictures), -1)
        full: list[int] = []
        coarse: list[int] = []
        deferred: dict[int, DeferredPicture] = {}
        for number, block in enumerate(blocks):
            if block is None:
                continue
            first = number * share
            stop = first + len(block.times_s)
            frame[first:stop] += block.first_frame
            time_s[first:stop] = block.times_s
            shot[first:stop] = np.array(block.shots) * len(blocks) + number
            is_new[first + block.first_new : stop] = True
            next_row[stop - 1] = first
            full += [first + row for row in block.full_searches]
            coarse += [first + row for row in block.coarse_searches]
            deferred |= {first + row: picture for row, picture in block.deferred.items()}
            block.deferred.clear()  # or its frames would be held while the next block is decoded
        full_rows, coarse_rows = (np.array(rows, np.int64) for rows in (full, coarse))
        return Stack(pictures, segment, frame, time_s, shot, is_new, next_row, full_rows, coarse_rows, deferred)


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


def blocks(frames: Iterator[ShotFrame], preset: Preset, buffer: FrameBuffer) -> Iterator[Block]:
    """Each block's pictures are in the buffer until the next is asked for.

    A face is followed back no further than its block's start, so a block ends on a searched frame where it can.
    """
    nearly_full = max(len(buffer) - 1 - math.ceil(preset.search_s * preset.per_second), len(buffer) // 2)
    full, coarse = (_Schedule(every_s, 1 / preset.per_second / 2) for every_s in (preset.search_s, preset.glance_s))
    block = Block()
    shot = 0

    def search_end_of_shot() -> None:
        if block.times_s[-1] - coarse.last_s > coarse.every_s / 2 and len(block.times_s) > block.first_new:
            block.coarse_searches.append(len(block.times_s) - 1)

    for frame, signature, is_after_cut in frames:
        if is_after_cut:
            search_end_of_shot()
            shot += 1
        row = len(block.times_s)
        if isinstance(frame.pixels, DeferredPicture):
            block.deferred[row] = frame.pixels
        else:
            buffer.put(row, frame.pixels)
        block.times_s.append(frame.time_s)
        block.shots.append(shot)
        if is_after_cut or full.is_due(frame.time_s, signature):
            block.full_searches.append(row)
            full.note(frame.time_s, signature)
            coarse.note(frame.time_s, signature)
        elif coarse.is_due(frame.time_s, signature):
            block.coarse_searches.append(row)
            coarse.note(frame.time_s, signature)
        if row == len(buffer) - 1 or (row >= nearly_full and full.last_s == frame.time_s):
            buffer.flush()
            yield block
            block = Block(block.first_frame + row, first_new=1, times_s=[frame.time_s], shots=[shot])
    if len(block.times_s) > block.first_new:
        search_end_of_shot()
        buffer.flush()
        yield block

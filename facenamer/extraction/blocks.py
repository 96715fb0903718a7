"""A few seconds of frames at a time in one buffer, with the plan of which to search."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch

from facenamer.extraction.recipe import Preset
from facenamer.video.decoders import Frame
from facenamer.video.shots import Look

STILL, STILL_WAIT = 0.01, 2  # a picture that changed less than this is searched this many times less often


@dataclass
class Block:
    """After the first block, row 0 repeats the last frame of the block before, so that its faces can be followed on."""

    pictures: torch.Tensor  # on the host
    first_new: int
    times_s: list[float] = field(default_factory=list)
    shots: list[int] = field(default_factory=list)  # counted from the part's start
    searched: list[int] = field(default_factory=list)  # rows, for faces of every size
    glanced: list[int] = field(default_factory=list)  # rows, for the larger faces only


class _Timer:
    """Says when a kind of search is due again."""

    def __init__(self, every_s: float, frame_s: float) -> None:
        self.every_s, self.slack_s = every_s, frame_s / 2
        self.last_s = -math.inf
        self.look: Look | None = None

    def is_due(self, time_s: float, look: Look) -> bool:
        waited = (time_s - self.last_s + self.slack_s) / self.every_s
        return self.look is None or waited >= STILL_WAIT or (waited >= 1 and look.change_from(self.look) > STILL)

    def start(self, time_s: float, look: Look) -> None:
        self.last_s, self.look = time_s, look


def blocks(frames: Iterator[tuple[Frame, Look, bool]], preset: Preset, buffer: torch.Tensor) -> Iterator[Block]:
    """Each block is valid until the next is asked for.

    A face is followed back no further than its block's start, so a block ends on a searched frame where it can.
    """
    rows = buffer.numpy()
    nearly_full = max(len(rows) - 1 - math.ceil(preset.search_s * preset.per_second), len(rows) // 2)
    search, glance = (_Timer(every_s, 1 / preset.per_second) for every_s in (preset.search_s, preset.glance_s))
    block, shot = Block(buffer, 0), 0

    def glance_at_end_of_shot() -> None:
        if block.times_s[-1] - glance.last_s > preset.glance_s / 2 and len(block.times_s) > block.first_new:
            block.glanced.append(len(block.times_s) - 1)

    for frame, look, cut in frames:
        if cut:
            glance_at_end_of_shot()
            shot += 1
        row = len(block.times_s)
        rows[row] = frame.pixels
        block.times_s.append(frame.time_s)
        block.shots.append(shot)
        if cut or search.is_due(frame.time_s, look):
            block.searched.append(row)
            search.start(frame.time_s, look)
            glance.start(frame.time_s, look)
        elif glance.is_due(frame.time_s, look):
            block.glanced.append(row)
            glance.start(frame.time_s, look)
        if row == len(rows) - 1 or (row >= nearly_full and search.last_s == frame.time_s):
            block.pictures = buffer[: row + 1]
            yield block
            rows[0] = rows[row]
            block = Block(buffer, 1, [frame.time_s], [shot])
    if len(block.times_s) > block.first_new:
        glance_at_end_of_shot()
        block.pictures = buffer[: len(block.times_s)]
        yield block

"""A few seconds of frames at a time in one buffer, with the plan of which to search."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from facenamer.extraction.recipe import Preset
from facenamer.video.decoders import Frame
from facenamer.video.shots import Look

STILL, STILL_WAIT = 0.01, 3  # a picture that changed less than this is searched this many times less often


@dataclass
class Block:
    """After the first block, row 0 repeats the last frame of the block before, so that its faces can be followed on."""

    pictures: torch.Tensor  # on the host
    first_new: int
    times_s: list[float] = field(default_factory=list)
    shots: list[int] = field(default_factory=list)  # counted from the part's start
    searched: list[int] = field(default_factory=list)  # rows


def blocks(frames: Iterator[tuple[Frame, Look, bool]], preset: Preset, buffer: torch.Tensor) -> Iterator[Block]:
    """Each block is valid until the next is asked for. It ends on a searched frame where it can."""
    rows = buffer.numpy()
    between_searches = math.ceil(preset.search_s * preset.per_second)
    block, shot = Block(buffer, 0), 0
    searched_s, searched_look = -math.inf, None

    def search_last_of_shot() -> None:
        if block.times_s[-1] - searched_s > preset.search_s / 2 and len(block.times_s) > block.first_new:
            block.searched.append(len(block.times_s) - 1)

    for frame, look, cut in frames:
        if cut:
            search_last_of_shot()
            shot += 1
        row = len(block.times_s)
        np.copyto(rows[row].view(np.uint32), frame.pixels.view(np.uint32))
        block.times_s.append(frame.time_s)
        block.shots.append(shot)
        waited = (frame.time_s - searched_s + 0.5 / preset.per_second) / preset.search_s
        if cut or waited >= STILL_WAIT or (waited >= 1 and searched_look and look.change_from(searched_look) > STILL):
            block.searched.append(row)
            searched_s, searched_look = frame.time_s, look
        is_nearly_full = row >= max(len(rows) - 1 - between_searches, len(rows) // 2)
        if row == len(rows) - 1 or (is_nearly_full and searched_s == frame.time_s):
            block.pictures = buffer[: row + 1]
            yield block
            rows[0] = rows[row]
            block = Block(buffer, 1, [frame.time_s], [shot])
    if len(block.times_s) > block.first_new:
        search_last_of_shot()
        block.pictures = buffer[: len(block.times_s)]
        yield block

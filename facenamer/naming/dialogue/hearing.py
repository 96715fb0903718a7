"""Which pieces of an episode's speech belong to each of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Voices
from facenamer.footage import Floats
from facenamer.script import Line

LINE_CHARACTERS = 3  # even the shortest line takes time
RATE_SPREAD = 0.3  # how far a change of speaker strays from where the text puts it, in s for each root of a s spoken
NO_PAUSE_S = 0.02  # the odds of a change at a place go with its pause, plus this


@dataclass(frozen=True, eq=False)
class Heard:
    """A row for each line. One without speech has zeros, and the times of its cue."""

    descriptor: Tensor  # [line, dim], of length 1
    speech_s: Tensor  # [line]
    start_s: Tensor  # [line], of its speech
    end_s: Tensor  # [line]


def hear_lines(lines: Sequence[Line], voices: Voices) -> Heard:
    start_s = np.array([line.start_s for line in lines], float)
    end_s = np.array([max(line.start_s, line.end_s) for line in lines], float)
    total = np.zeros((len(lines), voices.descriptor.shape[1]), np.float32)
    speech_s = np.zeros(len(lines), np.float32)
    for cue, members in groupby(range(len(lines)), lambda row: (lines[row].start_s, lines[row].end_s)):
        rows = list(members)
        pieces = slice(np.searchsorted(voices.end_s, cue[0], "right"), np.searchsorted(voices.start_s, cue[1]))
        first_s = voices.start_s[pieces].clip(*cue)
        last_s = voices.end_s[pieces].clip(*cue)
        if not (last_s > first_s).any():
            continue
        length = np.array([len(lines[row].text) + LINE_CHARACTERS for row in rows])
        from_s, to_s = share_speech(first_s, last_s, length)
        shared_s = (np.minimum(to_s[:, None], last_s) - np.maximum(from_s[:, None], first_s)).clip(min=0)
        # A piece that lies half in a line counts a quarter, since the other half may be somebody else's.
        weight_s = shared_s**2 / (voices.end_s[pieces] - voices.start_s[pieces])  # [line of the cue, piece]
        total[rows] = weight_s @ voices.descriptor[pieces]
        speech_s[rows] = weight_s.sum(1)
        start_s[rows] = from_s
        end_s[rows] = to_s
    descriptor = torch.nn.functional.normalize(torch.from_numpy(total))
    return Heard(descriptor, *map(torch.from_numpy, (speech_s, start_s, end_s)))


def share_speech(first_s: Floats, last_s: Floats, length: Floats) -> tuple[Floats, Floats]:
    """When each line of a cue starts and ends, from the cue's pieces [piece] and the lines' lengths [line].

    The lines share the spoken time by their lengths, and each change of speaker moves to a pause if one is near.
    """
    spoken_s = np.append(0, np.cumsum(last_s - first_s))  # [piece + 1], before each piece
    share = np.cumsum(length)[:-1] / length.sum()  # [change]
    expected_s = share * spoken_s[-1]
    piece = np.searchsorted(spoken_s, expected_s, "right") - 1
    stop_s = first_s[piece] + expected_s - spoken_s[piece]
    resume_s = stop_s
    if len(first_s) > 1:
        variance = (RATE_SPREAD**2 * expected_s * (1 - share))[:, None]
        stray = (spoken_s[1:-1] - expected_s[:, None]) ** 2 / (2 * variance)  # [change, pause]
        log_odds = np.log1p((first_s[1:] - last_s[:-1]) / NO_PAUSE_S) - stray
        pause = log_odds.argmax(1)
        is_near = log_odds.max(1) > 0
        resume_s = np.where(is_near, first_s[pause + 1], stop_s)
        stop_s = np.where(is_near, last_s[pause], stop_s)
    start_s = np.maximum.accumulate(np.append(first_s[0], resume_s))
    return start_s, np.maximum(np.append(stop_s, last_s[-1]), start_s)

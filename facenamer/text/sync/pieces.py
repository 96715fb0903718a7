"""The best way to lay cues on a video in pieces, each moved as a whole.

Cues keep their order, and any may be left out, as those of a scene that the video lacks. With p a step of the video,

    placed[c, p] = score(c, p) + max(placed[c - 1, p - (start[c] - start[c - 1])], done[c - 1, p] - penalty[c])
    done[c, p]   = max(done[c - 1, p], placed[c, q] for all q with q + room[c] <= p)

are the best totals with cue c starting at p, and with the cues up to c over by p. Time is cues x steps, and memory is
three bits for each.
"""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats, Ints


@dataclass(frozen=True)
class Piece:
    first: int  # cues
    stop: int
    shift: int  # steps


def best_pieces(score: Floats, spans: Ints, room: Ints, penalty: Floats, unmoved_penalty: float) -> list[Piece]:
    """In order of time.

    score: [(at_start, at_end), step]
    spans: [cue, (start, end)], in order of start
    room: [cue], the steps after a cue's start in which no other piece may begin
    penalty: [cue], for beginning a piece there; `unmoved_penalty` is the first cue's if it stays where it is
    """
    at_start, at_end = score.astype(np.float32)
    steps = len(at_start)
    placed = np.full(steps, -np.inf, np.float32)
    done = np.zeros(steps, np.float32)
    advance = np.diff(spans[:, 0], prepend=spans[0, 0])
    opens, closes, gains = np.zeros((3, len(spans), (steps + 7) // 8), np.uint8)  # [cue, step] each, packed
    for cue, (start, end) in enumerate(spans):
        carried = _delayed(placed, advance[cue])
        opened = done - np.float32(penalty[cue])
        if cue == 0 and 0 <= start < steps:
            opened[start] = -unmoved_penalty
        opens[cue] = np.packbits(opened > carried)
        placed = np.maximum(carried, opened)
        placed += at_start
        inside = max(steps - (end - start), 0)
        placed[:inside] += at_end[steps - inside :]
        placed[inside:] = -np.inf
        ended = _delayed(placed, room[cue])
        best = _best_so_far(done, ended)
        closes[cue] = np.packbits(ended == best)
        gains[cue] = np.packbits(best > done)
        done = best

    pieces = []
    cue = len(spans) - 1
    step = steps - 1
    while cue >= 0:
        if _bit(gains[cue], step):
            stop = cue + 1
            step = int(np.flatnonzero(np.unpackbits(closes[cue])[: step + 1])[-1] - room[cue])
            while not _bit(opens[cue], step):
                step -= int(advance[cue])
                cue -= 1
            pieces.append(Piece(cue, stop, step - int(spans[cue, 0])))
        cue -= 1
    return pieces[::-1]


def _best_so_far(done: Floats, ended: Floats) -> Floats:
    """[step], the running maximum of both. `done` never falls, so only the few steps that beat it are run through."""
    (better,) = (ended > done).nonzero()
    if not len(better):
        return done
    lasts = np.concatenate([better[1:], [len(done)]]) - better
    best = done.copy()
    later = best[better[0] :]
    np.maximum(later, np.maximum.accumulate(ended[better]).repeat(lasts), out=later)
    return best


def _delayed(totals: Floats, steps: int) -> Floats:
    delayed = np.empty_like(totals)
    delayed[:steps] = -np.inf
    delayed[steps:] = totals[: max(len(totals) - steps, 0)]
    return delayed


def _bit(packed: np.ndarray, index: int) -> bool:
    return bool(packed[index // 8] >> (7 - index % 8) & 1)

"""Following faces from the frames that were searched into those that were not.

The faces of all shots step together, a frame at a time. A step is one batch for the detector and one wait for its
answer. What is decided between steps is a few numbers a face, and is worked out on the host.
"""

from collections.abc import Callable

import numpy as np

from facenamer.faces.detections import HostDetections, join_on_host, overlap
from facenamer.footage import Bools, Floats, Ints
from facenamer.support.spans import ranges

SAME_FACE = 0.5  # of the smaller box's area
COASTING = 3  # frames through which a face may be unseen, as in a blur, and still be looked for
Refiner = Callable[[Ints, Floats], HostDetections]  # the detector's best face near each box of each frame


def follow(refine: Refiner, kept_score: float, shot: Ints, is_open: Bools, seeds: HostDetections) -> HostDetections:
    """The seeds, and what they lead to forwards and backwards, within their shots [frame] and the open rows [frame]."""
    known = seeds
    shot = np.append(shot, -1)  # a step past either end lands here
    is_open = np.append(is_open, False)
    for step in (1, -1):
        frame = seeds.frame
        box = seeds.box
        speed = np.zeros_like(box)
        misses = np.zeros_like(frame)
        while True:
            ahead = frame + step
            box = box + speed
            goes_on = is_open[ahead] & (shot[ahead] == shot[frame]) & (misses <= COASTING)
            goes_on &= ~is_known(ahead, box, known)
            if not goes_on.any():
                break
            frame = ahead[goes_on]
            box = box[goes_on]
            speed = speed[goes_on]
            misses = misses[goes_on]
            found = refine(frame, box)
            seen = found.score > kept_score
            new = _without_doubles(found, np.flatnonzero(seen & ~is_known(frame, found.box, known)))
            known = join_on_host([known, found.take(new)])
            surprise = np.tile((found.box - box).reshape(-1, 2, 2).mean(1), 2)
            speed = np.where(seen[:, None], 0.6 * (speed + surprise), speed)
            box = np.where(seen[:, None], found.box, box)
            misses = np.where(seen, COASTING + 1, misses + 1)
            misses[new] = 0
    return known.take(np.argsort(known.frame, kind="stable"))


def is_known(frame: Ints, box: Floats, known: HostDetections) -> Bools:
    """For each box, whether it is a known face of its frame."""
    row, _ = _same_faces(frame, box, known)
    return np.bincount(row, minlength=len(frame)) > 0


def _without_doubles(found: HostDetections, rows: Ints) -> Ints:
    """Of followers that land on one face, the one that scores best stays."""
    if len(rows) < 2:
        return rows
    rows = rows[np.argsort(-found.score[rows], kind="stable")]
    ranked = found.take(rows)
    rank, other_rank = _same_faces(ranked.frame, ranked.box, ranked)
    return np.delete(rows, rank[other_rank < rank])


def _same_faces(frame: Ints, box: Floats, others: HostDetections) -> tuple[Ints, Ints]:
    """[pair] each: a row of the boxes, and a row of the others that is the same face in the same frame."""
    order = np.argsort(others.frame, kind="stable")
    first, stop = np.searchsorted(others.frame[order], [frame, frame + 1])
    row, place = ranges(first, stop - first)
    is_same = overlap(box[row], others.box[order[place]], of_smaller=True) > SAME_FACE
    return row[is_same], order[place[is_same]]

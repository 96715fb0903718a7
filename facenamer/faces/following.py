"""Following faces from the frames that were searched into those that were not.

All faces of a block step together, a frame at a time, so each step is one batch for the detector.
"""

import torch
from torch import Tensor

from facenamer.faces.detections import Detections, is_known, join, suppress
from facenamer.faces.protocols import DetectionNetwork

SAME_FACE = 0.5  # of the smaller box's area
COASTING = 3  # frames through which a face may be unseen, as in a blur, and still be looked for


def follow(
    detector: DetectionNetwork, kept_score: float, pictures: Tensor, shot: Tensor, seeds: Detections, first: int
) -> Detections:
    """The seeds, and what they lead to within their shots [frame], forwards and backwards, from row `first` on."""
    known = seeds
    for step in (1, -1):
        frame, box = seeds.frame, seeds.box
        speed = torch.zeros_like(box)
        misses = torch.zeros_like(frame)
        while len(frame):
            ahead = (frame + step).clamp(first, len(pictures) - 1)
            box = box + speed
            goes_on = (ahead == frame + step) & (shot[ahead] == shot[frame]) & (misses <= COASTING)
            rows = (goes_on & ~is_known(ahead, box, known, SAME_FACE)).nonzero()[:, 0]
            frame, box, speed, misses = ahead[rows], box[rows], speed[rows], misses[rows]
            if not len(frame):
                break
            found = detector.refine(pictures, frame, box)
            seen = found.score > kept_score
            # Two followers may land on one face, or on one that is known already.
            new = (seen & ~is_known(frame, found.box, known, SAME_FACE)).nonzero()[:, 0]
            new = new[suppress(frame[new], found.box[new], found.score[new], SAME_FACE, of_smaller=True)]
            known = join([known, found.take(new)])
            surprise = (found.box - box).view(-1, 2, 2).mean(1).repeat(1, 2)
            speed = torch.where(seen[:, None], 0.6 * (speed + surprise), speed)
            box = torch.where(seen[:, None], found.box, box)
            misses = torch.where(seen, COASTING + 1, misses + 1).index_fill_(0, new, 0)
    return known.take(known.frame.argsort(stable=True))

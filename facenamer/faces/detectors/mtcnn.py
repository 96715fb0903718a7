"""MTCNN as a batched cascade that stays on the device: propose windows, sift them, then place box and landmarks.

It computes in float32 on every device. Each box decides where the next crop is cut, so the rounding of half precision
would grow into differences of pixels between devices.
"""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.crops import crop
from facenamer.faces.detections import Detections, join, squared, suppress
from facenamer.faces.detectors.exposure import brighten_faces, brighten_pyramid, lift_shadows
from facenamer.faces.detectors.mtcnn_nets import Net
from facenamer.faces.detectors.pyramid import Pyramid, pyramid_for
from facenamer.faces.runtime import Batcher

PROPOSED_SCORE = 0.8  # to pass the first network
SIFTED_SCORE = 0.5  # and the second
MOST_PROPOSALS = 1500  # a frame; bounds the work on a picture of noise or a pattern


class MtcnnNetwork:
    def __init__(self, device: torch.device, found_score: float) -> None:
        self.found_score = found_score
        self.pnet, self.rnet, self.onet = (Net(name, device) for name in ("pnet", "rnet", "onet"))
        self.frames = Batcher(device, on_cpu=1, on_gpu=32)
        self.small_crops = Batcher(device, on_cpu=64, on_gpu=4096)
        self.crops = Batcher(device, on_cpu=16, on_gpu=1024)

    def search(self, pictures: Tensor, frames: Tensor, min_face: float) -> Detections:
        pyramid = pyramid_for(*pictures.shape[1:3], min_face, pictures.device)
        proposals = self.frames(partial(self._propose, pictures, pyramid), frames)
        if not sum(len(frame) for frame, _ in proposals):
            return Detections.none(pictures.device)
        frame, box = map(torch.cat, zip(*proposals, strict=True))

        sifted = torch.cat(self.small_crops(partial(self._sift, pictures), frame, box))
        score = sifted[:, 0].sigmoid()
        rows = (score > SIFTED_SCORE).nonzero()[:, 0]
        frame = frame[rows]
        box = squared(_shifted(box[rows], sifted[rows]))
        rows = suppress(frame, box, score[rows], 0.5)

        found = self.refine(pictures, frame[rows], box[rows])
        found = found.take((found.score > self.found_score).nonzero()[:, 0])
        return found.take(suppress(found.frame, found.box, found.score, 0.7, of_smaller=True))

    def refine(self, pictures: Tensor, frame: Tensor, box: Tensor) -> Detections:
        return join(self.crops(partial(self._place, pictures), frame, squared(box)), box.device)

    def _propose(self, pictures: Tensor, pyramid: Pyramid, frames: Tensor) -> tuple[Tensor, Tensor]:
        windows = self.pnet(brighten_pyramid(pyramid(pictures, frames)))
        score = windows[..., 0].sigmoid() * pyramid.inside
        which, row, column = (score > PROPOSED_SCORE).nonzero().unbind(1)
        # Neighbouring windows see the same face, so only a peak among them goes on.
        around = functional.pad(score, (1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)[which, row, column].flatten(1)
        peaks = (around[:, 4] == around.amax(1)).nonzero()[:, 0]
        best = peaks[around[peaks, 4].argsort(descending=True, stable=True)[: MOST_PROPOSALS * len(frames)]]
        which = which[best]
        row = row[best]
        column = column[best]
        return frames[which], squared(_shifted(pyramid.box[row, column], windows[which, row, column]))

    def _sift(self, pictures: Tensor, frame: Tensor, square: Tensor) -> Tensor:
        return self.rnet(brighten_faces(crop(pictures, frame, square, 24, taps=1)))

    def _place(self, pictures: Tensor, frame: Tensor, square: Tensor) -> Detections:
        pixels = crop(pictures, frame, square, 48).contiguous(memory_format=torch.channels_last)
        placed = self.onet(lift_shadows(brighten_faces(pixels)))
        landmarks = torch.lerp(square[:, None, :2], square[:, None, 2:], placed[:, 5:].view(-1, 2, 5).mT)
        return Detections(frame, _shifted(square, placed), placed[:, 0].sigmoid(), landmarks)


def _shifted(box: Tensor, output: Tensor) -> Tensor:
    return box + output[:, 1:5] * (box[:, 2:] - box[:, :2]).repeat(1, 2)

"""MTCNN as a batched cascade that stays on the device: propose windows, sift them, then place box and landmarks."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.boxes import Found, join, squared, suppress
from facenamer.faces.crops import crop
from facenamer.faces.mtcnn_nets import Net
from facenamer.faces.pyramid import Pyramid, pyramid_for
from facenamer.faces.runtime import Batcher, quick_dtype

PROPOSED_SCORE, SIFTED_SCORE = 0.6, 0.7
MOST_PROPOSALS = 1500  # a frame; bounds the work on a picture of noise or a pattern


class Mtcnn:
    found_score, kept_score, sure_score = 0.7, 0.5, 0.97

    def __init__(self, device: torch.device, dtype: torch.dtype | None = None) -> None:
        self.pnet, self.rnet, self.onet = (
            Net(name, device, dtype or quick_dtype(device)) for name in ("pnet", "rnet", "onet")
        )
        self.frames, self.small_crops, self.crops = (
            Batcher(device, 1, 16),
            Batcher(device, 64, 4096),
            Batcher(device, 16, 1024),
        )

    def search(self, pictures: Tensor, frames: Tensor, min_face: float) -> Found:
        pyramid = pyramid_for(*pictures.shape[1:3], min_face, pictures.device)
        proposals = self.frames(partial(self._propose, pictures, pyramid), frames)
        if not sum(len(frame) for frame, _ in proposals):
            return Found.none(pictures.device)
        frame, box = map(torch.cat, zip(*proposals, strict=True))

        sifted = torch.cat(self.small_crops(lambda *where: self.rnet(crop(pictures, *where, 24)), frame, box))
        score = sifted[:, 0].sigmoid()
        rows = (score > SIFTED_SCORE).nonzero()[:, 0]
        frame, box = frame[rows], squared(_shifted(box[rows], sifted[rows]))
        rows = suppress(frame, box, score[rows], 0.5)

        found = self.look_at(pictures, frame[rows], box[rows])
        found = found.take(found.score > self.found_score)
        return found.take(suppress(found.frame, found.box, found.score, 0.7, of_smaller=True))

    def look_at(self, pictures: Tensor, frame: Tensor, box: Tensor) -> Found:
        return join([Found.none(box.device), *self.crops(partial(self._place, pictures), frame, squared(box))])

    def _propose(self, pictures: Tensor, pyramid: Pyramid, frames: Tensor) -> tuple[Tensor, Tensor]:
        windows = self.pnet(pyramid(pictures.index_select(0, frames)))
        score = windows[..., 0].sigmoid() * pyramid.inside
        # Neighbouring windows see the same face, so only a peak among them goes on.
        score = score * (score == functional.max_pool2d(score, 3, 1, 1))
        which, row, column = (score > PROPOSED_SCORE).nonzero().unbind(1)
        score = score[which, row, column]
        best = score.argsort(descending=True, stable=True)[: MOST_PROPOSALS * len(frames)]
        which, row, column = which[best], row[best], column[best]
        return frames[which], squared(_shifted(pyramid.box[row, column], windows[which, row, column]))

    def _place(self, pictures: Tensor, frame: Tensor, square: Tensor) -> Found:
        placed = self.onet(crop(pictures, frame, square, 48))
        landmarks = torch.lerp(square[:, None, :2], square[:, None, 2:], placed[:, 5:].view(-1, 2, 5).mT)
        return Found(frame, _shifted(square, placed), placed[:, 0].sigmoid(), landmarks)


def _shifted(box: Tensor, output: Tensor) -> Tensor:
    return box + output[:, 1:5] * (box[:, 2:] - box[:, :2]).repeat(1, 2)

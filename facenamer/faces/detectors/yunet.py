"""YuNet (Wu, Peng and Yu 2023), from OpenCV's ONNX file, without OpenCV."""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.errors import InputError
from facenamer.faces.crops import crop, shrink
from facenamer.faces.detections import Detections, join, overlap, squared, suppress
from facenamer.faces.onnx_network import OnnxNetwork, read_model
from facenamer.faces.runtime import Batcher

STRIDES = (8, 16, 32)
HEADS = ("cls", "obj", "bbox", "kps")
SMALLEST_FACE = 16  # in the network's input; below this its scores fall off
LARGEST_FACE = 200
CONTEXT = 2.0  # a known face is looked for in a square this many times its size
CROP = 96  # pixels along that square, as the network sees it


class YuNetNetwork:
    def __init__(self, path: Path, device: torch.device, found_score: float) -> None:
        self.found_score = found_score
        model = read_model(path)
        if {output.name for output in model.graph.output} != {f"{h}_{stride}" for h in HEADS for stride in STRIDES}:
            raise InputError(f"{path}: not YuNet's network")
        del model.graph.value_info[:]  # the file fixes a size that its layers do not need
        for value in (*model.graph.input, *model.graph.output):
            for axis, side in enumerate(value.type.tensor_type.shape.dim):
                side.dim_param = f"{value.name}_{axis}"
        self.network = OnnxNetwork(model, device)
        self.frames = Batcher(device, on_cpu=1, on_gpu=16)
        self.crops = Batcher(device, on_cpu=16, on_gpu=512)

    def search(self, pictures: Tensor, frames: Tensor, min_face: float) -> Detections:
        scale = min(1.0, SMALLEST_FACE / min_face)
        close_up = LARGEST_FACE / min(pictures.shape[1:3])  # where a face that fills the picture is small enough
        scales = [scale, close_up / 2] if close_up < scale / 1.5 else [scale]
        batches = [self.frames(partial(self._search_at, pictures, scale), frames) for scale in scales]
        found = join([found for batch in batches for found in batch], pictures.device)
        return found.take(suppress(found.frame, found.box, found.score, 0.6, of_smaller=True))

    def refine(self, pictures: Tensor, frame: Tensor, box: Tensor) -> Detections:
        return join(self.crops(partial(self._place, pictures), frame, box), box.device)

    def _search_at(self, pictures: Tensor, scale: float, frames: Tensor) -> Detections:
        _, height, width, _ = pictures.shape
        high, wide = max(1, round(height * scale)), max(1, round(width * scale))
        small = shrink(pictures, frames, high, wide)
        score, points = self._candidates(functional.pad(small, (0, -wide % STRIDES[-1], 0, -high % STRIDES[-1])))
        which, cell = (score > self.found_score).nonzero().unbind(1)
        points = points[which, cell] * points.new_tensor([width / wide, height / high])
        return Detections(frames[which], points[:, :2].flatten(1), score[which, cell], points[:, 2:])

    def _place(self, pictures: Tensor, frame: Tensor, box: Tensor) -> Detections:
        square = squared(box, CONTEXT)
        score, points = self._candidates(crop(pictures, frame, square, CROP))
        points = torch.lerp(square[:, None, None, :2], square[:, None, None, 2:], points / CROP)
        score = score * (overlap(points[:, :, :2].flatten(2), box[:, None]) > 0.2)  # not a neighbour's face
        score, cell = score.max(1)
        points = points[torch.arange(len(cell), device=cell.device), cell]
        return Detections(frame, points[:, :2].flatten(1), score, points[:, 2:])

    def _candidates(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """For RGB [n, 3, h, w]: scores [n, cell], and points [n, cell, (2 corners, 5 landmarks), (x, y)]."""
        outputs = self.network(pixels.flip(1))
        scores = []
        points = []
        for stride in STRIDES:
            rows, columns = (torch.arange(side // stride, device=pixels.device) for side in pixels.shape[2:])
            cell = torch.cartesian_prod(rows, columns).flip(1)
            kind, presence, box, marks = (outputs[f"{h}_{stride}"].view(len(pixels), len(cell), -1) for h in HEADS)
            centre = cell + box[..., :2]
            half = box[..., 2:].exp() / 2
            corners = torch.stack([centre - half, centre + half], 2)
            points.append(stride * torch.cat([corners, cell[:, None] + marks.unflatten(2, (5, 2))], 2))
            scores.append((kind * presence)[..., 0].clamp(0, 1).sqrt())
        return torch.cat(scores, 1), torch.cat(points, 1)

"""dlib's face network, a ResNet of 29 convolutions, read from dlib's own file and run in torch."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import quick_dtype

SIZE = 150
LANDMARKS = [(48.4, 46.5), (102.7, 46.8), (75.3, 78.6), (52.0, 107.8), (99.0, 108.1)]
MEAN_RGB = (122.782, 117.001, 104.298)
STAGES = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))  # channels, and residual blocks


def load_dlib(path: Path, device: torch.device, dtype: torch.dtype | None = None) -> EmbeddingNetwork:
    dtype = dtype or quick_dtype(device)
    tensors = _stored_tensors(path.read_bytes())

    def convolution(inputs: int, outputs: int, side: int = 3) -> tuple[Tensor, Tensor]:
        """With the scale and shift that follow it folded in."""
        stored = next(tensors)
        scale, shift = next(tensors).view(2, outputs)
        weight = stored[:-outputs].view(outputs, inputs, side, side) * scale[:, None, None, None]
        bias = stored[-outputs:] * scale + shift
        return weight.to(device, dtype, memory_format=torch.channels_last), bias.to(device, dtype)

    stem = convolution(3, 32, 7)
    blocks = []
    inputs = 32
    for stage, (channels, count) in enumerate(STAGES):
        for block in range(count):
            blocks.append((convolution(inputs, channels), convolution(channels, channels), stage > 0 and block == 0))
            inputs = channels
    projection = next(tensors).view(256, 128).to(device)
    mean = torch.tensor(MEAN_RGB, device=device)[:, None, None]

    def embed(chips: Tensor) -> Tensor:
        x = (chips - mean).mul_(1 / 256).to(dtype, memory_format=torch.channels_last)
        x = functional.max_pool2d(functional.conv2d(x, *stem, stride=2), 3, 2).relu_()
        for first, second, halves in blocks:
            branch = functional.conv2d(x, *first, stride=2 if halves else 1, padding=0 if halves else 1).relu_()
            branch = functional.conv2d(branch, *second, padding=1)
            if halves:
                x = functional.avg_pool2d(x, 2)
                x = functional.pad(x, (0, 0, 0, 0, 0, branch.shape[1] - x.shape[1]))
                branch = functional.pad(branch, (0, x.shape[3] - branch.shape[3], 0, x.shape[2] - branch.shape[2]))
            x = branch.add_(x).relu_()
        return x.float().mean((2, 3)) @ projection

    return EmbeddingNetwork(SIZE, LANDMARKS, embed)


def _stored_tensors(stored: bytes) -> Iterator[Tensor]:
    """Each layer's parameters, flat. A tag is followed by integers, the last four of them sizes, and then floats."""
    at = 0
    tags = re.compile(rb"\x05con_\d|\x07affine_|\x04fc_2")
    while tag := tags.search(stored, at):
        at = tag.end()
        integers = []
        for _ in range(7 if tag[0].endswith(b"fc_2") else 5):
            length = stored[at] & 0x0F
            integers.append(int.from_bytes(stored[at + 1 : at + 1 + length], "little"))
            at += 1 + length
        values = np.frombuffer(stored, "<f4", int(np.prod(integers[-4:])), at)
        at += values.nbytes
        yield torch.from_numpy(values.astype(np.float32))

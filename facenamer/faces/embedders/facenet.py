"""FaceNet: Inception-ResNet-v1 (Szegedy et al. 2017), from the weights of facenet-pytorch's InceptionResnetV1.

It computes what that class does, with every constant scale and shift folded into a convolution.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.convolution import Convolution
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import CPU_CHIPS, quick_dtype

SIZE = 160
# The network takes MTCNN's box with a small margin, in which a frontal face's landmarks fall about here.
LANDMARKS = [(50.5, 64.0), (109.5, 64.0), (80.0, 93.0), (56.0, 122.0), (104.0, 122.0)]
EPSILON = 0.001  # of batch normalisation
Layer = Callable[[Tensor], Tensor]
_halve = partial(functional.max_pool2d, kernel_size=3, stride=2)


def load_facenet(path: Path, device: torch.device, dtype: torch.dtype | None = None) -> EmbeddingNetwork:
    dtype = dtype or quick_dtype(device)
    read = _Reader(torch.load(path, "cpu", weights_only=True), device, dtype)
    layers: list[Layer] = [
        read.convolution("conv2d_1a", stride=2, pads=False),
        read.convolution("conv2d_2a", pads=False),
        read.convolution("conv2d_2b"),
        _halve,
        read.convolution("conv2d_3b"),
        read.convolution("conv2d_4a", pads=False),
        read.convolution("conv2d_4b", stride=2, pads=False),
        *(read.residual(f"repeat_1.{number}", depths=(1, 2, 3), scale=0.17) for number in range(5)),
        read.reduction("mixed_6a", depths=(1, 3)),
        *(read.residual(f"repeat_2.{number}", depths=(1, 3), scale=0.1) for number in range(10)),
        read.reduction("mixed_7a", depths=(2, 2, 3)),
        *(read.residual(f"repeat_3.{number}", depths=(1, 3), scale=0.2) for number in range(5)),
        read.residual("block8", depths=(1, 3), scale=1, relu=False),
    ]
    projection = [each.to(device) for each in read.normalised("last_linear", "last_bn")]

    def embed(chips: Tensor) -> Tensor:
        x = (chips - 127.5).mul_(1 / 128)
        if device.type == "cpu" and len(x) < CPU_CHIPS:  # see Convolution
            x = functional.pad(x, (0, 0) * 3 + (0, CPU_CHIPS - len(x)))
        features = _in_turn(layers, x.to(dtype, memory_format=torch.channels_last))[: len(chips)]
        return functional.normalize(functional.linear(features.float().mean((2, 3)), *projection))

    return EmbeddingNetwork(SIZE, LANDMARKS, embed)


def _in_turn(layers: Sequence[Layer], x: Tensor) -> Tensor:
    for layer in layers:
        x = layer(x)
    return x


def _side_by_side(branches: Sequence[Sequence[Layer]], x: Tensor) -> Tensor:
    return torch.cat([_in_turn(branch, x) for branch in branches], 1)


class _Reader:
    """Makes layers of the weights, by their names in facenet-pytorch."""

    def __init__(self, state: dict[str, Tensor], device: torch.device, dtype: torch.dtype) -> None:
        self.state = state
        self.device = device
        self.dtype = dtype

    def normalised(self, layer: str, norm: str) -> tuple[Tensor, Tensor]:
        """The weight and bias of a layer, with the batch normalisation after it."""
        weight = self.state[f"{layer}.weight"]
        gain = self.state[f"{norm}.weight"] * (self.state[f"{norm}.running_var"] + EPSILON).rsqrt()
        bias = self.state[f"{norm}.bias"] - gain * self.state[f"{norm}.running_mean"]
        return weight.mul_(gain.view(-1, *[1] * (weight.ndim - 1))), bias

    def convolution(self, name: str, stride: int = 1, pads: bool = True) -> Layer:
        weight, bias = (each.to(self.device, self.dtype) for each in self.normalised(f"{name}.conv", f"{name}.bn"))
        return Convolution(weight, bias, stride, pads)

    def residual(self, block: str, depths: Sequence[int], scale: float, relu: bool = True) -> Layer:
        branches = [[self.convolution(name) for name in names] for names in _branches(block, depths)]
        mixing = (self.state[f"{block}.conv2d.{part}"].mul_(scale) for part in ("weight", "bias"))
        weight, bias = (each.to(self.device, self.dtype) for each in mixing)
        mix = Convolution(weight, bias, relu=relu)
        return lambda x: mix(_side_by_side(branches, x), shortcut=x)

    def reduction(self, block: str, depths: Sequence[int]) -> Layer:
        branches = [
            [*map(self.convolution, names), self.convolution(last, stride=2, pads=False)]
            for *names, last in _branches(block, depths)
        ]
        return partial(_side_by_side, [*branches, [_halve]])


def _branches(block: str, depths: Sequence[int]) -> list[list[str]]:
    """The names of each branch's convolutions."""
    return [
        [f"{block}.branch{branch}" + (f".{layer}" if depth > 1 else "") for layer in range(depth)]
        for branch, depth in enumerate(depths)
    ]

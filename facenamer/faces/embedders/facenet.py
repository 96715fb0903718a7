"""FaceNet: Inception-ResNet-v1 (Szegedy et al. 2017), from the weights of facenet-pytorch's InceptionResnetV1.

It computes what that class does, with every constant scale and shift folded into a convolution.
"""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from facenamer.faces.convolution import (
    Convolution,
    Features,
    Int8Convolution,
    Levels,
    concatenate,
    halve,
    is_int8_quick,
)
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import CPU_CHIPS, quick_dtype
from facenamer.faces.weights import packaged_file
from facenamer.support.threads import one_thread

SIZE = 160
LANDMARKS = [(50.5, 64.0), (109.5, 64.0), (80.0, 93.0), (56.0, 122.0), (104.0, 122.0)]
EPSILON = 0.001  # of batch normalisation
PORTRAIT_FACE = (150, 90, 380, 340)  # in matplotlib's sample photo
FEW_CHIPS = 4
LEAST_AGREEMENT = 0.99  # the cosine of an example's embeddings in 8 bits and in floats
Layer = Callable[[Features], Features]
log = logging.getLogger(__name__)


@one_thread()
def load_facenet(
    path: Path, device: torch.device, dtype: torch.dtype | None = None, box_scale: float | None = None
) -> EmbeddingNetwork:
    """By default in 8 bits on a CPU that is quick at it, and else in the device's quickest floats."""
    in_int8 = dtype is None and is_int8_quick(device)
    dtype = torch.float32 if in_int8 else dtype or quick_dtype(device)
    state = torch.load(path, "cpu", weights_only=True)
    read = _Reader(state, device, dtype, Int8Convolution if in_int8 else Convolution)
    layers = _layers(read)
    projection = [each.to(device) for each in read.normalised("last_linear", "last_bn")]

    def project(x: Features) -> Tensor:
        features = _in_turn(layers, x)
        assert isinstance(features, Tensor)
        return functional.normalize(functional.linear(features.float().mean((2, 3)), *projection))

    def in_floats(chips: Tensor) -> Tensor:
        return project((chips - 127.5).mul_(1 / 128).to(dtype, memory_format=torch.channels_last))

    def in_levels(chips: Tensor) -> Tensor:
        # The weights are laid out anew for each size of batch, so there are only two.
        padded = functional.pad(chips, (0, 0) * 3 + (0, -len(chips) % FEW_CHIPS))
        values = padded.round().to(torch.uint8, memory_format=torch.channels_last)
        whole, rest = divmod(len(values), CPU_CHIPS)
        batches = values.split([CPU_CHIPS] * whole + [FEW_CHIPS] * (rest // FEW_CHIPS))
        embeddings = [project(Levels(batch, torch.full((3,), 1 / 128), zero=128)) for batch in batches]
        return torch.cat(embeddings)[: len(chips)]

    embed = _Calibrated(in_floats, in_levels) if in_int8 else in_floats
    return EmbeddingNetwork(SIZE, LANDMARKS, embed, box_scale=box_scale)


class _Calibrated:
    """Embeds in 8 bits, unless these weights fare badly in them. The first call sets the levels."""

    def __init__(self, in_floats: Callable[[Tensor], Tensor], in_levels: Callable[[Tensor], Tensor]) -> None:
        self.in_floats = in_floats
        self.in_levels = in_levels
        self._agrees: bool | None = None
        self._lock = threading.Lock()

    def __call__(self, chips: Tensor) -> Tensor:
        with self._lock:
            if self._agrees is None:
                examples = _examples()
                agreement = float((self.in_floats(examples) * self.in_levels(examples)).sum(1).min())
                log.debug("FaceNet in 8 bits agrees with floats by %.4f", agreement)
                self._agrees = agreement >= LEAST_AGREEMENT
        return self.in_levels(chips) if self._agrees else self.in_floats(chips)


def _examples() -> Tensor:
    """One portrait as it is, dim, harsh and mirrored, and upside down."""
    with Image.open(packaged_file("matplotlib", "mpl-data/sample_data/grace_hopper.jpg")) as portrait:
        face = torch.from_numpy(np.array(portrait.resize((SIZE, SIZE), box=PORTRAIT_FACE))).permute(2, 0, 1).float()
    return torch.stack([face, 0.4 * face, (1.6 * face).clamp(max=255).flip(2), face.flip(1)]).round()


def _layers(read: "_Reader") -> list[Layer]:
    return [
        read.convolution("conv2d_1a", stride=2, pads=False),
        read.convolution("conv2d_2a", pads=False),
        read.convolution("conv2d_2b"),
        halve,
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


def _in_turn(layers: Sequence[Layer], x: Features) -> Features:
    for layer in layers:
        x = layer(x)
    return x


def _side_by_side(branches: Sequence[Sequence[Layer]], x: Features) -> Features:
    return concatenate([_in_turn(branch, x) for branch in branches])


class _Reader:
    """Makes layers of the weights, by their names in facenet-pytorch."""

    def __init__(
        self, state: dict[str, Tensor], device: torch.device, dtype: torch.dtype, kind: type[Convolution]
    ) -> None:
        self.state = state
        self.device = device
        self.dtype = dtype
        self.kind = kind

    def normalised(self, layer: str, norm: str) -> tuple[Tensor, Tensor]:
        """The weight and bias of a layer, with the batch normalisation after it."""
        weight = self.state[f"{layer}.weight"]
        gain = self.state[f"{norm}.weight"] * (self.state[f"{norm}.running_var"] + EPSILON).rsqrt()
        bias = self.state[f"{norm}.bias"] - gain * self.state[f"{norm}.running_mean"]
        return weight.mul_(gain.view(-1, *[1] * (weight.ndim - 1))), bias

    def convolution(self, name: str, stride: int = 1, pads: bool = True) -> Layer:
        weight, bias = (each.to(self.device, self.dtype) for each in self.normalised(f"{name}.conv", f"{name}.bn"))
        return self.kind(weight, bias, stride, pads)

    def residual(self, block: str, depths: Sequence[int], scale: float, relu: bool = True) -> Layer:
        branches = [[self.convolution(name) for name in names] for names in _branches(block, depths)]
        mixing = (self.state[f"{block}.conv2d.{part}"].mul_(scale) for part in ("weight", "bias"))
        weight, bias = (each.to(self.device, self.dtype) for each in mixing)
        mix = self.kind(weight, bias, relu=relu)
        return lambda x: mix(_side_by_side(branches, x), shortcut=x)

    def reduction(self, block: str, depths: Sequence[int]) -> Layer:
        branches = [
            [*map(self.convolution, names), self.convolution(last, stride=2, pads=False)]
            for *names, last in _branches(block, depths)
        ]
        return partial(_side_by_side, [*branches, [halve]])


def _branches(block: str, depths: Sequence[int]) -> list[list[str]]:
    """The names of each branch's convolutions."""
    return [
        [f"{block}.branch{branch}" + (f".{layer}" if depth > 1 else "") for layer in range(depth)]
        for branch, depth in enumerate(depths)
    ]

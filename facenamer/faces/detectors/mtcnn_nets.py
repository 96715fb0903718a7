"""MTCNN's three networks (Zhang et al. 2016), with the weights that facenet-pytorch ships.

They compute what facenet-pytorch's PNet, RNet and ONet do, about twice as fast on a CPU. Its package is not
imported, since that takes seconds.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.runtime import in_few_shapes
from facenamer.faces.weights import packaged_file

POOLS = {"pnet": (2, 0, 0), "rnet": (3, 3, 0), "onet": (3, 3, 2, 0)}  # the window after each convolution; 0 is none


class Net:
    """Pixels [n, rgb, h, w] in 0..255 to [n, (rows, columns for pnet), (face logit, 4 box shifts, 10 landmarks)]."""

    def __init__(self, name: str, device: torch.device) -> None:
        path = packaged_file("facenet_pytorch", f"data/{name}.pt")
        state: dict[str, Tensor] = torch.load(path, device, weights_only=True)
        depth = len(POOLS[name])
        self.layers = [
            (
                state[f"conv{n}.weight"].contiguous(memory_format=torch.channels_last),
                state[f"conv{n}.bias"],
                state[f"prelu{n}.weight"],
                pool,
            )
            for n, pool in enumerate(POOLS[name], 1)
        ]
        dense = (f"dense{depth + 1}.weight", f"dense{depth + 1}.bias", f"prelu{depth + 1}.weight")
        self.dense = [state[key] for key in dense if key in state]
        heads = sorted(key.removesuffix(".bias") for key in state if "_" in key and key.endswith(".bias"))
        weight = torch.cat([state[f"{head}.weight"].flatten(1) for head in heads])
        bias = torch.cat([state[f"{head}.bias"] for head in heads])
        # A softmax over two classes is the sigmoid of their difference.
        self.head = [torch.cat([rows[1:2] - rows[:1], rows[2:]]) for rows in (weight, bias)]

    def __call__(self, pixels: Tensor) -> Tensor:
        return in_few_shapes(self._forward, pixels)

    def _forward(self, pixels: Tensor) -> Tensor:
        x = (pixels - 127.5).mul_(1 / 128).contiguous(memory_format=torch.channels_last)
        for weight, bias, slope, pool in self.layers:
            x = _prelu(functional.conv2d(x, weight, bias).permute(0, 2, 3, 1), slope)
            x = (_max_pool(x, pool) if pool else x).permute(0, 3, 1, 2)
        if not self.dense:
            return functional.linear(x.permute(0, 2, 3, 1), *self.head)
        weight, bias, slope = self.dense
        hidden = functional.linear(x.permute(0, 3, 2, 1).flatten(1), weight, bias)
        return functional.linear(functional.prelu(hidden, slope), *self.head)


def _prelu(x: Tensor, slope: Tensor) -> Tensor:
    """On [n, h, w, channel], a whole row at a time: ten channels are too few for the CPU's vector units."""
    width, channels = x.shape[2:]
    return functional.prelu(x.reshape(-1, width * channels), slope.expand(width, -1).flatten()).view(x.shape)


def _max_pool(x: Tensor, window: int) -> Tensor:
    """max_pool2d with stride 2 and ceil_mode on [n, h, w, channel], without the indices that it always computes."""
    for axis in (1, 2):
        count = math.ceil((x.shape[axis] - window) / 2) + 1
        first, *others = (x[(slice(None),) * axis + (slice(at, at + 2 * count - 1, 2),)] for at in range(window))
        x = torch.maximum(first, others.pop(0)) if others[0].shape == first.shape else first.clone()
        for other in others:  # the last window may hang over the edge
            x.narrow(axis, 0, other.shape[axis]).clamp_(min=other)
    return x

"""MTCNN's three networks (Zhang et al. 2016), with the weights that facenet-pytorch ships.

They compute what facenet-pytorch's PNet, RNet and ONet do, about twice as fast on a CPU. Its package is not
imported, since that takes seconds.
"""

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.runtime import in_few_shapes
from facenamer.faces.weights import packaged_file

POOLS = {"pnet": (2, 0, 0), "rnet": (3, 3, 0), "onet": (3, 3, 2, 0)}  # the window after each convolution; 0 is none
VECTOR = 16  # channels that a CPU works on at once


class Net:
    """Pixels [n, rgb, h, w] in 0..255 to [n, (rows, columns for pnet), (face logit, 4 box shifts, 10 landmarks)]."""

    def __init__(self, name: str, device: torch.device) -> None:
        path = packaged_file("facenet_pytorch", f"data/{name}.pt")
        state: dict[str, Tensor] = torch.load(path, "cpu", weights_only=True)
        # The first layer takes over the scaling of pixels to (pixel - 127.5) / 128.
        state["conv1.weight"] /= 128
        state["conv1.bias"] -= 127.5 * state["conv1.weight"].sum((1, 2, 3))
        if name == "rnet":
            _widen_first_layer(state)
        state = {key: value.to(device) for key, value in state.items()}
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
        x = pixels.contiguous(memory_format=torch.channels_last)
        for weight, bias, slope, pool in self.layers:
            x = functional.conv2d(x, weight, bias)
            if len(slope) < VECTOR:
                x = _pooled_prelu(x, slope)
            else:
                x = functional.prelu(x, slope)
                x = _pooled(x, pool) if pool else x
        if not self.dense:
            weight, bias = self.head
            windows = x.permute(0, 2, 3, 1).flatten(0, 2)
            by_output = torch.addmm(bias[:, None], weight, windows.T)  # twice as fast as `linear`, for five outputs
            return by_output.T.unflatten(0, (len(x), *x.shape[2:]))
        weight, bias, slope = self.dense
        hidden = functional.linear(x.permute(0, 3, 2, 1).flatten(1), weight, bias)
        return functional.linear(functional.prelu(hidden, slope), *self.head)


def _widen_first_layer(state: dict[str, Tensor]) -> None:
    """Adds channels of zeros until they fill whole vectors, in which a CPU pools several times as fast."""
    spare = -len(state["conv1.bias"]) % VECTOR
    for key in ("conv1.weight", "conv1.bias", "prelu1.weight"):
        state[key] = torch.cat([state[key], torch.zeros_like(state[key][:spare])])
    state["conv2.weight"] = functional.pad(state["conv2.weight"], (0, 0, 0, 0, 0, spare))


def _pooled(x: Tensor, window: int) -> Tensor:
    """A max pool with stride 2 and ceil_mode. On a CPU, torch's own spends most of its time on unused indices."""
    if x.device.type != "cpu" or window != 3 or x.shape[2] % 2 or x.shape[3] % 2:
        return functional.max_pool2d(x, window, 2, ceil_mode=True)
    for _ in ("rows", "columns"):
        most = torch.maximum(x[:, :, 0::2], x[:, :, 1::2])
        most[:, :, :-1].clamp_(min=x[:, :, 2::2])
        x = most.mT
    return x


def _pooled_prelu(x: Tensor, slope: Tensor) -> Tensor:
    """PReLU, and a max pool of 2 x 2 with ceil_mode, a whole row at a time: pnet's ten channels fill no vector."""
    count, channels, height, width = x.shape
    rows = x.permute(0, 2, 3, 1).reshape(-1, width * channels)
    x = functional.prelu(rows, slope.repeat(width)).view(count, height, width, channels)
    if height % 2 or width % 2:
        x = functional.pad(x, (0, 0, 0, width % 2, 0, height % 2), value=-torch.inf)
    x = torch.maximum(x[:, ::2], x[:, 1::2])
    return torch.maximum(x[:, :, ::2], x[:, :, 1::2]).permute(0, 3, 1, 2)

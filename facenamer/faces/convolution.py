"""Convolutions for inference, each with the sum and the ReLU that follow it, in floats or in 8 bits.

What a ReLU gives is never negative, so a byte holds it as one of 256 levels, up to the highest value seen on some
example pictures. Weights have 255 levels for each output channel. A CPU with VNNI multiplies those twice as fast as
bfloat16, and four times as fast as float32.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.faces.runtime import cpu_abilities

HEADROOM = 1.2  # over the examples' highest value


class Levels(NamedTuple):
    """The numbers (values - zero) * step."""

    values: Tensor  # uint8 [n, channel, height, width], channels last
    step: Tensor  # [channel]
    zero: int = 0

    def floats(self) -> Tensor:
        return (self.values.float() - self.zero).mul_(self.step[:, None, None])


Features = Tensor | Levels


def is_int8_quick(device: torch.device) -> bool:
    """Without VNNI, sums of products overflow. The operators are those that torch.compile uses, and are private."""
    has_vnni = device.type == "cpu" and any(cpu_abilities().get(name) for name in ("avx512_vnni", "avx_vnni"))
    names = ("qconv_prepack", "qconv_pointwise", "qconv2d_pointwise")
    return has_vnni and torch.backends.mkldnn.is_available() and all(hasattr(torch.ops.onednn, name) for name in names)


class Convolution:
    """relu(conv(x) + shortcut), on channels-last batches."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: int = 1, pads: bool = True, relu: bool = True) -> None:
        self.weight = weight.contiguous(memory_format=torch.channels_last)
        self.bias = bias
        self.stride = [stride, stride]
        self.padding = [side // 2 * pads for side in weight.shape[2:]]
        self.relu = relu

    def __call__(self, x: Features, shortcut: Features | None = None) -> Features:
        assert isinstance(x, Tensor) and not isinstance(shortcut, Levels)
        x = functional.conv2d(x, self.weight, self.bias, self.stride, self.padding)
        x = x if shortcut is None else x.add_(shortcut)
        return x.relu_() if self.relu else x


class _Packed(NamedTuple):
    weight: Tensor
    step: Tensor  # [output channel]
    zero: Tensor


class Int8Convolution(Convolution):
    """Floats are its examples, and come first. Levels then give levels or, without a ReLU, floats."""

    step = 1e-6  # of its output

    @cached_property
    def _packed(self) -> dict[tuple[int, ...], _Packed]:
        """The best layout depends on the batch's shape and the number of threads."""
        return {}

    def __call__(self, x: Features, shortcut: Features | None = None) -> Features:
        if isinstance(x, Tensor):
            example = super().__call__(x, shortcut)
            assert isinstance(example, Tensor)
            self.step = max(self.step, HEADROOM * float(example.amax()) / 255)
            return example
        assert not isinstance(shortcut, Tensor)
        packed = self._packed_for(x)
        operands = (x.values, 1.0, x.zero, packed.weight, packed.step, packed.zero)
        form = (self.bias, self.stride, self.padding, [1, 1], 1)
        if not self.relu:
            floats = torch.ops.onednn.qconv_pointwise(*operands, *form, 1.0, 0, torch.float32, "none", [], "")
            return floats if shortcut is None else floats.add_(shortcut.floats())
        output = (self.step, 0, None)
        if shortcut is None:
            values = torch.ops.onednn.qconv_pointwise(*operands, *form, *output, "relu", [], "")
        else:
            summed, step = _with_one_step(shortcut)  # which is overwritten
            values = torch.ops.onednn.qconv2d_pointwise.binary(
                *operands, summed, *form, *output, step, 0, "sum", 1.0, "relu", [], ""
            )
        return Levels(values, torch.full_like(self.bias, self.step))

    def _packed_for(self, x: Levels) -> _Packed:
        key = (*x.values.shape, torch.get_num_threads())
        if key not in self._packed:
            weight = self.weight * x.step[:, None, None]
            step = weight.abs().amax((1, 2, 3)).clamp_(min=1e-12) / 127
            levels = weight.div_(step[:, None, None, None]).round_().char().contiguous()
            form = (self.stride, self.padding, [1, 1], 1, list(x.values.shape))
            laid_out = torch.ops.onednn.qconv_prepack(levels, step, 1.0, x.zero, *form)
            self._packed[key] = _Packed(laid_out, step, torch.zeros(len(step), dtype=torch.long))
        return self._packed[key]


def concatenate(parts: Sequence[Features]) -> Features:
    """Along the channels."""
    if levels := [part for part in parts if isinstance(part, Levels)]:
        return Levels(torch.cat([part.values for part in levels], 1), torch.cat([part.step for part in levels]))
    return torch.cat([part for part in parts if isinstance(part, Tensor)], 1)


def halve(x: Features) -> Features:
    """A max pool of 3 x 3 with stride 2."""
    if isinstance(x, Tensor):
        return functional.max_pool2d(x, 3, 2)
    values = x.values
    for axis in (2, 3):  # max_pool2d is slow on bytes
        first, second, third = values.unfold(axis, 3, 2).unbind(-1)
        values = torch.maximum(torch.maximum(first, second), third)
    return x._replace(values=values)


def _with_one_step(x: Levels) -> tuple[Tensor, float]:
    least, most = map(float, x.step.aminmax())
    return x.values if least == most else x.floats().div_(most).round_().byte(), most

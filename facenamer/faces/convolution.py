"""A convolution for inference, with the sum and the ReLU that follow it."""

import torch
from torch import Tensor
from torch.nn import functional


class Convolution:
    """On channels-last batches, to relu(conv(x) + shortcut).

    On a CPU, torch lays the weights out for oneDNN anew in every call, which is a quarter of a deep network's time.
    The operators that torch.compile would choose do it once, and need no compiling. The best layout depends on the
    batch's shape, so batches should have one size.
    """

    def __init__(self, weight: Tensor, bias: Tensor, stride: int = 1, pads: bool = True, relu: bool = True) -> None:
        self.weight = weight.contiguous(memory_format=torch.channels_last)
        self.bias = bias
        self.stride = [stride, stride]
        self.padding = [side // 2 * pads for side in weight.shape[2:]]
        self.relu = relu
        self.is_packed = weight.device.type == "cpu" and _has_packed_operators()
        self._packed: dict[tuple[int, ...], Tensor] = {}  # the latest only

    def __call__(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        if not self.is_packed:
            x = functional.conv2d(x, self.weight, self.bias, self.stride, self.padding)
            x = x if shortcut is None else x.add_(shortcut)
            return x.relu_() if self.relu else x
        fused = torch.ops.mkldnn._convolution_pointwise
        convolution = (self._weight_for(x), self.bias, self.padding, self.stride, [1, 1], 1)
        if shortcut is None:
            return fused.default(x, *convolution, "relu" if self.relu else "none", [], "")
        return fused.binary(x, shortcut, *convolution, "add", None, "relu" if self.relu else None, [], None)

    def _weight_for(self, x: Tensor) -> Tensor:
        key = (*x.shape, torch.get_num_threads())
        packed = self._packed.get(key)
        if packed is None:
            packed = torch.ops.mkldnn._reorder_convolution_weight(
                self.weight, self.padding, self.stride, [1, 1], 1, x.shape
            )
            self._packed = {key: packed}
        return packed


def _has_packed_operators() -> bool:
    """They are private to torch, and so may go."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    names = ("_reorder_convolution_weight", "_convolution_pointwise")
    return is_x86 and torch.backends.mkldnn.is_available() and all(hasattr(torch.ops.mkldnn, name) for name in names)

"""How the networks run on a device: in which precision, and in what batches."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

CPU_CHIPS = 16  # in a batch for the embedder
Result = TypeVar("Result")


def quick_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware says that it computes in it."""
    if device.type == "cuda":
        return torch.float16
    has_bfloat16 = device.type == "cpu" and cpu_abilities().get("avx512_bf16")
    return torch.bfloat16 if has_bfloat16 and torch.backends.mkldnn.is_available() else torch.float32


def cpu_abilities() -> dict[str, object]:
    """Older releases of torch cannot say, and stay with float32."""
    return getattr(torch.cpu, "get_capabilities", dict)()


@contextmanager
def true_float32() -> Iterator[None]:
    """Keep cuDNN from rounding float32 convolutions to ten bits, as it does by default.

    Newer torch has `fp32_precision` beside `allow_tf32`, and raises when the older flag is read while they disagree.
    """
    cudnn = torch.backends.cudnn
    operators = [getattr(cudnn, name) for name in ("conv", "rnn") if hasattr(cudnn, name)]
    with ExitStack() as undo:
        for operator in operators:
            undo.callback(setattr, operator, "fp32_precision", operator.fp32_precision)
        with suppress(RuntimeError):
            undo.callback(setattr, cudnn, "allow_tf32", cudnn.allow_tf32)
            cudnn.allow_tf32 = False
        for operator in operators:
            operator.fp32_precision = "ieee"
        yield


def keep_freed_memory() -> None:
    """Halves the cost of a network on Linux, where each large tensor is otherwise mapped and zeroed anew.

    Once glibc has freed a mapped block, of up to 32 MB, it serves smaller ones from memory that it keeps.
    """
    torch.empty(31 << 20, dtype=torch.uint8)


def upload(values: np.ndarray, device: torch.device) -> Tensor:
    """A small array on the device. CUDA takes its copy at once, so there is no need to wait for the work before it."""
    return torch.from_numpy(values).to(device, non_blocking=device.type == "cuda")


def is_out_of_memory(error: BaseException) -> bool:
    """CUDA has an error type for it. MPS, cuDNN, cuBLAS and ONNX Runtime only say so."""
    said = str(error).lower()
    return isinstance(error, torch.OutOfMemoryError) or any(
        words in said for words in ("out of memory", "alloc_failed", "failed to allocate")
    )


def in_few_shapes(network: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
    """cuDNN plans anew for every shape that it meets, so on CUDA a batch is padded to a power of two."""
    rows = len(batch)
    padding = (1 << (rows - 1).bit_length()) - rows if batch.is_cuda else 0
    return network(torch.cat([batch, batch[:padding]]))[:rows] if padding else network(batch)


class Batcher:
    """Runs a function over rows in batches. When memory runs out, the batch is halved for good."""

    def __init__(self, device: torch.device, on_cpu: int, on_gpu: int) -> None:
        self.size = on_cpu if device.type == "cpu" else on_gpu  # a CPU is quickest while a batch fits its cache

    def __call__(self, function: Callable[..., Result], *columns: Tensor) -> list[Result]:
        results = []
        done = 0
        while done < len(columns[0]):
            size = min(self.size, len(columns[0]) - done)
            try:
                batch = columns if size == len(columns[0]) else [column[done : done + size] for column in columns]
                results.append(function(*batch))
                done += size
            except Exception as error:
                if size == 1 or not is_out_of_memory(error):
                    raise
                self.size = size // 2
        return results

"""A pretended CUDA device, on which the GPU's code and batch sizes run without a GPU. It says nothing about speed.

Its tensors lie on the CPU, and their memory is marked. As on a real one, an operation refuses tensors of two devices,
and NumPy cannot read them. It counts every operation that torch dispatches, views and those on the host too, and every
point at which the host would wait for the device.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from facenamer.faces.runtime import quick_dtype
from facenamer.support.device import pick_device
from facenamer.video import gpu_pictures, pyav_decoder

GPU = torch.device("cuda", 99)  # no real one, so that tensors cached for it never reach one
CPU = torch.device("cpu")
# The host needs their results, or their results' sizes.
WAITING = {
    "item",
    "_local_scalar_dense",
    "is_nonzero",
    "equal",
    "nonzero",
    "nonzero_numpy",
    "masked_select",
    "bincount",
}
WAITING |= {"repeat_interleave", "_unique2", "unique_dim", "unique_consecutive", "linalg_inv", "linalg_solve"}
INDEXING = {"__getitem__", "__setitem__"}
MAY_MIX = {"_has_compatible_shallow_copy_type", "__set__"}  # how a module moves its weights


@dataclass
class Counts:
    """By name. Each thread has counters of its own, so that none loses another's counts."""

    by_thread: list[tuple[Counter, Counter]] = field(default_factory=list)

    @property
    def operations(self) -> Counter:
        return sum((operations for operations, _ in self.by_thread), Counter())

    @property
    def waits(self) -> Counter:
        return sum((waits for _, waits in self.by_thread), Counter())


def is_on_gpu(tensor: Tensor) -> bool:
    return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def _marked(result: object, on_gpu: bool = True) -> object:
    for tensor in _tensors(result):
        tensor.untyped_storage().is_on_gpu = on_gpu
    return result


def _tensors(*values: object) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


class _Operations(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operations, self.waits = Counter(), Counter()
        self.is_for_gpu = False  # the call that is running

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name = operation.overloadpacket.__name__
        self.operations[name] += 1
        if self.is_for_gpu and name in WAITING:
            self.waits[name] += 1
        return operation(*args, **kwargs or {})


class _Devices(TorchFunctionMode):
    def __init__(self, counter: _Operations) -> None:
        super().__init__()
        self.counter = counter

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
        if name in ("to", "cpu"):
            return self._moved(args[0], args[1:] or [CPU] * (name == "cpu"), kwargs)
        places = {is_on_gpu(tensor) for tensor in _tensors(args, kwargs) if tensor.ndim or is_on_gpu(tensor)}
        if True in places and name in ("device", "is_cuda"):
            return GPU if name == "device" else True
        if kwargs.get("device") is not None:
            places = {torch.device(kwargs["device"]).type == "cuda"}
            kwargs["device"] = CPU if True in places else kwargs["device"]
        if kwargs.get("pin_memory"):
            kwargs["pin_memory"] = False
        if True not in places or name in MAY_MIX:
            return function(*args, **kwargs)
        self._check(name, args, kwargs, is_mixed=False in places)
        self.counter.is_for_gpu = True
        try:
            result = function(*args, **kwargs)
        finally:
            self.counter.is_for_gpu = False
        return result if name == "copy_" else _marked(result)

    def _check(self, name: str, args: tuple, kwargs: dict, is_mixed: bool) -> None:
        if name in ("numpy", "__array__"):
            raise TypeError("NumPy cannot read a tensor on the GPU")
        if name in INDEXING and is_on_gpu(args[0]):
            indices = args[1] if isinstance(args[1], tuple) else args[1:2]
            is_masked = any(index.dtype == torch.bool for index in _tensors(indices))
            has_host_index = is_mixed or any(isinstance(index, list | np.ndarray) for index in indices)
            must_wait = is_masked or has_host_index
        elif name == "copy_":
            must_wait = is_mixed and not kwargs.get("non_blocking")
        elif is_mixed:
            raise RuntimeError(f"{name} got tensors on the GPU and on the CPU")
        else:
            must_wait = name in ("tolist", "tensor", "as_tensor", "new_tensor")
        self.counter.waits[name] += must_wait

    def _moved(self, tensor: Tensor, args: tuple, kwargs: dict) -> Tensor:
        device, dtype, non_blocking, memory_format = torch._C._nn._parse_to(*args, **kwargs)
        to_gpu = is_on_gpu(tensor) if device is None else device.type == "cuda"
        crosses = to_gpu != is_on_gpu(tensor)
        self.counter.waits["upload" if to_gpu else "download"] += crosses and not (to_gpu and non_blocking)
        dtype = quick_dtype(CPU) if dtype == torch.float16 else dtype  # few CPUs compute in float16
        form = {"dtype": dtype or tensor.dtype, "memory_format": memory_format or torch.preserve_format}
        return _marked(tensor.to(CPU if to_gpu else device, copy=crosses, **form), to_gpu)


@contextmanager
def simulated_gpu() -> Iterator[Counts]:
    """Inside, `device=cuda` works, in this thread and in those that start."""
    counts = Counts()
    run = threading.Thread.run

    @contextmanager
    def in_this_thread() -> Iterator[None]:
        counter = _Operations()
        counts.by_thread.append((counter.operations, counter.waits))
        with counter, _Devices(counter):
            yield

    def synchronize(device: object = None) -> None:
        counts.by_thread.append((Counter(), Counter(synchronize=1)))

    with ExitStack() as stack:
        stack.enter_context(patch.object(threading.Thread, "run", lambda thread: in_this_thread()(run)(thread)))
        stack.enter_context(
            patch.multiple(
                torch.cuda,
                is_available=lambda: True,
                current_device=lambda: GPU.index,
                set_device=lambda device: None,
                synchronize=synchronize,
            )
        )
        stack.enter_context(_simulated_decoder())
        stack.enter_context(in_this_thread())
        pick_device.cache_clear()
        stack.callback(pick_device.cache_clear)
        yield counts


@contextmanager
def _simulated_decoder() -> Iterator[None]:
    """With `hardware_decoding`, frames come as NV12 planes on the device, as they do from NVDEC."""
    decoded = pyav_decoder._SegmentDecoder._decoded
    planes_of = gpu_pictures.planes_of

    def as_nv12(decoder, *arguments):
        for frame in decoded(decoder, *arguments):
            is_supported = decoder.may_use_hardware and frame.picture.format.name == "yuv420p"
            yield frame._replace(picture=frame.picture.reformat(format="nv12", threads=1)) if is_supported else frame

    with (
        patch.multiple(pyav_decoder._SegmentDecoder, _decoded=as_nv12, _on_hardware=lambda decoder: None),
        patch.object(gpu_pictures, "is_nv12_on_gpu", lambda picture: picture.format.name == "nv12"),
        patch.object(gpu_pictures, "planes_of", lambda picture: _marked(planes_of(picture))),
    ):
        yield

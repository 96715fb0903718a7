"""Networks that turn an aligned face into a descriptor."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.errors import InputError
from facenamer.footage import Floats

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Embedder:
    size: int  # of a chip's side
    template: Floats  # [5, 2], where the landmarks belong in a chip that runs from -1 to 1
    dim: int
    embed: "Callable[[torch.Tensor], torch.Tensor]"  # float chips [face, rgb, size, size] in 0..255 to [face, dim]


def load_embedder(name: str, weights: Path, device: "torch.device", dtype: "torch.dtype | None" = None) -> Embedder:
    from importlib import import_module

    from facenamer.faces.runtime import is_out_of_memory, quick_dtype

    module = import_module(f"{__name__}.{name}")
    try:
        return module.load(weights, device, dtype or quick_dtype(device))
    except Exception as error:  # each format's reader has errors of its own
        if isinstance(error, InputError | ImportError) or is_out_of_memory(error):
            raise
        reason = str(error).strip().partition("\n")[0][:120]
        raise InputError(f"{weights}: not weights for embedder={name}, or damaged ({reason})") from error

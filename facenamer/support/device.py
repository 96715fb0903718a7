"""Which device does the work."""

import torch

from facenamer.errors import InputError


def pick_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, is_present in present.items() if is_present))
    if not present[name]:
        raise InputError(f"device={name}: torch finds no such device here; use device=auto or device=cpu")
    return torch.device(name)

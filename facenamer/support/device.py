"""Which device does the work."""

import logging
from functools import cache

import torch

from facenamer.errors import InputError

ABSENT = "torch finds no such device here"
log = logging.getLogger(__name__)


@cache
def pick_device(name: str) -> torch.device:
    """`auto` is the first of CUDA, MPS and the CPU that works."""
    if name != "auto":
        if fault := _fault(name):
            raise InputError(f"device={name}: {fault}; use device=auto or device=cpu")
        return torch.device(name)
    for kind in ("cuda", "mps"):
        if not (fault := _fault(kind)):
            return torch.device(kind)
        if fault != ABSENT:
            log.warning("device=%s is passed over: %s", kind, fault)
    return torch.device("cpu")


def _fault(kind: str) -> str | None:
    if (kind == "cuda" and not torch.cuda.is_available()) or (kind == "mps" and not torch.backends.mps.is_available()):
        return ABSENT
    try:
        # A GPU counts as available even if this build of torch has no code for it. Only running some tells.
        torch.ones(1, device=kind).add(1).item()
    except RuntimeError as error:
        return f"torch {torch.__version__} cannot run on it ({str(error).strip().splitlines()[0]})"
    return None

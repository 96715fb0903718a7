"""Threads that decode the segments which advance in step."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


class Lanes:
    """The nth item always goes to the nth thread, since a decoder may keep its state in its thread."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._threads: list[ThreadPoolExecutor] = []

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """It returns or raises only when all have ended."""
        if len(items) == 1:
            return [function(items[0])]
        while len(self._threads) < len(items):
            self._threads.append(ThreadPoolExecutor(1, "decoding", enter_device, (self.device,)))
        in_mode = torch.inference_mode()(function)
        futures = [thread.submit(in_mode, item) for thread, item in zip(self._threads, items, strict=False)]
        wait(futures)
        return [future.result() for future in futures]

    def close(self) -> None:
        while self._threads:
            self._threads.pop().shutdown()


def enter_device(device: torch.device) -> None:
    """Makes torch's context current in a new thread, for the decoder to share."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.cuda.synchronize(device)

"""Where the time goes."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

STAGES = ("decode", "search", "follow", "link", "lips", "describe")


class StageTimer:
    """Seconds spent in each stage, summed over the threads. Time in an inner stage counts for that one alone."""

    def __init__(self) -> None:
        self.seconds = dict.fromkeys(STAGES, 0.0)
        self._started = time.perf_counter()
        self._lock = threading.Lock()
        self._thread = threading.local()

    def __str__(self) -> str:
        return json.dumps(self.seconds | {"wall": time.perf_counter() - self._started})

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        outer = getattr(self._thread, "stage", None)
        self._thread.stage = stage
        started = time.perf_counter()
        try:
            yield
        finally:
            spent = time.perf_counter() - started
            self._thread.stage = outer
            with self._lock:
                self.seconds[stage] += spent
                if outer:
                    self.seconds[outer] -= spent

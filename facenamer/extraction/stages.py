"""Where the time goes."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

STAGES = ("decode", "search", "follow", "link", "lips", "describe")


class Stages:
    """Seconds spent in each stage, summed over the threads. Time in an inner stage counts for that one alone."""

    def __init__(self) -> None:
        self.seconds, self._started = dict.fromkeys(STAGES, 0.0), time.perf_counter()
        self._lock, self._thread = threading.Lock(), threading.local()

    def __str__(self) -> str:
        return json.dumps(self.seconds | {"wall": time.perf_counter() - self._started})

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        outer, self._thread.name = getattr(self._thread, "name", None), name
        started = time.perf_counter()
        try:
            yield
        finally:
            spent, self._thread.name = time.perf_counter() - started, outer
            with self._lock:
                self.seconds[name] += spent
                if outer:
                    self.seconds[outer] -= spent

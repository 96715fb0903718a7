"""Where the time goes."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class Stages:
    """Seconds spent in each named stage, summed over the threads. Time in an inner stage counts for that one alone."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = Counter()  # type: ignore[assignment]
        self._lock, self._thread = threading.Lock(), threading.local()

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

"""Keeping what a job says, for its run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

LIBRARY = logging.getLogger("facenamer")


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.notices: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.notices.append(record.getMessage())
        # Any handler silences Python's last resort, and a program without logging must still see warnings.
        is_alone = len(LIBRARY.handlers) == 1 and not logging.root.handlers
        if is_alone and logging.lastResort and record.levelno >= logging.WARNING:
            logging.lastResort.handle(record)


@contextmanager
def recording() -> Iterator[list[str]]:
    """Collect what the library says inside the block."""
    recorder = _Recorder()
    level = LIBRARY.level
    LIBRARY.setLevel(min(LIBRARY.getEffectiveLevel(), logging.INFO))
    LIBRARY.addHandler(recorder)
    try:
        yield recorder.notices
    finally:
        LIBRARY.removeHandler(recorder)
        LIBRARY.setLevel(level)

"""What the user sees while a command works, and its tables."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from facenamer.progress import Advance, reporting_to
from facenamer.support.wording import printable

BAR_DELAY_S = 1.0
LOG_INTERVAL_S = 30.0  # between redraws of a bar that goes to a file


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(record.getMessage()), file=sys.stderr)


@contextmanager
def _bar(task: str, total: float, unit: str) -> Iterator[Advance]:
    from tqdm import tqdm

    interval_s = 0.2 if sys.stderr.isatty() else LOG_INTERVAL_S
    layout = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} {unit} [{elapsed}<{remaining}]" if total else None
    timing = {"delay": max(BAR_DELAY_S, interval_s), "mininterval": interval_s, "maxinterval": LOG_INTERVAL_S}
    with tqdm(desc=printable(task), total=total or None, unit=unit, bar_format=layout, leave=False, **timing) as bar:
        yield lambda amount: bar.update(min(amount, total - bar.n) if total else amount)


@contextmanager
def showing_work() -> Iterator[None]:
    """Show the library's notices and progress on standard error."""
    logger = logging.getLogger("facenamer")
    handler = _Notices()
    level = logger.level
    handlers = logger.handlers
    propagate = logger.propagate
    logger.setLevel(logging.INFO)
    logger.handlers = [handler]
    logger.propagate = False  # Hydra's root logger would say it all again
    try:
        with reporting_to(_bar):
            yield
    finally:
        logger.setLevel(level)
        logger.handlers = handlers
        logger.propagate = propagate


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """The first `text_columns` are set left, and the rest, which are figures, right."""
    cells = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (f"{cell:{'<' if index < text_columns else '>'}{widths[index]}}" for index, cell in enumerate(row))
        print("  ".join(padded).rstrip())


def clock(seconds: float) -> str:
    whole = round(seconds)
    return f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"

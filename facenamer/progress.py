"""One hook for progress. The library reports to it, and the command line draws it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], object]
Reporter = Callable[[str, float, str], AbstractContextManager[Advance]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


def progress(task: str, total: float, unit: str) -> AbstractContextManager[Advance]:
    """Open a task, and give the function to call with each amount of it that gets done."""
    reporter = _reporter.get()
    return reporter(task, total, unit) if reporter else nullcontext(lambda amount: None)


@contextmanager
def reporting_to(reporter: Reporter) -> Iterator[None]:
    """Send the progress of the work inside the block to `reporter(task, total, unit)`."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)

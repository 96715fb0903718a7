"""What a method that iterates gives after each step, and how the job scores it. Imports no torch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from facenamer.episode import Naming

Figures = dict[str, float]
Scorer = Callable[[Naming], Figures]

_scorer: ContextVar[Scorer | None] = ContextVar("scorer", default=None)


@dataclass(frozen=True)
class Step:
    figures: Figures  # the method's own, such as its objective
    naming: Callable[[], Naming]  # the names if it stopped here; worked out only to be scored


def scorer() -> Scorer | None:
    """What compares a namer's answer with the truth, if the job has any. The figures only go to the log."""
    return _scorer.get()


@contextmanager
def scored_by(score: Scorer | None) -> Iterator[None]:
    token = _scorer.set(score)
    try:
        yield
    finally:
        _scorer.reset(token)

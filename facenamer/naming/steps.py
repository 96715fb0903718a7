"""What a method that iterates gives after each step, and how the job scores it. Imports no torch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from facenamer.episode import Naming
from facenamer.settings.training import TrainingSettings

Figures = dict[str, float]
Scorer = Callable[[Naming], Figures]

# A solver has no gradients, and runs in one process at full precision.
SOLVER_ARGUMENTS = {
    "max_epochs",
    "max_steps",
    "max_time",
    "fast_dev_run",
    "callbacks",
    "deterministic",
    "enable_progress_bar",
}

_scorer: ContextVar[Scorer | None] = ContextVar("scorer", default=None)


@dataclass(frozen=True)
class Step:
    figures: Figures  # the method's own, such as its objective
    naming: Callable[[], Naming]  # the names if it stopped here; worked out only to be scored


def solver_arguments(settings: TrainingSettings) -> set[str]:
    """Those of the Trainer's given arguments that a solver obeys. With `adapt`, they are all meant for that."""
    return set() if settings.adapt != "none" else SOLVER_ARGUMENTS & settings.part("trainer").arguments.keys()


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

"""The jobs of a sweep as one ranked table. Jobs that differ only in `seed` are one row."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.evaluation import spelling, truth
from facenamer.evaluation.result import Evaluation, Rows
from facenamer.progress import progress
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, SWEEP

log = logging.getLogger(__name__)

NOT_COMPARED = {"output", "seed", "truth", "cache"}
LOWER_IS_BETTER = {"calibration_error", "non_faces_kept", "unlabelled"}


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True, eq=False)
class Entry:
    keys: dict[str, Any]  # the settings that differ within the sweep
    jobs: dict[str, Evaluation]  # by folder name

    def values(self, figure: str) -> list[float]:
        return [job.figures.get(figure, np.nan) for job in self.jobs.values()]

    def mean(self, figure: str) -> float:
        """A count that every job agrees on stays a whole number."""
        values = self.values(figure)
        return values[0] if len(set(values)) == 1 else float(np.mean(values))

    @property
    def label(self) -> str:
        return " ".join(f"{key}={_as_typed(value)}" for key, value in self.keys.items()) or f"job {','.join(self.jobs)}"


@dataclass(frozen=True, eq=False)
class Ranking:
    figure: str
    entries: list[Entry]  # the best first

    def table(self) -> Rows:
        figures = [name for entry in self.entries for job in entry.jobs.values() for name in job.figures]
        has_repeats = any(len(entry.jobs) > 1 for entry in self.entries)
        return [
            {
                "job": ",".join(entry.jobs),
                **{key: _as_typed(value) for key, value in entry.keys.items()},
                self.figure: entry.mean(self.figure),
                **({"deviation": float(np.std(entry.values(self.figure)))} if has_repeats else {}),
                **{name: entry.mean(name) for name in dict.fromkeys(figures)},
            }
            for entry in self.entries
        ]


def find_jobs(folder: Path) -> list[Path]:
    """The finished runs one level down. There are none if the folder is itself a run, and newer than they are."""
    below = sorted(folder.glob("*"), key=lambda path: (len(path.name), path.name))
    finished = [path for path in below if (path / NAMING).is_file()]
    own = folder / NAMING
    if own.is_file() and all((job / NAMING).stat().st_mtime < own.stat().st_mtime for job in finished):
        return []
    numbered = [path for path in below if path.name.isdigit()]
    unfinished = [path.name for path in numbered if path not in finished]
    if finished and unfinished:
        log.warning("Left out, because they did not finish: job %s", ", ".join(unfinished))
    # Every sweep numbers its jobs from 0, so a shorter one leaves the last jobs of the one before in place.
    started = {job: _sweep_start(job) for job in numbered if job in finished}
    older = [job for job in started if started[job] < max(started.values())]
    if older:
        log.warning("Left out, because an older sweep made them: job %s", ", ".join(job.name for job in older))
    return [job for job in finished if job not in older]


def _sweep_start(job: Path) -> int:
    try:
        return int((job / SWEEP).read_text())
    except (FileNotFoundError, ValueError):
        return 0


@contextmanager
def _saying_once(logger: logging.Logger) -> Iterator[None]:
    """Every job would repeat what there is to say about the truth file."""
    first: dict[str, logging.LogRecord] = {}

    def is_new(record: logging.LogRecord) -> bool:
        return first.setdefault(record.getMessage(), record) is record

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def rank_jobs(jobs: list[Path], score: Callable[[Run], Evaluation], figure: str | None = None) -> Ranking:
    """Score the runs one at a time, and rank them by `figure`, or by their headline accuracy."""
    settings: dict[str, dict[str, Any]] = {}
    evaluations: dict[str, Evaluation] = {}
    with progress("Scoring", len(jobs), "job") as advance, _saying_once(truth.log), _saying_once(spelling.log):
        for job in jobs:
            run = load_run(job)
            settings[job.name] = run.settings.model_dump(mode="json", exclude=NOT_COMPARED)
            evaluations[job.name] = score(run)
            advance(1)
    first = jobs[0].name
    figure = figure or evaluations[first].headline
    if figure not in evaluations[first].figures:
        raise InputError(f"rank={figure}: choose from {', '.join(evaluations[first].figures)}")
    entries = _entries(settings, evaluations)
    sign = 1 if figure in LOWER_IS_BETTER else -1
    return Ranking(figure, sorted(entries, key=lambda entry: np.nan_to_num(sign * entry.mean(figure), nan=np.inf)))


def _entries(settings: dict[str, dict[str, Any]], evaluations: dict[str, Evaluation]) -> list[Entry]:
    """Both are by job. A part's own key is absent from the jobs that use another part."""
    every_key = dict.fromkeys(key for values in settings.values() for key in values)
    swept = [key for key in every_key if len({_as_typed(values.get(key)) for values in settings.values()}) > 1]
    entries: dict[str, Entry] = {}
    for job, values in settings.items():
        keys = {key: values.get(key) for key in swept}
        entries.setdefault(json.dumps(keys), Entry(keys, {})).jobs[job] = evaluations[job]
    return list(entries.values())

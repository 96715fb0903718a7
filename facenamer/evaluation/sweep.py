"""The jobs of a sweep as one ranked table. Jobs that differ only in their show or `seed` are one row."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.errors import check_choice
from facenamer.evaluation import spelling, truth
from facenamer.evaluation.result import Evaluation, Rows
from facenamer.progress import progress
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, SWEEP
from facenamer.settings.training import Published
from facenamer.support.logs import saying_once

log = logging.getLogger(__name__)

NOT_COMPARED = {"output", "seed", "input", "data", "truth", "cache", "published"}
LOWER_IS_BETTER = {"calibration_error", "non_faces_kept", "unlabelled"}


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def in_job_order(name: str) -> tuple[int, str]:
    """Sorts job 2 before job 10."""
    return len(name), name


@dataclass(frozen=True, eq=False)
class Job:
    name: str  # of its folder
    show: str
    settings: dict[str, Any]
    evaluation: Evaluation


@dataclass(frozen=True, eq=False)
class Entry:
    keys: dict[str, Any]  # the settings that differ within the sweep
    shows: tuple[str, ...]  # that it should have been run on
    jobs: list[Job]

    def on(self, show: str) -> "Entry":
        return Entry(self.keys, (show,), [job for job in self.jobs if job.show == show])

    def mean(self, figure: str) -> float:
        """Over seeds and then over shows; NaN if a show lacks it. A count that every job agrees on stays whole."""
        by_show = self._values(figure)
        distinct = {value for values in by_show for value in values}
        return distinct.pop() if len(distinct) == 1 else float(np.mean([np.mean(values) for values in by_show]))

    def deviation(self, figure: str) -> float:
        """The standard deviation over seeds, averaged over shows."""
        return float(np.mean([np.std(values) for values in self._values(figure)]))

    def _values(self, figure: str) -> list[list[float]]:
        """[show][seed]"""
        by_show = (self.on(show).jobs for show in self.shows)
        return [[job.evaluation.figures.get(figure, np.nan) for job in jobs] or [np.nan] for jobs in by_show]

    @property
    def job_names(self) -> str:
        return ",".join(job.name for job in self.jobs)

    @property
    def label(self) -> str:
        return " ".join(f"{key}={as_typed(value)}" for key, value in self.keys.items()) or f"job {self.job_names}"


@dataclass(frozen=True, eq=False)
class Ranking:
    figure: str
    entries: list[Entry]  # the best first
    published: Published | None = None

    @property
    def shows(self) -> tuple[str, ...]:
        return self.entries[0].shows

    def show_columns(self) -> dict[str, str]:
        """With several shows, each has a column of `table` for the ranked figure."""
        return {show: f"{self.figure}_{show}" for show in self.shows if len(self.shows) > 1}

    def table(self) -> Rows:
        figures = [name for entry in self.entries for job in entry.jobs for name in job.evaluation.figures]
        has_repeats = any(len(entry.jobs) > len(self.shows) for entry in self.entries)
        return [
            {
                "job": entry.job_names,
                **{key: as_typed(value) for key, value in entry.keys.items()},
                self.figure: entry.mean(self.figure),
                **({"deviation": entry.deviation(self.figure)} if has_repeats else {}),
                **{column: entry.on(show).mean(self.figure) for show, column in self.show_columns().items()},
                **{name: entry.mean(name) for name in dict.fromkeys(figures)},
            }
            for entry in self.entries
        ]


def find_jobs(folder: Path) -> list[Path]:
    """The finished runs one level down. There are none if the folder is itself a run, and newer than they are."""
    below = sorted(folder.glob("*"), key=lambda path: in_job_order(path.name))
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


def rank_jobs(folders: list[Path], score: Callable[[Run], Evaluation], figure: str | None = None) -> Ranking:
    """Score the runs one at a time, and rank them by `figure`, or their paper's measure, or their headline accuracy."""
    settings = {}
    evaluations = {}
    with progress("Scoring", len(folders), "job") as advance, saying_once(truth.log, spelling.log):
        for folder in sorted(folders, key=lambda folder: in_job_order(folder.name)):
            run = load_run(folder)
            settings[folder] = run.settings
            evaluations[folder] = score(run)
            advance(1)
    inputs = {each.input for each in settings.values() if each.input}
    jobs = []
    for folder, each in settings.items():
        compared = each.model_dump(mode="json", exclude=NOT_COMPARED)
        jobs.append(Job(folder.name, _show_name(each.data, each.input, inputs), compared, evaluations[folder]))
    first = jobs[0].evaluation
    published = next(iter(settings.values())).published
    usual = published.figure if published and published.figure in first.figures else first.headline
    figure = check_choice("rank", figure or usual, first.figures)
    sign = 1 if figure in LOWER_IS_BETTER else -1
    best_first = sorted(_entries(jobs), key=lambda entry: np.nan_to_num(sign * entry.mean(figure), nan=np.inf))
    return Ranking(figure, best_first, published)


def _show_name(data: str | None, input: Path | None, inputs: set[Path]) -> str:
    if data or input is None:
        return data or "show"
    has_namesake = any(other.name == input.name for other in inputs - {input})
    return str(input) if has_namesake else input.name


def _entries(jobs: list[Job]) -> list[Entry]:
    """A key that differs only between shows, such as their language, is not swept."""
    shows = tuple(dict.fromkeys(job.show for job in jobs))
    # A part's own key is absent from the jobs that use another part.
    every_key = dict.fromkeys(key for job in jobs for key in job.settings)
    swept = [key for key in every_key if _is_swept(key, jobs)]
    entries: dict[str, Entry] = {}
    for job in jobs:
        keys = {key: job.settings.get(key) for key in swept}
        entries.setdefault(json.dumps(keys), Entry(keys, shows, [])).jobs.append(job)
    return list(entries.values())


def _is_swept(key: str, jobs: list[Job]) -> bool:
    """A part's argument must differ for one part on one show. A codebook, fitted on each show, does not."""
    kind, is_argument, _ = key.partition(".")
    cases = [(job.show, is_argument and as_typed(job.settings.get(kind))) for job in jobs]
    values = [as_typed(job.settings.get(key)) for job in jobs]
    return len(set(zip(cases, values, strict=True))) > len(set(cases))

"""The whole job, from a path to a run's folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.episode import Exemplars, Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.inputs.hints import check_hint_files, gather_hints, with_user_labels
from facenamer.inputs.loading import load
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.corrections import with_last_word, with_names
from facenamer.pipeline.writing import write_run
from facenamer.run import Run, load_run
from facenamer.run.folders import MODEL, NAMING, check_output, claim_output, default_output, find_run
from facenamer.script import UNKNOWN, Character
from facenamer.settings import Settings, parse_settings
from facenamer.settings.parts import UntrustedPartError

__all__ = ["extract_job", "load_show", "name_again", "name_job", "open_run", "write_run"]

log = logging.getLogger(__name__)


def load_show(path: Path | str, settings: Settings | None = None) -> Show:
    """A show's footage and text, ready for a namer."""
    return load(Path(path), settings or Settings()).show


def name_job(settings: Settings) -> Run:
    """Name the faces of `settings.input`, and write the run."""
    with _recording() as notices:
        path, folder = _places(settings)
        check_hint_files(settings)
        for part in settings.own_parts():
            part.check()
        embedder, known, saved = _saved_model(settings.model) if settings.model else (None, (), None)
        loaded = load(path, settings.model_copy(update={"output": folder}), embedder=embedder, known=known)
        claim_output(folder)
        hints = gather_hints(loaded.show, loaded.settings, folder, saved)
        show = with_hinted_names(loaded.show, hints)
        naming = name_show(show, loaded.settings, hints)
    run = Run(folder, loaded.settings, show, naming, hints, loaded.problems, tuple(notices))
    write_run(run)
    return run


def extract_job(settings: Settings) -> Run:
    """Fill the cache, and write the tracks unnamed, each a group of its own. No text is read."""
    with _recording() as notices:
        path, folder = _places(settings, default_suffix="-tracks")
        if (folder / NAMING).exists() and load_run(folder).show.cast:
            raise InputError(f"{folder}: holds named tracks, which extract would replace; choose another output=")
        loaded = load(path, settings, text=False)
    count = loaded.show.track_count
    naming = Naming(loaded.show.names, np.ones((count, 1)), np.arange(count))
    run = Run(folder, loaded.settings, loaded.show, naming, problems=loaded.problems, notices=tuple(notices))
    write_run(run)
    return run


def name_again(run: Run) -> Run:
    """The run with the user's labels and corrections as they are now. Nothing is written."""
    hints = with_user_labels(run.hints, run.show, run.settings, run.folder)
    show = with_hinted_names(run.show, hints)
    settings = run.settings.model_copy(update={"output": None, "mil_resume": None})
    try:
        naming = name_show(show, settings, hints)
    except UntrustedPartError as error:
        log.warning("Corrections change only their own tracks, because %s", error)
        naming = _corrected_only(run, show, hints)
    return replace(run, show=show, hints=hints, naming=naming)


def _corrected_only(run: Run, show: Show, hints: Hints) -> Naming:
    """The stored names under the user's latest word, without any namer."""
    new_name = {name: UNKNOWN for name in run.naming.names if name not in show.names}
    for name in {*run.hints.renames, *hints.renames}:
        new_name[run.hints.renames.get(name, name)] = hints.renames.get(name, name)
    naming = with_names(run.naming, show.names, new_name)
    withdrawn = [row for row in run.hints.labels if row not in hints.labels]
    naming.probability[withdrawn] = np.eye(len(show.names))[-1]
    return with_last_word(naming, hints)


def open_run(folder: Path | str, **keys: Any) -> Run:
    """A finished run, with any corrections that were made after its files were written."""
    run = load_run(folder)
    run = replace(run, settings=parse_settings(keys, run.settings))
    hints = with_user_labels(run.hints, run.show, run.settings, run.folder)
    return run if hints.same_corrections(run.hints) else name_again(run)


def _saved_model(path: Path) -> tuple[str, tuple[Character, ...], Exemplars]:
    from facenamer.naming.model import load_model

    return load_model(path if path.is_file() else find_run(path) / MODEL)


def _places(settings: Settings, default_suffix: str = "") -> tuple[Path, Path]:
    """The input, and the run's folder."""
    if settings.input is None:
        raise InputError("input= is missing: give a video, or one show's folder")
    if not settings.input.exists():
        raise InputError(f"{settings.input}: no such file or folder")
    folder = settings.output or Path(f"{default_output(settings.input)}{default_suffix}")
    check_output(folder, settings.input)
    if settings.device not in ("auto", "cpu") and settings.cluster == "none":
        from facenamer.support.device import pick_device

        pick_device(settings.device)
    return settings.input, folder


@contextmanager
def _recording() -> Iterator[list[str]]:
    """Collect what the library says inside the block."""
    notices: list[str] = []

    class Recorder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            notices.append(record.getMessage())
            # Any handler silences Python's last resort, and a program without logging must still see warnings.
            if len(logger.handlers) == 1 and not logging.root.handlers and record.levelno >= logging.WARNING:
                logging.lastResort.handle(record)  # type: ignore[union-attr]

    logger, recorder = logging.getLogger("facenamer"), Recorder()
    level = logger.level
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    logger.addHandler(recorder)
    try:
        yield notices
    finally:
        logger.removeHandler(recorder)
        logger.setLevel(level)

"""A stored run under the user's latest corrections."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.inputs.episodes import find_files
from facenamer.inputs.hints import with_user_labels
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.corrections import with_last_word, with_names
from facenamer.pipeline.continuity import keep_numbers
from facenamer.pipeline.writing import write_lock
from facenamer.run import Run, load_run, save_state
from facenamer.run.folders import find_run
from facenamer.run.videos import relinked
from facenamer.script import UNKNOWN
from facenamer.settings import parse_settings
from facenamer.settings.parts import UntrustedPartError

log = logging.getLogger(__name__)


def open_run(folder: Path | str, **keys: Any) -> Run:
    """A finished run, with any corrections that were made after its files were written."""
    run = load_run(folder)
    run = replace(run, settings=parse_settings(keys, run.settings))
    hints = with_user_labels(run.hints, run.show, run.settings, run.folder)
    return run if hints.same_corrections(run.hints) else name_again(run)


def name_again(run: Run) -> Run:
    """The run with the user's labels and corrections as they are now. Nothing is written."""
    hints = with_user_labels(run.hints, run.show, run.settings, run.folder)
    show = with_hinted_names(run.show, hints)
    try:
        naming = name_show(show, run.settings.changed(output=None, mil_resume=None), hints)
    except UntrustedPartError as error:
        log.warning("Corrections change only their own tracks, because %s", error)
        naming = _without_namer(run, show, hints)
    if run.first_group is not None:
        naming = replace(naming, group=keep_numbers(naming.group, run.first_group))
    return replace(run, show=show, hints=hints, naming=naming)


def relink(folder: Path, videos: Path, cache: Path | None = None) -> Run:
    """Point a run at its videos wherever they lie below `videos`. Only its state is written."""
    folder = find_run(folder)
    candidates = find_files(videos, "video")
    relinked(load_run(folder), candidates, cache)  # the long reading, while others may still write
    with write_lock(folder):
        run = relinked(load_run(folder), candidates, cache)
        save_state(run)
    return run


def _without_namer(run: Run, show: Show, hints: Hints) -> Naming:
    """The stored names, with the corrected tracks changed and no others."""
    new_name = {name: UNKNOWN for name in run.naming.names if name not in show.names}
    for name in {*run.hints.renames, *hints.renames}:
        new_name[run.hints.renames.get(name, name)] = hints.renames.get(name, name)
    naming = with_names(run.naming, show.names, new_name)
    withdrawn = [row for row in run.hints.labels if row not in hints.labels]
    naming.probability[withdrawn] = np.eye(len(show.names))[-1]
    return with_last_word(naming, hints)

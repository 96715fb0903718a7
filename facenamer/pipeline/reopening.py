"""A stored run under the user's latest corrections."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.episode import NOT_A_FACE, Hints, Naming, Show
from facenamer.inputs.episodes import find_files
from facenamer.inputs.hints import with_user_labels
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.corrections import with_last_word, with_names
from facenamer.pipeline.continuity import keep_numbers
from facenamer.pipeline.writing import write_lock
from facenamer.run import Run, load_run, save_state
from facenamer.run.folders import find_run
from facenamer.run.videos import relinked
from facenamer.script import UNKNOWN, Character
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
        naming = name_show(show, run.settings.in_memory(), hints)
    except UntrustedPartError as error:
        log.warning("Corrections change only their own tracks, because %s", error)
        naming = _without_namer(run, show, hints)
    if run.first_group is not None:
        naming = replace(naming, group=keep_numbers(naming.group, run.first_group))
    return replace(run, show=show, hints=hints, naming=naming)


def preview(run: Run, hints: Hints) -> Run:
    """The run with the corrected tracks changed and no others. It takes no time, whatever the method."""
    renamed = hints.renamed_since(run.hints)
    given = {*hints.labels.values(), *hints.speakers.values(), *renamed.values()}
    # Names that have lapsed stay for now, since tracks that followed them still bear them.
    new = tuple(sorted(given - {*run.show.names, NOT_A_FACE}))
    show = replace(run.show, cast=(*run.show.cast, *map(Character, new)), typed_names=run.show.typed_names + new)
    naming = with_last_word(with_names(run.naming, show.names, renamed), hints)
    return replace(run, show=show, naming=naming, hints=hints)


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
    """The preview, made final: labels that were taken back, and names that have lapsed, become unknown."""
    probability = run.naming.probability.copy()
    withdrawn = [row for row in run.hints.labels if row not in hints.labels]
    probability[withdrawn] = np.eye(len(run.naming.names))[-1]
    naming = preview(replace(run, naming=replace(run.naming, probability=probability)), hints).naming
    return with_names(naming, show.names, {name: UNKNOWN for name in naming.names if name not in show.names})

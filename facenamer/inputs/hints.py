"""Gathering what the user adds to a show: labels, corrections, cast photos, a saved model and truth."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import Exemplars, Hints, KnownVoices, Show
from facenamer.footage import Ints
from facenamer.inputs.cast_photos import read_cast_photos
from facenamer.labels import BY_NUMBER, BY_PLACE, first_forms, read_labels
from facenamer.labels.corrections import LabelFiles
from facenamer.labels.corrections.ledger import Ledger, read_ledger
from facenamer.naming import with_hinted_names
from facenamer.settings.stages import HintSettings
from facenamer.support.tables import read_table
from facenamer.support.wording import first_few

log = logging.getLogger(__name__)

LINES_LISTED = 5


def check_hint_files(settings: HintSettings, folder: Path) -> None:
    """Fail now, and not after the extraction."""
    files = LabelFiles(folder, settings.labels)
    if plain := files.plain:
        read_table(plain, BY_NUMBER, BY_PLACE)
    if files.is_missing:
        log.warning("%s does not exist yet; corrections will be kept there", files.given)
    if settings.truth:
        read_table(settings.truth, BY_NUMBER, BY_PLACE)


def gather_hints(show: Show, settings: HintSettings, folder: Path, saved: Exemplars | None) -> Hints:
    """Everything that the user adds to a new run in `folder`, which keeps a copy of the `labels=` file."""
    hints = read_cast_photos(show, settings)
    if sources := [each for each in (saved, hints.exemplars) if each]:
        names = [name for each in sources for name in each.name]
        voices = saved.voices if saved else None
        spelling = first_forms([*names, *(voices.name if voices else ())], show)
        if voices:
            _note_other_voice_model(voices, show, settings)
            voices = replace(voices, name=tuple(spelling[name] for name in voices.name))
        descriptors = np.concatenate([each.descriptor for each in sources])
        photos = tuple(replace(photo, name=spelling[photo.name]) for photo in hints.photos)
        hints = Hints(exemplars=Exemplars(tuple(spelling[name] for name in names), descriptors, voices), photos=photos)
    if settings.truth:
        hints = replace(hints, truth=read_labels(settings.truth, show))
    LabelFiles(folder, settings.labels).keep_copy()
    return with_user_labels(hints, with_hinted_names(show, hints), settings, folder)


def _note_other_voice_model(known: KnownVoices, show: Show, settings: HintSettings) -> None:
    if any(episode.voices and not known.fits(episode.voices) for episode in show.episodes):
        log.warning(
            "%s: its voices are not used, since another network described them: %s", settings.model, known.model
        )


def with_user_labels(hints: Hints, show: Show, settings: HintSettings, folder: Path) -> Hints:
    """The hints, with what the user's files say now. A run keeps what it was given by a file that has moved."""
    files = LabelFiles(folder, settings.labels)
    if is_only_record(hints, files):
        log.warning("%s is gone; the run keeps the labels that it was given", files.given)
        return hints
    if files.has_moved:
        log.warning("%s is gone; the run's copy is used, %s", files.given, files.copy)
    said = read_user_files(files, show, settings).verdicts.as_hints()
    return replace(said, exemplars=hints.exemplars, truth=hints.truth, photos=hints.photos)


def is_only_record(hints: Hints, files: LabelFiles) -> bool:
    """Whether the `labels=` file is gone from a run of version 1, which kept no copy."""
    return files.is_missing and not hints.same_corrections(Hints())


def read_user_files(files: LabelFiles, show: Show, settings: HintSettings) -> Ledger:
    show = show.without_typed_names()

    def group_uncorrected() -> Ints:
        from facenamer.naming.grouping import group_tracks

        return group_tracks(show, settings, Hints())

    def find_groups() -> Ints:
        return show.memo.recall("uncorrected groups", show.episodes, group_uncorrected)

    path = files.corrections
    labels = read_labels(plain, show) if (plain := files.plain) else {}
    ledger = read_ledger(path, show, labels, find_groups)
    if ledger.unreadable:
        lines = first_few(ledger.unreadable, LINES_LISTED)
        log.warning("%s: skipped line %s, where time_s, x, y, w and h are not a place in the picture", path, lines)
    if ledger.unmatched:
        log.info("%s: %d corrections point at no track or line now; they stay in the file", path.name, ledger.unmatched)
    return ledger

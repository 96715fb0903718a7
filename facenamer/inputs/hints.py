"""Gathering what the user adds to a show: labels, corrections, cast photos, a saved model and truth."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import Exemplars, Hints, Show
from facenamer.errors import InputError
from facenamer.inputs.episodes import find_beside
from facenamer.inputs.imported import IMPORTED
from facenamer.labels import BY_NUMBER, BY_PLACE, corrections, first_forms, read_labels
from facenamer.settings import Settings
from facenamer.support.tables import read_table

log = logging.getLogger(__name__)

PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
CLEARLY_LARGEST = 2.0  # times the area of the next face in a photo


def check_hint_files(settings: Settings) -> None:
    """Fail now, and not after the extraction."""
    for path in filter(None, [_plain_labels(settings), settings.truth]):
        read_table(path, BY_NUMBER, BY_PLACE)
    if settings.labels and not settings.labels.exists():
        log.warning("%s does not exist yet; corrections will be kept there", settings.labels)


def gather_hints(show: Show, settings: Settings, folder: Path, saved: Exemplars | None) -> Hints:
    sources = [each for each in (saved, _cast_photos(show, settings)) if each]
    names = [name for each in sources for name in each.name]
    spelling = first_forms(names, show)
    hints = Hints(
        exemplars=Exemplars(
            tuple(map(spelling.__getitem__, names)), np.concatenate([each.descriptor for each in sources])
        )
        if sources
        else None,
        truth=read_labels(settings.truth, show) if settings.truth else {},
    )
    return with_user_labels(hints, show, settings, folder)


def with_user_labels(hints: Hints, show: Show, settings: Settings, folder: Path) -> Hints:
    """The hints, with labels and groups as the user's files have them now. Corrections win over plain labels."""
    plain = _plain_labels(settings)
    corrected = corrections.read_corrections(corrections.corrections_file(folder, settings), show)
    labels = {**(read_labels(plain, show) if plain else {}), **corrected.labels}
    spelling = first_forms(list(labels.values()), show)
    labels = {row: spelling[name] for row, name in labels.items()}
    return replace(hints, labels=labels, groups=corrected.groups, renames=corrected.renames)


def _plain_labels(settings: Settings) -> Path | None:
    path = settings.labels
    return path if path and path.exists() and not corrections.is_corrections_file(path) else None


def _cast_photos(show: Show, settings: Settings) -> Exemplars | None:
    """The one clear face of each photo in `cast/Name/`."""
    folder = settings.input and find_beside(settings.input, "cast")
    everything = sorted(folder.glob("*/[!.]*")) if folder else []
    if not (photos := [path for path in everything if path.suffix.lower() in PHOTO_ENDINGS]):
        return None
    if show.episodes[0].footage.source.detector == IMPORTED:
        raise InputError(f"{folder}: photos cannot be compared with imported descriptors; name tracks with labels=")
    from facenamer.extraction import describe_photos

    names, descriptors = [], []
    for photo, footage in zip(photos, describe_photos(photos, settings), strict=True):
        area = footage.faces.box[footage.first_face[:-1], 2:].prod(axis=1)
        if (area * CLEARLY_LARGEST > area.max(initial=0)).sum() != 1:
            log.warning("%s: not used, because it shows %s", photo, "several faces" if len(area) else "no face")
            continue
        names.append(photo.parent.name)
        descriptors.append(footage.tracks.descriptor[area.argmax()])
    return Exemplars(tuple(names), np.stack(descriptors)) if names else None

"""The namers. Each is a function `name_tracks(show, settings, hints) -> Naming`."""

import importlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from facenamer.episode import NOT_A_FACE, Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.labels.corrections.renames import with_new_names, with_old_names
from facenamer.script import UNKNOWN, Character
from facenamer.settings import METHODS, Settings

Namer = Callable[[Show, Settings, Hints], Naming]


def find_namer(method: str) -> Namer:
    """One of ours by its name, or the user's own as `module:function`."""
    if method in METHODS:
        return importlib.import_module(f"{__name__}.{method}").name_tracks
    module, _, function = method.partition(":")
    try:
        return getattr(importlib.import_module(module), function)
    except (ImportError, AttributeError) as error:
        raise InputError(f"method={method}: {error}") from error


def with_hinted_names(show: Show, hints: Hints) -> Show:
    """The show, its cast extended by the names that only the hints give."""
    hinted = {*hints.labels.values(), *(hints.exemplars.name if hints.exemplars else ())}
    new = sorted(hinted - {*show.names, NOT_A_FACE})
    return replace(show, cast=(*show.cast, *map(Character, new))) if new else show


def name_show(show: Show, settings: Settings, hints: Hints | None = None) -> Naming:
    """Name every track by `settings.method`. Whatever the method says, a labelled track keeps its label."""
    hints = hints or Hints()
    show = with_hinted_names(show, hints)
    if not show.track_count:
        return Naming(show.names, np.zeros((0, len(show.names))), np.zeros(0, dtype=np.int64))
    labels = {row: UNKNOWN if name == NOT_A_FACE else name for row, name in hints.labels.items()}
    labels = with_old_names(labels, hints.renames, show.names)
    naming = find_namer(settings.method)(show, settings, replace(hints, labels=labels))
    probability = naming.probability.copy()
    probability[list(labels)] = np.eye(len(show.names))[[show.names.index(name) for name in labels.values()]]
    return with_new_names(replace(naming, probability=probability), hints.renames)

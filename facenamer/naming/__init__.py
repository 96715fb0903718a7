"""The namers. Each is a function `name_tracks(show, settings, hints) -> Naming`."""

import importlib
from collections.abc import Callable

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.naming.corrections import NamerView, with_hinted_names, with_last_word
from facenamer.settings import METHODS, Settings

__all__ = ["find_namer", "name_show", "with_hinted_names"]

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


def name_show(show: Show, settings: Settings, hints: Hints | None = None) -> Naming:
    """Name every track by `settings.method`. Whatever the method says, a labelled track keeps its label."""
    hints = hints or Hints()
    view = NamerView(with_hinted_names(show, hints), hints)
    if view.show.track_count:
        naming = find_namer(settings.method)(view.show, settings, view.hints)
    else:
        naming = Naming(view.show.names, np.zeros((0, len(view.show.names))), np.zeros(0, dtype=np.int64))
    return with_last_word(view.widen(naming), hints)

"""The namers. Each is a function `name_tracks(show, settings, hints) -> Naming`."""

from contextlib import nullcontext
from typing import Protocol

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.naming.corrections import NamerView, with_hinted_names, with_last_word
from facenamer.settings.stages import NamingSettings

__all__ = ["Namer", "name_show", "with_hinted_names"]


class Namer(Protocol):
    def __call__(self, show: Show, settings: NamingSettings, hints: Hints, /) -> Naming:
        """A probability for every track of the show and every one of `show.names`."""


def name_show(show: Show, settings: NamingSettings, hints: Hints | None = None) -> Naming:
    """Name every track by `settings.method`. Whatever the method says, a labelled track keeps its label."""
    hints = hints or Hints()
    view = NamerView(with_hinted_names(show, hints), hints)
    if view.show.track_count:
        naming = _by_method(view.show, settings, view.hints)
    else:
        naming = Naming(view.show.names, np.zeros((0, len(view.show.names))), np.zeros(0, dtype=np.int64))
    return with_last_word(view.widen(naming), hints)


def _by_method(show: Show, settings: NamingSettings, hints: Hints) -> Naming:
    """The built-in parts work in small steps. A user's own may well need every thread."""
    from facenamer.support.threads import one_thread  # which imports torch

    namer = settings.part("method").function()
    with one_thread() if all(part.is_built_in for part in settings.own_parts()) else nullcontext():
        return namer(show, settings, hints)

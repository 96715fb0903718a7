"""Protection for the papers' methods, whose scores are no probabilities and which name nearly every face."""

from dataclasses import replace
from functools import wraps

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.naming import Namer
from facenamer.settings.stages import NamingSettings


def checked(namer: Namer) -> Namer:
    """The method picks each track's name, and the dialogue model says how likely that name is.

    `min_confidence=0` leaves the method's own scores, and so does a show with no dialogue, such as captioned photos.
    """

    @wraps(namer)
    def name_tracks(show: Show, settings: NamingSettings, hints: Hints) -> Naming:
        naming = namer(show, settings, hints)
        if not (settings.min_confidence and any(episode.script.lines for episode in show.episodes)):
            return naming
        from facenamer.naming import dialogue

        told = {row: hints.truth[row] for row in naming.seeds if hints.truth.get(row) in show.names}
        labels = {**told, **hints.labels}
        judged = dialogue.name_tracks(show, settings, replace(hints, labels=labels))
        tracks = np.arange(show.track_count)
        picked = naming.probability.argmax(axis=1)
        probability = np.zeros_like(judged.probability)
        probability[tracks, picked] = judged.probability[tracks, picked]
        probability[list(labels)] = naming.probability[list(labels)]
        probability[:, -1] = 1 - probability[:, :-1].sum(axis=1)
        # A face is no extra if the dialogue has another name for it.
        nameless = judged.probability[:, -1] / np.maximum(probability[:, -1], 1e-9)
        extra = nameless.clip(max=1) * (1 if judged.extra is None else judged.extra)
        return replace(naming, probability=probability, extra=extra)

    return name_tracks

"""The moments of a search, as pieces of video."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from facenamer.appearances.search import Moments
from facenamer.appearances.spans import join_spans
from facenamer.export.view import EpisodeView


@dataclass(frozen=True)
class Cut:
    view: EpisodeView
    start_s: float
    end_s: float


def cuts_of(moments: Moments, views: list[EpisodeView], pause_s: float = 0.0) -> list[Cut]:
    """Moments at most `pause_s` apart are one cut, so nothing plays twice. Lines beyond the video's end are dropped."""
    spans = defaultdict(list)
    for moment in moments:
        spans[moment.episode].append((moment.start_s, moment.end_s))
    cuts = []
    for view in views:
        start_s, end_s = np.reshape(spans[view.episode.id], (-1, 2)).clip(0, view.episode.footage.source.duration_s).T
        joined = join_spans(start_s[start_s < end_s], end_s[start_s < end_s], pause_s)
        cuts += [Cut(view, *span) for span in zip(joined.start_s.tolist(), joined.end_s.tolist(), strict=True)]
    return cuts

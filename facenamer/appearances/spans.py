"""Unions of spans of time."""

from typing import NamedTuple

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Floats, Ints


class Union(NamedTuple):
    start_s: Floats  # [stretch], rising
    end_s: Floats  # [stretch]
    stretch: Ints  # [span], the stretch that holds each of the spans that were joined


def join_spans(start_s: Floats, end_s: Floats, pause_s: float = 0.0) -> Union:
    """Spans [span] that overlap, or lie at most `pause_s` apart, become one stretch."""
    order = np.argsort(start_s, kind="stable")
    reached_s = np.maximum.accumulate(end_s[order])
    reached_before_s = np.append(-np.inf, reached_s)[:-1]
    opens = start_s[order] > reached_before_s + pause_s
    closes = np.roll(opens, -1)
    return Union(start_s[order][opens], reached_s[closes], (opens.cumsum() - 1)[order.argsort()])


def covered_s(start_s: Floats, end_s: Floats, owner: Ints, count: int) -> Floats:
    """[owner], the length of the union of each owner's spans [span]."""
    # Each owner gets a part of one long clock, so that all are joined at once.
    shift_s = owner * float(end_s.max(initial=0) - start_s.min(initial=0) + 1)
    union = join_spans(start_s + shift_s, end_s + shift_s)
    stretch_owner = np.zeros(len(union.start_s), int)
    stretch_owner[union.stretch] = owner
    return np.bincount(stretch_owner, union.end_s - union.start_s, count).astype(float)


def screen_time_by_episode(show: Show, person: Ints, count: int) -> Floats:
    """[episode, person], seconds on screen, given each track's person [track]. Two faces at once count once."""
    owner = show.track_episode * count + person
    seconds = covered_s(show.column("start_s"), show.column("end_s"), owner, len(show.episodes) * count)
    return seconds.reshape(len(show.episodes), count)


def screen_time(show: Show, person: Ints, count: int) -> Floats:
    """[person], seconds on screen in the whole show."""
    return screen_time_by_episode(show, person, count).sum(axis=0)

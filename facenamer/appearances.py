"""When people are on screen: tracks joined into stretches of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Floats, Ints
from facenamer.labels import first_forms
from facenamer.run import Run

PAUSE_S = 0.5  # a shorter gap, as at a cut, does not end a stretch


class Stretch(NamedTuple):
    episode: str
    start_s: float
    end_s: float


def join_spans(start_s: Floats, end_s: Floats, pause_s: float = 0.0) -> tuple[Floats, Floats, Ints]:
    """The union of spans: [stretch] starts and ends, and [span] the stretch of each."""
    order = np.argsort(start_s, kind="stable")
    reached_s = np.maximum.accumulate(end_s[order])
    opens = start_s[order] > np.append(-np.inf, reached_s[:-1] + pause_s)[: len(order)]
    return start_s[order][opens], reached_s[np.roll(opens, -1)], (opens.cumsum() - 1)[order.argsort()]


def find_together(run: Run, names: Sequence[str]) -> list[Stretch]:
    """The stretches in which all of `names` are on screen at once."""
    wanted = set(first_forms(list(names), run.show).values())
    if not wanted <= set(run.show.names):
        from facenamer.text import resolve_name

        wanted = {each if each in run.show.names else resolve_name(each, run.show.cast) or each for each in wanted}
    if strangers := sorted(wanted - set(run.show.names)):
        raise InputError(f"{strangers[0]} is not in this run; its names are {', '.join(run.show.names)}")
    name, found = np.array(run.name, dtype=object), []
    for index, episode in enumerate(run.show.episodes):
        tracks, rows = episode.footage.tracks, run.show.rows(index)
        seen = [(name[rows] == each) & run.is_face[rows] for each in wanted]
        spans = [join_spans(tracks.start_s[mine], tracks.end_s[mine]) for mine in seen]
        starts, ends = (np.concatenate([span[side] for span in spans]) for side in (0, 1))
        times = np.unique([*starts, *ends])
        present = np.searchsorted(np.sort(starts), times, "right") - np.searchsorted(np.sort(ends), times, "right")
        full = np.flatnonzero(present == len(wanted))
        start_s, end_s, _ = join_spans(times[full], times[full + 1], PAUSE_S)
        found += [Stretch(episode.id, *span) for span in zip(start_s.tolist(), end_s.tolist(), strict=True)]
    return found

"""What stays from one naming of a show to the next: the numbers of its groups. And what changed."""

import logging
from collections import Counter
from dataclasses import replace

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Ints
from facenamer.run import Run
from facenamer.support.wording import first_few

log = logging.getLogger(__name__)

CHANGES_LISTED = 8


def keep_numbers(group: Ints, earlier: Ints, first_free: int = 0) -> Ints:
    """[track]: the groups, each with the number that most of its tracks had in `earlier`, where -1 is a new track.

    Of groups that claim one number, the one with most such tracks keeps it. The others get numbers not used before.
    """
    old = earlier >= 0
    shared = Counter(zip(group[old].tolist(), earlier[old].tolist(), strict=True))
    number: dict[int, int] = {}
    taken = set()
    for (now, before), _ in shared.most_common():
        if now not in number and before not in taken:
            number[now] = before
            taken.add(before)
    first_free = max(first_free, int(earlier.max(initial=-1)) + 1)
    new = [now for now in np.unique(group).tolist() if now not in number]
    number |= {now: first_free + rank for rank, now in enumerate(new)}
    return np.array([number[now] for now in group.tolist()], dtype=np.int64)


def following(run: Run, earlier: Run) -> Run:
    """The run with the group numbers of the earlier one in its folder. Says which names have changed."""
    row_of = {track: row for row, track in enumerate(_tracks(earlier.show))}
    earlier_row = np.array([row_of.get(track, -1) for track in _tracks(run.show)], dtype=np.int64)
    (kept,) = np.nonzero(earlier_row >= 0)
    if not len(kept):
        return run
    earlier_group = np.where(earlier_row >= 0, earlier.naming.group[earlier_row], -1)
    group = keep_numbers(run.naming.group, earlier_group, first_free=int(earlier.naming.group.max()) + 1)
    run = replace(run, naming=replace(run.naming, group=group))
    names = [(earlier.name[earlier_row[row]], run.name[row]) for row in kept]
    changes = Counter((before, now) for before, now in names if before != now)
    if changes:
        kinds = [f"{count} {before} → {now}" for (before, now), count in changes.most_common()]
        listed = first_few(kinds, CHANGES_LISTED)
        log.info("Since the last run, %d tracks changed their name: %s", changes.total(), listed)
    if regrouped := int((group[kept] != earlier_group[kept]).sum()):
        log.info("Since the last run, %d tracks changed their group", regrouped)
    return run


def _tracks(show: Show) -> list[tuple[str, float, bytes]]:
    """[track]: what tells a track from all others, whatever its episode is called or comes after."""
    tracks = []
    for footage in (episode.footage for episode in show.episodes):
        boxes = footage.faces.box[footage.first_face[:-1]]
        starts = footage.tracks.start_s.tolist()
        tracks += [(footage.source.checksum, start, box.tobytes()) for start, box in zip(starts, boxes, strict=True)]
    return tracks

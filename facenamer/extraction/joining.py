"""Joining the scans of a video's segments into one: cuts and tracks across their borders."""

from dataclasses import replace

import numpy as np

from facenamer.extraction.scan import TABLES, Scan, concatenate
from facenamer.faces.linking import LONGEST_GAP_S, Endpoints, pair_up
from facenamer.footage import Ints
from facenamer.video.shots import CONTEXT, SAME_MOMENT_S, Signature, is_cut

SPEED_FACES = 4  # a track's heading is taken over its last few faces


def join_scans(scans: list[Scan]) -> tuple[Scan, Ints]:
    """One Scan with the tracks of all segments numbered in turn, and for each the earliest track that it continues."""
    readable = [scan for scan in scans if len(scan.timeline.time_s)]
    first_frame = np.cumsum([0, *(len(scan.timeline.time_s) for scan in readable)])
    first_track = np.cumsum([0, *(len(scan.appearances.first) for scan in readable)])
    origin = np.arange(first_track[-1])
    shifted = []
    for number, scan in enumerate(readable):
        is_after_cut = scan.timeline.is_after_cut.copy()
        if number:
            is_after_cut[0] = _is_cut_between(readable[number - 1], scan)
        if number and not is_after_cut[0]:
            old, new = _continued(readable[number - 1], scan)
            origin[first_track[number] + new] = origin[first_track[number - 1] + old]
        scan = replace(scan, timeline=replace(scan.timeline, is_after_cut=is_after_cut))
        shifted.append(_renumbered(scan, first_frame[number], first_track[number]))
    tables = {name: concatenate([getattr(scan, name) for scan in shifted]) for name in TABLES}
    return replace(scans[0], end_s=scans[-1].end_s, **tables), origin


def _renumbered(scan: Scan, first_frame: int, first_track: int) -> Scan:
    sightings = scan.sightings
    samples = scan.samples
    return replace(
        scan,
        signatures=replace(scan.signatures, frame=scan.signatures.frame + first_frame),
        sightings=replace(sightings, frame=sightings.frame + first_frame, track=sightings.track + first_track),
        samples=replace(samples, frame=samples.frame + first_frame, track=samples.track + first_track),
    )


def _is_cut_between(early: Scan, late: Scan) -> bool:
    before, after = ([*map(Signature, scan.signatures.layout, scan.signatures.colours)] for scan in (early, late))
    has_gap = late.timeline.time_s[0] > early.timeline.until_s[-1] + SAME_MOMENT_S
    return has_gap or is_cut(before[-CONTEXT - 1 :], after[: CONTEXT + 1])


def _continued(early: Scan, late: Scan) -> tuple[Ints, Ints]:
    """The tracks that end the early segment's last shot, and those of the late one that go on from them."""
    old, ends = _near_border(early, at_end=True)
    new, starts = _near_border(late, at_end=False)
    old_rows, new_rows = pair_up(ends, starts)
    return old[old_rows], new[new_rows]


def _near_border(scan: Scan, at_end: bool) -> tuple[Ints, Endpoints]:
    """The tracks within reach of a segment's end or start, and their faces that are nearest to it."""
    time_s = scan.timeline.time_s
    sightings = scan.sightings
    edge = -1 if at_end else 0
    shot = scan.timeline.is_after_cut.cumsum()
    near = (shot == shot[edge]) & (np.abs(time_s - time_s[edge]) < LONGEST_GAP_S - 0.25)
    rows = np.flatnonzero(near[sightings.frame])[:: -1 if at_end else 1]
    rows = rows[np.argsort(sightings.track[rows], kind="stable")]
    tracks, first, count = np.unique(sightings.track[rows], return_index=True, return_counts=True)
    appearance = (scan.appearances.last if at_end else scan.appearances.first)[tracks]
    outer, inner = (
        Endpoints.at(time_s[sightings.frame[face]], sightings.box[face], appearance)
        for face in (rows[first], rows[first + np.minimum(count, SPEED_FACES) - 1])
    )
    taken_s = np.maximum(outer.time_s - inner.time_s, 1e-3)[:, None]
    return tracks, outer._replace(speed=(outer.place - inner.place)[:, :2] / taken_s * at_end)

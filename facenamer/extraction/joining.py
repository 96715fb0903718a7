"""Joining the scans of a video's parts into one: cuts and tracks across their borders."""

from dataclasses import fields, replace

import numpy as np

from facenamer.extraction.scan import Scan
from facenamer.faces.linking import LONGEST_GAP_S, Ends, pair_up
from facenamer.footage import Ints
from facenamer.video.shots import CONTEXT, SAME_MOMENT_S, Look, is_cut

SPEED_FACES = 4  # a track's heading is taken over its last few faces


def join_scans(scans: list[Scan]) -> tuple[Scan, Ints]:
    """One Scan with the tracks of all parts numbered in turn, and for each of them the earliest that it continues."""
    span_s = np.array([scans[0].span_s[0], scans[-1].span_s[1]])
    scans = [scan for scan in scans if len(scan.time_s)]
    frames = np.cumsum([0, *(len(scan.time_s) for scan in scans)])
    tracks = np.cumsum([0, *(len(scan.end_looks) for scan in scans)])
    stored = np.cumsum([0, *(len(scan.thumbnail_bytes) for scan in scans)])
    origin, shifted = np.arange(tracks[-1]), []
    for number, scan in enumerate(scans):
        cut = scan.cut.copy()
        if number:
            cut[0] = _is_cut_between(scans[number - 1], scan)
        if number and not cut[0]:
            old, new = _continued(scans[number - 1], scan)
            origin[tracks[number] + new] = origin[tracks[number - 1] + old]
        shifted.append(
            replace(
                scan,
                cut=cut,
                look_frame=scan.look_frame + frames[number],
                frame=scan.frame + frames[number],
                track=scan.track + tracks[number],
                sample_track=scan.sample_track + tracks[number],
                thumbnail_edges=scan.thumbnail_edges[1 if number else 0 :] + stored[number],
            )
        )
    columns = {column.name: np.concatenate([getattr(scan, column.name) for scan in shifted]) for column in fields(Scan)}
    return Scan(**columns | {"span_s": span_s}), origin


def _is_cut_between(early: Scan, late: Scan) -> bool:
    before, after = ([*map(Look, scan.look_layout, scan.look_colours)] for scan in (early, late))
    return late.time_s[0] > early.until_s[-1] + SAME_MOMENT_S or is_cut(before[-CONTEXT - 1 :], after[: CONTEXT + 1])


def _continued(early: Scan, late: Scan) -> tuple[Ints, Ints]:
    """The tracks that end the early part's last shot, and those of the late part that go on from them."""
    (old, ends), (new, starts) = _near_border(early, at_end=True), _near_border(late, at_end=False)
    old_rows, new_rows = pair_up(ends, starts)
    return old[old_rows], new[new_rows]


def _near_border(scan: Scan, at_end: bool) -> tuple[Ints, Ends]:
    """The tracks within reach of a part's end or start, and their faces that are nearest to it."""
    edge, shot = -1 if at_end else 0, scan.cut.cumsum()
    near = (shot == shot[edge]) & (np.abs(scan.time_s - scan.time_s[edge]) < LONGEST_GAP_S - 0.25)
    rows = np.flatnonzero(near[scan.frame])[:: -1 if at_end else 1]
    rows = rows[np.argsort(scan.track[rows], kind="stable")]
    tracks, first, count = np.unique(scan.track[rows], return_index=True, return_counts=True)
    outer, inner = (
        Ends.at(scan.time_s[scan.frame[face]], scan.box[face], scan.end_looks[tracks, edge])
        for face in (rows[first], rows[first + np.minimum(count, SPEED_FACES) - 1])
    )
    taken_s = np.maximum(outer.time_s - inner.time_s, 1e-3)[:, None]
    return tracks, outer._replace(speed=(outer.place - inner.place)[:, :2] / taken_s * at_end)

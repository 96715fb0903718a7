"""From the scans of a video's segments to its Footage."""

from dataclasses import replace

import numpy as np

from facenamer.extraction.joining import join_scans
from facenamer.extraction.scan import Portraits, Samples, Scan, Sightings, Timeline, are_faces
from facenamer.faces.alignment import yaw_deg
from facenamer.footage import Faces, Floats, Footage, Ints, Shots, Source, Tracks
from facenamer.video.scenes import find_scenes, find_setups

KEPT_SAMPLES = 8
ROW_STEP_S = 0.25  # no track goes longer without a row
SLIGHT_LOSS_S = 0.3  # as at the ragged ends of a recording
SLIGHT_SHORTFALL_S = 1.0  # stated lengths are often off by a few frames


def assemble(scans: list[Scan], missing_s: float, source: Source, sure_score: float) -> Footage:
    scan, origin = join_scans(scans)
    joined = replace(scan.sightings, track=origin[scan.sightings.track])
    is_kept = are_faces(scan.timeline, joined, sure_score, len(origin))
    is_kept &= np.bincount(origin[scan.samples.track], minlength=len(origin)) > 0
    row_of = np.where(is_kept, is_kept.cumsum() - 1, -1)[origin]
    faces, end_s = faces_of(scan.timeline, scan.sightings, row_of, source)
    tracks = tracks_of(scan.samples, scan.portraits, row_of, faces, end_s)
    source = replace(source, duration_s=float(scan.end_s), damage=_damage(scan, missing_s))
    return Footage(faces, tracks, _shots(scan), source)


def faces_of(timeline: Timeline, sightings: Sightings, row_of: Ints, source: Source) -> tuple[Faces, Floats]:
    """The faces of the tracks that have a row in the footage (not -1), and each row's end. Gaps are interpolated."""
    rows = np.flatnonzero(row_of[sightings.track] >= 0)
    rows = rows[np.argsort(row_of[sightings.track[rows]], kind="stable")]
    track = row_of[sightings.track[rows]]
    frame = sightings.frame[rows]
    time_s = timeline.time_s[frame]
    until_s = timeline.until_s[frame]
    is_last = np.diff(track, append=-1) != 0
    following = np.arange(len(rows)) + ~is_last
    step_s = np.where(is_last, until_s, time_s[following]) - time_s

    # Each sighting becomes one or more faces, each a share of the way to the next sighting.
    copies = np.maximum(np.ceil(step_s / ROW_STEP_S - 1e-6), 1).astype(np.intp)
    seen = np.repeat(np.arange(len(rows)), copies)
    share = (np.arange(len(seen)) - np.searchsorted(seen, seen)) / copies[seen]
    # While the frame itself is still on screen, as in a slide show, its face has not moved.
    is_held = (frame[following] - frame <= 1)[seen]
    moved = np.where(is_held, 0, share).astype(np.float32)[:, None, None]
    points = np.concatenate([sightings.box[rows].reshape(-1, 2, 2), sightings.landmarks[rows]], 1)
    points = points[seen] + moved * (points[following] - points)[seen]

    limit = np.array([source.width, source.height], np.float32)
    corner = points[:, 0].clip(0, limit - 1)
    faces = Faces(
        track=track[seen],
        time_s=time_s[seen] + share * step_s[seen],
        box=np.concatenate([corner, np.maximum(np.minimum(points[:, 1], limit) - corner, 1)], 1),
        yaw_deg=yaw_deg(points[:, 2:]),
        lip_motion=np.where(share > 0, np.float32("nan"), sightings.lip_motion[rows][seen]),
        landmarks=points[:, 2:],
        score=sightings.score[rows][seen],
    )
    return faces, until_s[is_last]


def tracks_of(samples: Samples, portraits: Portraits, row_of: Ints, faces: Faces, end_s: Floats) -> Tracks:
    count = len(end_s)
    dim = samples.embedding.shape[1]
    order = np.lexsort((-samples.quality, row_of[samples.track]))
    order = order[row_of[samples.track[order]] >= 0]
    row = row_of[samples.track[order]]
    quality = samples.quality[order]
    embedding = samples.embedding[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)

    descriptor = np.zeros((count, dim), np.float32)
    np.add.at(descriptor, row, embedding * (quality / np.bincount(row, quality)[row])[:, None].astype(np.float32))
    best = np.full((count, KEPT_SAMPLES, dim), np.nan, np.float32)
    kept = rank < KEPT_SAMPLES
    best[row[kept], rank[kept]] = embedding[kept]

    clothing = np.zeros((count, portraits.clothing.shape[1]), np.float32)
    np.add.at(clothing, row_of[row_of >= 0], portraits.clothing[row_of >= 0])
    total = clothing.sum(1, keepdims=True)
    clothing /= np.where(total > 0, total, np.float32("nan"))

    thumbnails = tuple(portraits.thumbnail[track] for track in samples.track[order[rank == 0]])
    start_s = faces.time_s[np.searchsorted(faces.track, np.arange(count))]
    return Tracks(np.arange(count), start_s, end_s, descriptor, best, clothing, thumbnails)


def _shots(scan: Scan) -> Shots:
    timeline = scan.timeline
    signatures = scan.signatures
    start_s = np.array([0.0, *timeline.time_s[timeline.is_after_cut]])
    end_s = np.append(start_s[1:], scan.end_s)
    shot = timeline.is_after_cut.cumsum()[signatures.frame]
    setup = find_setups(start_s, shot, signatures.layout, signatures.colours)
    colours = np.zeros((len(start_s), signatures.colours.shape[1]))
    np.add.at(colours, shot, signatures.colours / np.bincount(shot)[shot, None])
    return Shots(start_s, end_s, find_scenes(start_s, end_s, colours, setup), setup)


def _damage(scan: Scan, missing_s: float) -> str:
    gap_start_s = np.append(scan.start_s, scan.timeline.until_s)
    gap_s = np.maximum(np.append(scan.timeline.time_s, scan.end_s) - gap_start_s, 0)
    lost_s = gap_s.sum() if gap_s.sum() > SLIGHT_LOSS_S else 0.0
    missing_s = missing_s if missing_s > SLIGHT_SHORTFALL_S else 0.0
    causes = [f"damaged, worst at {gap_start_s[gap_s.argmax()]:.1f} s"] if lost_s else []
    causes += [f"cut off at {scan.end_s:.1f} s"] if missing_s else []
    if not causes:
        return ""
    return f"{' and '.join(causes)}: {scan.end_s - lost_s:.1f} s of {scan.end_s + missing_s:.1f} s could be read"

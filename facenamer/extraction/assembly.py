"""From the scans of a video's parts to its Footage."""

from dataclasses import replace

import numpy as np

from facenamer.extraction.false_alarms import are_faces
from facenamer.extraction.joining import join_scans
from facenamer.extraction.scan import Scan
from facenamer.faces.alignment import yaw_deg
from facenamer.footage import Faces, Floats, Footage, Ints, Shots, Source, Tracks
from facenamer.video.scenes import find_scenes, find_setups

KEPT_SAMPLES = 8
ROW_STEP_S = 0.25  # no track goes longer without a row
SLIGHT_LOSS_S = 0.3  # as at the ragged ends of a recording
SLIGHT_SHORTFALL_S = 1.0  # stated lengths are often off by a few frames


def assemble(scans: list[Scan], missing_s: float, source: Source, sure_score: float) -> Footage:
    scan, origin = join_scans(scans)
    real = are_faces(
        origin[scan.track], scan.score >= sure_score, (scan.until_s - scan.time_s)[scan.frame], len(origin)
    )
    real &= np.bincount(origin[scan.sample_track], minlength=len(origin)) > 0
    row_of = np.where(real, real.cumsum() - 1, -1)[origin]
    faces, end_s = faces_of(scan, row_of, source)
    source = replace(source, duration_s=float(scan.span_s[1]), damage=_damage(scan, missing_s))
    return Footage(faces, tracks_of(scan, row_of, faces, end_s), _shots(scan), source)


def faces_of(scan: Scan, row_of: Ints, source: Source) -> tuple[Faces, Floats]:
    """The faces of the scan's tracks that have a row (not -1), and each row's end. Gaps are filled by interpolation."""
    rows = np.flatnonzero(row_of[scan.track] >= 0)
    rows = rows[np.argsort(row_of[scan.track[rows]], kind="stable")]
    track, time_s, until_s = row_of[scan.track[rows]], scan.time_s[scan.frame[rows]], scan.until_s[scan.frame[rows]]
    is_last = np.diff(track, append=-1) != 0
    following = np.arange(len(rows)) + ~is_last
    next_s = np.where(is_last, until_s, time_s[following])

    copies = np.maximum(np.ceil((next_s - time_s) / ROW_STEP_S - 1e-6), 1).astype(np.intp)
    seen = np.repeat(np.arange(len(rows)), copies)
    share = (np.arange(len(seen)) - np.searchsorted(seen, seen)) / copies[seen]
    row_time_s = time_s[seen] + share * (next_s - time_s)[seen]
    # While the frame itself is still on screen, as in a slide show, its face has not moved.
    held = (scan.frame[rows][following] - scan.frame[rows] <= 1)[seen]
    moved = np.where(held, 0, share).astype(np.float32)[:, None, None]
    points = np.concatenate([scan.box[rows].reshape(-1, 2, 2), scan.landmarks[rows]], 1)
    points = points[seen] + moved * (points[following] - points)[seen]

    limit = np.array([source.width, source.height], np.float32)
    corner = points[:, 0].clip(0, limit - 1)
    box = np.concatenate([corner, np.maximum(np.minimum(points[:, 1], limit) - corner, 1)], 1)
    lip_motion = np.where(share > 0, np.float32("nan"), scan.lip_motion[rows][seen])
    landmarks = points[:, 2:]
    faces = Faces(track[seen], row_time_s, box, yaw_deg(landmarks), lip_motion, landmarks, scan.score[rows][seen])
    return faces, until_s[is_last]


def tracks_of(scan: Scan, row_of: Ints, faces: Faces, end_s: Floats) -> Tracks:
    count, dim = len(end_s), scan.sample_descriptor.shape[1]
    order = np.lexsort((-scan.sample_quality, row_of[scan.sample_track]))
    order = order[row_of[scan.sample_track[order]] >= 0]
    row, weight, described = row_of[scan.sample_track[order]], scan.sample_quality[order], scan.sample_descriptor[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)

    descriptor = np.zeros((count, dim), np.float32)
    np.add.at(descriptor, row, described * (weight / np.bincount(row, weight)[row])[:, None].astype(np.float32))
    samples = np.full((count, KEPT_SAMPLES, dim), np.nan, np.float32)
    kept = rank < KEPT_SAMPLES
    samples[row[kept], rank[kept]] = described[kept]

    clothing = np.zeros((count, scan.clothing.shape[1]), np.float32)
    np.add.at(clothing, row_of[row_of >= 0], scan.clothing[row_of >= 0])
    total = clothing.sum(1, keepdims=True)
    clothing /= np.where(total > 0, total, np.float32("nan"))

    edges, best = scan.thumbnail_edges, scan.sample_track[order[rank == 0]]
    thumbnails = tuple(scan.thumbnail_bytes[edges[track] : edges[track + 1]].tobytes() for track in best)
    start_s = faces.time_s[np.searchsorted(faces.track, np.arange(count))]
    return Tracks(np.arange(count), start_s, end_s, descriptor, samples, clothing, thumbnails)


def _shots(scan: Scan) -> Shots:
    start_s = np.array([0.0, *scan.time_s[scan.cut]])
    end_s = np.append(start_s[1:], scan.span_s[1])
    shot = scan.cut.cumsum()[scan.look_frame]
    setup = find_setups(start_s, shot, scan.look_layout, scan.look_colours)
    colours = np.zeros((len(start_s), scan.look_colours.shape[1]))
    np.add.at(colours, shot, scan.look_colours / np.bincount(shot)[shot, None])
    return Shots(start_s, end_s, find_scenes(start_s, end_s, colours, setup), setup)


def _damage(scan: Scan, missing_s: float) -> str:
    start_s, end_s = scan.span_s
    gap_start_s = np.append(start_s, scan.until_s)
    gap_s = np.maximum(np.append(scan.time_s, end_s) - gap_start_s, 0)
    lost_s = gap_s.sum() if gap_s.sum() > SLIGHT_LOSS_S else 0.0
    missing_s = missing_s if missing_s > SLIGHT_SHORTFALL_S else 0.0
    causes = [f"damaged, worst at {gap_start_s[gap_s.argmax()]:.1f} s"] if lost_s else []
    causes += [f"cut off at {end_s:.1f} s"] if missing_s else []
    return (
        f"{' and '.join(causes)}: {end_s - lost_s:.1f} s of {end_s + missing_s:.1f} s could be read" if causes else ""
    )

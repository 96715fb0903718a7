"""Frame-text pairs (section 4.4): the faces on screen together, and the names that the text gives for them."""

from dataclasses import dataclass

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.footage import Floats, Footage, Ints
from facenamer.naming.em.salience import text_segments
from facenamer.support.spans import inside, overlapping

FACES_PER_TRACK = 3
NAMEDNESS_RANGE = (0.1, 0.9)  # of the smallest conceivable face of a frame, and of its largest


@dataclass(frozen=True, eq=False)
class Frames:
    """Two ragged lists, each in order of frame: the faces that frames show, and the names that they offer."""

    shown_frame: Ints  # [shown]
    shown_track: Ints  # [shown], a row of the show
    shown_sample: Ints  # [shown], which of the track's representative faces stands for it
    named: Floats  # [shown], the probability that the text names this face
    offered_frame: Ints  # [offered]
    offered_name: Ints  # [offered], an index into the cast
    pictured: Floats  # [offered], the probability that this name is in the picture


def representative_faces(footage: Footage) -> Ints:
    """Rows of Faces: the largest face, then the surest, of each third of each track."""
    faces, first = footage.faces, footage.first_face
    place = np.arange(len(faces)) - first[faces.track]
    third = faces.track.astype(np.int64) * FACES_PER_TRACK + place * FACES_PER_TRACK // np.diff(first)[faces.track]
    score = np.zeros(len(faces)) if faces.score is None else faces.score
    order = np.lexsort((-score, -faces.box[:, 2] * faces.box[:, 3], third))
    return order[np.unique(third[order], return_index=True)[1]]


def _episode_frames(episode: Episode, name_index: dict[str, int]) -> Frames:
    faces, tracks = episode.footage.faces, episode.footage.tracks
    chosen = representative_faces(episode.footage)
    owner = faces.track[chosen]
    moments = np.column_stack([faces.time_s[chosen], tracks.start_s[owner], tracks.end_s[owner]])
    time_s, from_s, to_s = np.unique(moments, axis=0).T

    # Between its own first and last face: a track's end_s may be the next shot's first moment.
    first = episode.footage.first_face
    first_s, last_s = faces.time_s[first[:-1]], faces.time_s[first[1:] - 1]
    track, frame = inside(time_s, first_s, last_s)
    order = np.argsort(frame, kind="stable")
    track, frame = track[order], frame[order]
    progress = (time_s[frame] - first_s[track]) / np.maximum(last_s - first_s, 1e-6)[track]
    sample = np.minimum((progress * FACES_PER_TRACK).astype(np.int64), FACES_PER_TRACK - 1)
    kept = np.bincount(owner, minlength=len(tracks))
    box = faces.box[chosen[(np.cumsum(kept) - kept)[track] + np.minimum(sample, kept[track] - 1)]]
    area = np.maximum(box[:, 2] * box[:, 3], 1e-6)
    largest = np.zeros(len(time_s))
    np.maximum.at(largest, frame, area)

    segments = text_segments(episode.script, name_index)
    offered_frame, segment = overlapping(from_s, to_s, segments.start_s, segments.end_s)
    pairs, pair = np.unique(np.column_stack([offered_frame, segments.name[segment]]), axis=0, return_inverse=True)
    pictured = np.zeros(len(pairs))
    np.maximum.at(pictured, pair.ravel(), segments.salience[segment])
    named = np.interp(area / largest[frame], (0, 1), NAMEDNESS_RANGE)
    return Frames(frame, track, sample, named, pairs[:, 0], pairs[:, 1], pictured)


def pair_frames(show: Show) -> Frames:
    """A frame at each representative face. It shows every track on screen then, and offers the names of all text
    that overlaps that face's track."""
    name_index = {character.name: index for index, character in enumerate(show.cast)}
    columns, frame_count = [], 0
    for episode, first_row in zip(show.episodes, show.first_row, strict=False):
        if not len(episode.footage.tracks):
            continue
        part = _episode_frames(episode, name_index)
        shown = part.shown_frame + frame_count, part.shown_track + first_row, part.shown_sample, part.named
        columns.append((*shown, part.offered_frame + frame_count, part.offered_name, part.pictured))
        frame_count += int(part.shown_frame[-1]) + 1
    return Frames(*map(np.concatenate, zip(*columns, strict=True)))

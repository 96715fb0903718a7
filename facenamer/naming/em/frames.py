"""Frame-text pairs (section 4.4): the faces on screen together, and the names that the text gives for them."""

from dataclasses import dataclass, fields, replace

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
    faces = footage.faces
    first = footage.first_face
    place = np.arange(len(faces)) - first[faces.track]
    third = faces.track.astype(np.int64) * FACES_PER_TRACK + place * FACES_PER_TRACK // np.diff(first)[faces.track]
    score = np.zeros(len(faces)) if faces.score is None else faces.score
    order = np.lexsort((-score, -faces.box[:, 2] * faces.box[:, 3], third))
    return order[np.unique(third[order], return_index=True)[1]]


def _episode_frames(episode: Episode, name_index: dict[str, int]) -> Frames:
    footage = episode.footage
    faces = footage.faces
    tracks = footage.tracks
    chosen = representative_faces(footage)
    owner = faces.track[chosen]
    # A frame is a moment, and the span of the track that it stands for.
    moments = np.column_stack([faces.time_s[chosen], tracks.start_s[owner], tracks.end_s[owner]])
    time_s, from_s, to_s = np.unique(moments, axis=0).T

    # A track shows between its own first and last face: its end_s may be the next shot's first moment.
    first_s = faces.time_s[footage.first_face[:-1]]
    last_s = faces.time_s[footage.first_face[1:] - 1]
    track, frame = inside(time_s, first_s, last_s)
    track = track[np.argsort(frame, kind="stable")]
    frame = np.sort(frame)
    progress = (time_s[frame] - first_s[track]) / np.maximum(last_s - first_s, 1e-6)[track]
    sample = np.minimum((progress * FACES_PER_TRACK).astype(np.int64), FACES_PER_TRACK - 1)
    chosen_count = np.bincount(owner, minlength=len(tracks))
    first_chosen = np.cumsum(chosen_count) - chosen_count
    box = faces.box[chosen[first_chosen[track] + np.minimum(sample, chosen_count[track] - 1)]]

    segments = text_segments(episode.script, name_index)
    offered_frame, segment = overlapping(from_s, to_s, segments.start_s, segments.end_s)
    offers, offer = np.unique(np.column_stack([offered_frame, segments.name[segment]]), axis=0, return_inverse=True)
    pictured = np.zeros(len(offers))
    np.maximum.at(pictured, offer.ravel(), segments.salience[segment])
    return Frames(
        shown_frame=frame,
        shown_track=track,
        shown_sample=sample,
        named=_namedness(box, frame),
        offered_frame=offers[:, 0],
        offered_name=offers[:, 1],
        pictured=pictured,
    )


def _namedness(box: Floats, frame: Ints) -> Floats:
    """[shown]: it grows with a face's area, as a share of the largest in its frame."""
    area = np.maximum(box[:, 2] * box[:, 3], 1e-6)
    largest = np.zeros(frame.max() + 1)
    np.maximum.at(largest, frame, area)
    return np.interp(area / largest[frame], (0, 1), NAMEDNESS_RANGE)


def pair_frames(show: Show) -> Frames:
    """A frame at each representative face. It shows every track on screen then, and offers the names of all text
    that overlaps that face's track."""
    name_index = {character.name: index for index, character in enumerate(show.cast)}
    parts = []
    first_frame = 0
    for episode, first_row in zip(show.episodes, show.first_row, strict=False):
        if len(episode.footage.tracks):
            part = _episode_frames(episode, name_index)
            part = replace(
                part,
                shown_frame=part.shown_frame + first_frame,
                shown_track=part.shown_track + first_row,
                offered_frame=part.offered_frame + first_frame,
            )
            parts.append(part)
            first_frame = int(part.shown_frame[-1]) + 1
    return Frames(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(Frames)))

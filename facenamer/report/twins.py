"""Faces that were tracked twice at once. The page shows each as one box and one tile."""

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Footage, Ints
from facenamer.labels import NEAR_S, box_overlap
from facenamer.support.spans import inside

SAME_FACE_OVERLAP = 0.5


def find_twins(show: Show) -> Ints:
    """[pair, (twin, host)]: rows of tracks that lie, in time and place, inside a longer one."""
    pairs = [_twins(episode.footage) + show.first_row[index] for index, episode in enumerate(show.episodes)]
    return np.concatenate(pairs)


def _twins(footage: Footage) -> Ints:
    faces = footage.faces
    start_s = footage.tracks.start_s
    end_s = footage.tracks.end_s
    middle = footage.middle_face
    twin, face = inside(faces.time_s, faces.time_s[middle] - NEAR_S, faces.time_s[middle] + NEAR_S)
    host = faces.track[face]
    is_inside = (start_s[host] <= start_s[twin]) & (end_s[twin] <= end_s[host])
    is_inside &= (start_s[host] < start_s[twin]) | (end_s[twin] < end_s[host]) | (host < twin)
    overlap = box_overlap(faces.box[face[is_inside]], faces.box[middle[twin[is_inside]]])
    pairs = np.column_stack([twin, host])[is_inside][overlap >= SAME_FACE_OVERLAP]
    pairs = pairs[~np.isin(pairs[:, 1], pairs[:, 0])]  # a host is never itself hidden
    return pairs[np.unique(pairs[:, 0], return_index=True)[1]]

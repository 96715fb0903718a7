"""What the editing says of who is who: who is on screen together, scenes, recurring shots and clothing."""

import numpy as np
from scipy import sparse

from facenamer.episode import Show
from facenamer.footage import Floats, Footage, Ints
from facenamer.labels import box_overlap
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.support.spans import ranges

LONGEST_SCENE_S = 240.0
MOST_TRACKS_A_SCENE = 500
NEVER = 1e6  # a penalty that no mean over a scene's pairs can outweigh
SAME_PLACE = 0.1  # added to the likeness of faces that hold one place in a shot that recurs
SAME_PLACE_OVERLAP = 0.5
CLOTHING = 0.35  # times the Bhattacharyya coefficient of two histograms, less what is usual around them
ONE_OUTFIT = 200  # appearances in a row, at most, among which clothes are compared


def on_screen_together(show: Show) -> Ints:
    """[pair, 2]: the tracks that overlap in time."""
    pairs = []
    for episode, first_row in zip(show.episodes, show.first_row, strict=False):
        tracks = episode.footage.tracks
        order = np.argsort(tracks.start_s, kind="stable")
        following = np.arange(len(order)) + 1
        later = np.maximum(np.searchsorted(tracks.start_s[order], tracks.end_s[order]) - following, 0)
        pairs.append(first_row + order[np.stack(ranges(following, later), axis=1)])
    return np.concatenate(pairs)


def pair_matrix(pairs: Ints, size: int) -> sparse.csr_array:
    """[size, size]: how often each pair is among pairs [pair, 2], either way round."""
    counts = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(size, size))
    return counts + counts.T


def track_scenes(show: Show) -> Ints:
    """[track]: scenes over all episodes, with the long and the crowded ones cut up."""
    scene = np.concatenate([episode.footage.shots.scene[episode.footage.track_shot] for episode in show.episodes])
    scene = renumber(renumber(scene) * len(show.episodes) + show.track_episode)
    start_s = show.column("start_s")
    part = np.zeros(len(scene), int)
    for rows in members(scene):
        parts = 1 + int(max(np.ptp(start_s[rows]) / LONGEST_SCENE_S, len(rows) / MOST_TRACKS_A_SCENE))
        part[rows[np.argsort(start_s[rows], kind="stable")]] = np.arange(len(rows)) * parts // len(rows)
    return renumber(scene * (part.max() + 1) + part)


def scene_context(show: Show, rows: Ints, together: sparse.csr_array) -> Floats:
    """[track, track]: what to add to the likeness between the faces of one scene's rows."""
    episode = int(show.track_episode[rows[0]])
    footage = show.episodes[episode].footage
    tracks = rows - show.first_row[episode]
    clothes = 0.0 if footage.tracks.clothing is None else _same_clothes(footage.tracks.clothing[tracks])
    return _same_place(footage, tracks) + clothes - NEVER * together[rows][:, rows].toarray()


def episode_context(show: Show, appearance: Ints) -> sparse.csr_array:
    """[appearance, appearance]: what clothes add to the likeness, since people wear them for a while."""
    blocks = []
    for index, episode in enumerate(show.episodes):
        own = renumber(appearance[show.rows(index)])
        clothing = episode.footage.tracks.clothing
        if not len(own):
            continue
        if clothing is None:
            blocks.append(sparse.csr_array((own.max() + 1,) * 2))
        else:
            mean = averaging(own) @ np.nan_to_num(clothing)
            blocks += [_same_clothes(part) for part in np.array_split(mean, 1 + len(mean) // ONE_OUTFIT)]
    return sparse.csr_array(sparse.block_diag([sparse.coo_array(block) for block in blocks]))


def _same_place(footage: Footage, tracks: Ints) -> Floats | float:
    if footage.shots.setup is None:
        return 0.0
    setup = footage.shots.setup[footage.track_shot[tracks]]
    box = footage.faces.box[footage.middle_face[tracks]]
    return SAME_PLACE * ((setup[:, None] == setup) & (box_overlap(box[:, None], box) > SAME_PLACE_OVERLAP))


def _same_clothes(histograms: Floats) -> Floats:
    """[face, face], from histograms [face, bin]; those that are NaN or empty say nothing."""
    with np.errstate(invalid="ignore"):
        root = np.sqrt(histograms / histograms.sum(axis=1, keepdims=True))
    alike = root @ root.T
    known = alike[np.triu(np.isfinite(alike), 1)]
    return CLOTHING * np.nan_to_num(alike - (np.median(known) if len(known) else np.nan))

"""What the frame-text pairs are like: the paper's tables 1 and 2, its figure 6 and its degree of noise."""

from collections.abc import Iterator, Mapping

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Ints
from facenamer.naming.em.frames import Frames, representative_faces
from facenamer.script import UNKNOWN


def _spread(counts: Ints) -> str:
    histogram = " ".join(f"{size}:{frames}" for size, frames in enumerate(np.bincount(counts)) if frames)
    return f"{counts.mean():.2f} ± {counts.std():.2f} ({histogram})"


def describe_frames(show: Show, frames: Frames, truth: Mapping[int, str]) -> Iterator[str]:
    """A line for each episode with tracks. Faces and names a frame are over the frames that have both."""
    faces = np.bincount(frames.shown_frame)
    names = np.bincount(frames.offered_frame, minlength=len(faces))
    frame_episode = show.track_episode[frames.shown_track[np.cumsum(faces) - 1]]
    true_name = show.name_indices({row: name if name in show.names else UNKNOWN for row, name in truth.items()})
    shown_name = true_name[frames.shown_track]
    is_offered = np.isin(
        frames.shown_frame * len(show.names) + shown_name, frames.offered_frame * len(show.names) + frames.offered_name
    )
    for index in np.unique(frame_episode):
        footage = show.episodes[index].footage
        is_pair = (frame_episode == index) & (names > 0)
        line = (
            f"{show.episodes[index].id}: {len(footage.faces)} faces in {len(footage.tracks)} tracks, "
            f"{len(representative_faces(footage))} representative; "
            f"{len(np.unique(frames.offered_name[is_pair[frames.offered_frame]]))} names"
        )
        if is_pair.any():
            line += f"; a frame has {_spread(faces[is_pair])} faces and {_spread(names[is_pair])} names"
        if (judged := is_pair[frames.shown_frame] & (shown_name >= 0)).any():
            right = is_offered[judged].sum() / names[frames.shown_frame[judged]].sum()
            line += f"; {1 - right:.0%} of candidates are wrong"
        yield line

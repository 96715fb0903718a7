"""A box on every frame of every track, interpolated between the frames where the face was seen."""

from dataclasses import dataclass

import numpy as np

from facenamer.export.view import EpisodeView
from facenamer.footage import Floats, Ints
from facenamer.support.spans import ranges

ROUNDING_S = 1e-3


@dataclass(frozen=True, eq=False)
class FrameBoxes:
    """Ordered by track and then by frame."""

    frame_times: Floats  # [frame], of the whole video
    track: Ints  # [box], an index into the view's `tracks`
    frame: Ints  # [box]
    box: Floats  # [box, (x, y, w, h)], in displayed pixels


def frame_boxes(view: EpisodeView) -> FrameBoxes:
    footage = view.episode.footage
    faces = footage.faces
    times = _frame_times(view)
    first_seen_s = faces.time_s[footage.first_face[view.kept]]
    last_seen_s = faces.time_s[footage.first_face[view.kept + 1] - 1]
    # A track that ends with its shot ends at the time of the next shot's first frame, which is not its own.
    until_s = np.maximum(footage.tracks.end_s[view.kept] - ROUNDING_S, last_seen_s + ROUNDING_S)
    first = np.searchsorted(times, footage.tracks.start_s[view.kept] - ROUNDING_S).clip(max=len(times) - 1)
    track, frame = ranges(first, np.maximum(np.searchsorted(times, until_s) - first, 1))
    if not len(frame):
        return FrameBoxes(times, track, frame, np.zeros((0, 4)))

    # Laid end to end on one axis, all tracks are interpolated in one call.
    spacing_s = np.ptp(faces.time_s) + 1
    wanted_s = times[frame].clip(first_seen_s[track], last_seen_s[track]) + view.kept[track] * spacing_s
    known_s = faces.time_s + faces.track * spacing_s
    box = np.stack([np.interp(wanted_s, known_s, side) for side in faces.box.T], axis=1)
    return FrameBoxes(times, track, frame, box)


def _frame_times(view: EpisodeView) -> Floats:
    """The video's own where it is at hand, since its rate may vary."""
    if view.video_info:
        from facenamer.video import frame_times

        return frame_times(view.video_info.path)
    rate = view.needed_frame_rate()
    return np.arange(round(view.episode.footage.source.duration_s * rate) + 1) / rate

"""What the player asks for: how to show an episode, its boxes and lines, and its frames."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.report.summary import rounded
from facenamer.run import Run
from facenamer.video import frames_at, probe
from facenamer.video.probe import open_container

FRAMES_A_SECOND = 8
FRAME_SIZE = (960, 960)
START_TOLERANCE_S = 0.03
BROWSER_CODECS = {"h264", "hevc", "vp8", "vp9", "av1"}
BROWSER_CONTAINERS = {"mov": "video/mp4", "matroska": "video/webm"}


def playback(episode: Episode) -> dict[str, str]:
    """`video` where the browser may try the file itself, `frames` where its clock or picture could differ from ours."""
    if episode.video is None:
        return {"mode": "none", "note": "Imported tracks have no video: these are their boxes"}
    try:
        info = probe(episode.video)
        with open_container(episode.video) as container:
            codecs = [
                stream.codec_context and stream.codec_context.codec.canonical_name for stream in container.streams.video
            ]
    except InputError as error:
        return {"mode": "none", "note": str(error)}
    is_plain = abs(info.origin_s) <= START_TOLERANCE_S
    if is_plain and info.container in BROWSER_CONTAINERS and len(codecs) == 1 and codecs[0] in BROWSER_CODECS:
        return {"mode": "video", "note": "", "type": BROWSER_CONTAINERS[info.container]}
    return {"mode": "frames", "note": ""}


def faces_between(run: Run, episode_index: int, start_s: float, end_s: float) -> dict[str, Any]:
    """The boxes of each track, and the lines, in a stretch of an episode."""
    episode = run.show.episodes[episode_index]
    faces, tracks, edges = episode.footage.faces, episode.footage.tracks, episode.footage.first_face
    shown = []
    for track in np.flatnonzero((tracks.start_s <= end_s) & (tracks.end_s >= start_s)).tolist():
        time_s, box = (column[edges[track] : edges[track + 1]] for column in (faces.time_s, faces.box))
        first, last = np.searchsorted(time_s, [start_s, end_s])
        near = slice(max(first - 1, 0), last + 1)
        row = track + int(run.show.first_row[episode_index])
        shown.append({"row": row, "time": rounded(time_s[near], 3), "box": rounded(box[near], 1)})
    lines = [
        {"start": float(line.start_s), "end": float(line.end_s), "text": line.text, "speaker": speaker}
        for line, speaker in zip(episode.script.lines, run.speakers(episode_index), strict=True)
        if line.start_s <= end_s and line.end_s >= start_s
    ]
    return {"tracks": shown, "lines": lines}


def frames_from(episode: Episode, start_s: float, seconds: float) -> dict[str, Any]:
    """JPEG frames of a stretch; with `seconds` 0, the one frame at its start."""
    if episode.video is None:
        raise InputError(f"{episode.id}: imported tracks have no video")
    times_s = (start_s + np.arange(max(round(seconds * FRAMES_A_SECOND), 1)) / FRAMES_A_SECOND).tolist()
    frames = []
    for time_s, pixels in zip(times_s, frames_at(episode.video, times_s), strict=False):
        image, jpeg = Image.fromarray(pixels), io.BytesIO()
        image.thumbnail(FRAME_SIZE, Image.Resampling.BILINEAR)
        image.save(jpeg, "JPEG", quality=82)
        frames.append({"time": time_s, "jpeg": base64.b64encode(jpeg.getvalue()).decode()})
    return {"frames": frames}

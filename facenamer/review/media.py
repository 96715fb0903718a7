"""What the player asks for: how to show an episode, its boxes and lines, and its frames and sound."""

import base64
import io
import wave
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.report.summary import rounded
from facenamer.run import Run
from facenamer.run.videos import video_fault
from facenamer.sound.soundtrack import SoundReader
from facenamer.video import frames_at, probe
from facenamer.video.probe import open_container

FRAMES_A_SECOND = 8
FRAME_SIZE = (960, 960)
SOUND_RATE_HZ = 24_000
START_TOLERANCE_S = 0.03
BROWSER_CODECS = {"h264", "hevc", "vp8", "vp9", "av1"}
BROWSER_SOUND_CODECS = {"aac", "mp3", "opus", "vorbis", "flac"}
BROWSER_CONTAINERS = {"mov": "video/mp4", "matroska": "video/webm"}


def own_video(episode: Episode, cache: Path | None) -> Path:
    """The episode's video, unless another has taken its name: the boxes would then lie on the wrong picture."""
    if episode.video is None:
        raise InputError("Imported tracks have no video: these are their boxes")
    if fault := video_fault(episode, cache):
        raise InputError(fault)
    return episode.video


def playback(video: Path) -> dict[str, Any]:
    """`video` where the browser may try the file itself, `frames` where its clock or picture could differ from ours."""
    info = probe(video)
    with open_container(video) as container:
        has_one_picture = len(container.streams.video) == 1
        sounds = [each.codec_context.codec.canonical_name for each in container.streams.audio if each.codec_context]
    is_plain = has_one_picture and abs(info.origin_s) <= START_TOLERANCE_S
    is_playable = is_plain and info.container in BROWSER_CONTAINERS and info.codec in BROWSER_CODECS
    return {
        "mode": "video" if is_playable else "frames",
        "type": BROWSER_CONTAINERS.get(info.container),
        "hasSound": bool(sounds),
        "browserHasSound": set(sounds) <= BROWSER_SOUND_CODECS,
    }


def faces_between(run: Run, episode_index: int, start_s: float, end_s: float) -> dict[str, Any]:
    """The boxes of each track in a stretch of an episode."""
    footage = run.show.episodes[episode_index].footage
    shown = []
    for track in np.flatnonzero((footage.tracks.start_s <= end_s) & (footage.tracks.end_s >= start_s)).tolist():
        faces = slice(*footage.first_face[track : track + 2])
        time_s = footage.faces.time_s[faces]
        first, last = np.searchsorted(time_s, [start_s, end_s])
        near = slice(max(first - 1, 0), last + 1)
        row = track + int(run.show.first_row[episode_index])
        shown.append({"row": row, "time": rounded(time_s[near], 3), "box": rounded(footage.faces.box[faces][near], 1)})
    return {"tracks": shown}


def lines_of(run: Run, episode_index: int) -> dict[str, Any]:
    lines = zip(run.show.episodes[episode_index].script.lines, run.speakers(episode_index), strict=True)
    return {
        "lines": [
            {
                "start": line.start_s,
                "end": line.end_s,
                "text": line.text,
                "speaker": speaker,
                "checked": (episode_index, index) in run.hints.speakers,
            }
            for index, (line, speaker) in enumerate(lines)
        ]
    }


def frames_from(video: Path, start_s: float, seconds: float) -> dict[str, Any]:
    """JPEG frames of a stretch; with `seconds` 0, the one frame at its start."""
    times_s = (start_s + np.arange(max(round(seconds * FRAMES_A_SECOND), 1)) / FRAMES_A_SECOND).tolist()
    frames = []
    for time_s, pixels in zip(times_s, frames_at(video, times_s), strict=False):
        image = Image.fromarray(pixels)
        image.thumbnail(FRAME_SIZE, Image.Resampling.BILINEAR)
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=82)
        frames.append({"time": time_s, "jpeg": base64.b64encode(jpeg.getvalue()).decode()})
    return {"frames": frames}


def sound_from(video: Path, start_s: float, seconds: float) -> bytes:
    """A stretch of the sound as a mono WAV file."""
    with open_container(video) as container:
        if (stream := container.streams.best("audio")) is None:
            raise InputError(f"{video.name}: has no sound")
        reader = SoundReader(stream, probe(video), SOUND_RATE_HZ, "mono")  # type: ignore[arg-type]
        samples = reader.read(round(start_s * SOUND_RATE_HZ), round(seconds * SOUND_RATE_HZ))
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SOUND_RATE_HZ, len(samples), "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16).tobytes())
    return content.getvalue()

"""The sound of an episode's video, for the text stage."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.footage import Floats
from facenamer.sound.activity import Samples, speech_activity
from facenamer.sound.audio import dialogue_track, track_samples
from facenamer.text.languages import language_code
from facenamer.video.probe import open_container

OUTLASTS_S = 600.0  # sound may go on so long after the footage, which for imported tracks ends with the last face


@dataclass(frozen=True, eq=False)
class Sound:
    track: int  # the stream's index
    samples: Samples
    speech: Floats  # [window], its probability


def hear(episode: Episode, language: str | None, cache: Path | None) -> Sound | None:
    """None without sound that can be read."""
    with suppress(InputError):
        if episode.video and (track := find_track(episode.video, language)) is not None:
            samples = partial(track_samples, episode.video, track, episode.footage.source.duration_s + OUTLASTS_S)
            return Sound(track, samples, speech_activity(samples, episode.footage.source.checksum, track, cache))
    return None


def find_track(video: Path, language: str | None) -> int | None:
    with open_container(video) as container:
        audio = container.streams.audio
        in_language = {each.index for each in audio if language_code(each.language or "") == (language or "en")}
        stream = dialogue_track(container, in_language)
        return None if stream is None else int(stream.index)

"""A run's videos, known by their checksums: whether they are still the same, and where they have gone."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.footage import IMPORTED
from facenamer.progress import progress
from facenamer.run.result import Run
from facenamer.support.cache_folder import checksum

log = logging.getLogger(__name__)


def source_checksum(file: Path, cache: Path | None) -> str:
    """As `Source.checksum` states it."""
    return f"sha256:{checksum(file, cache)}"


def readable_checksum(file: Path, cache: Path | None) -> str | None:
    """For a search, which one bad file must not end."""
    try:
        return source_checksum(file, cache)
    except InputError as error:
        log.warning("%s", error)
        return None


def video_fault(episode: Episode, cache: Path | None = None) -> str:
    """Why the episode's video cannot be shown with its boxes; empty if it can."""
    if episode.video is None:
        return f"{episode.id}: has no video"
    if not episode.video.is_file():
        return f"{episode.video}: is gone; `facenamer relink RUN FOLDER` finds it again"
    source = episode.footage.source
    # The checksum of imported tracks is that of their table, and says nothing of a video.
    if source.detector != IMPORTED and source_checksum(episode.video, cache) != source.checksum:
        return f"{episode.video}: is not the video that was named; name it again, or `facenamer relink RUN FOLDER`"
    return ""


def relinked(run: Run, videos: Sequence[Path], cache: Path | None = None) -> Run:
    """The run with each video that is among `videos`, under whatever name, at that place."""
    sources = [episode.footage.source for episode in run.show.episodes if episode.video]
    wanted = {source.checksum for source in sources if source.detector != IMPORTED}
    names = {episode.video.name for episode in run.show.episodes if episode.video}
    found: dict[str, Path] = {}
    with progress("Looking for videos", len(videos), "video") as advance:
        # Reading a library takes long, so the likely files go first.
        for video in sorted(videos, key=lambda video: video.name not in names):
            if wanted <= found.keys():
                break
            if its_checksum := readable_checksum(video, cache):
                found.setdefault(its_checksum, video)
            advance(1)

    def place(episode: Episode) -> Path | None:
        if episode.video and episode.footage.source.detector == IMPORTED:
            namesakes = [video for video in videos if video.name == episode.video.name]
            return namesakes[0] if len(namesakes) == 1 else episode.video
        return found.get(episode.footage.source.checksum, episode.video)

    episodes = tuple(replace(episode, video=place(episode)) for episode in run.show.episodes)
    return replace(run, show=replace(run.show, episodes=episodes))

"""Bringing subtitles back in step with the picture."""

from facenamer.episode import Episode
from facenamer.script import Script


def bring_in_step(episode: Episode) -> Script:
    return episode.script

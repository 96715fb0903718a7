"""Settings of the stage that reads subtitles, transcripts and names."""

from typing import Literal

from facenamer.settings.base import BaseSettings


class TextSettings(BaseSettings):
    transcripts: Literal["use", "ignore"] = "use"
    language: str | None = None

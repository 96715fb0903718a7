"""Settings of the stage that describes voices."""

from pydantic import Field

from facenamer.settings.base import CacheSettings


class VoiceSettings(CacheSettings):
    voice_model: str = Field(default="resemblyzer", description="Network that describes voices, or none.")

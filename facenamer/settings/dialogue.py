"""Settings of `method=dialogue`."""

from pydantic import Field

from facenamer.settings.base import BaseSettings


class DialogueSettings(BaseSettings):
    min_confidence: float = Field(0.0, ge=0, le=1)

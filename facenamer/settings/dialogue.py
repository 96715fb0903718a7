"""Settings of grouping and of `method=dialogue`."""

from pathlib import Path

from pydantic import Field

from facenamer.settings.base import BaseSettings


class DialogueSettings(BaseSettings):
    min_confidence: float = Field(
        default=0.7, ge=0, le=1, description="A name that is less likely than this is written as unknown."
    )
    group_threshold: float = Field(
        default=2.35,
        gt=0,
        allow_inf_nan=False,
        description="How much more alike than strangers one person's faces are, in standard deviations.",
    )
    dialogue_weights: Path | None = Field(
        default=None, description="A file of evidence weights to use in place of those that ship."
    )

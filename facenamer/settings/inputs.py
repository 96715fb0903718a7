"""Settings that name the user's files."""

from pathlib import Path

from pydantic import Field

from facenamer.settings.base import BaseSettings


class InputSettings(BaseSettings):
    input: Path | None = Field(default=None, description="A video, or one show's folder.")
    labels: Path | None = Field(default=None, description="Tracks that you have named, or where corrections are kept.")
    truth: Path | None = Field(default=None, description="True names, for metrics and tuning only.")
    model: Path | None = Field(default=None, description="An earlier run, whose character models name this input.")
    one_show: bool = Field(default=False, description="Pool a folder even though it seems to hold several shows.")

"""Every key of the command line, the scripts and the Python API, with its default. Imports no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from facenamer.errors import InputError
from facenamer.settings.base import unknown_key
from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.text import TextSettings
from facenamer.settings.training import TrainingSettings
from facenamer.settings.workers import WorkerSettings

__all__ = ["Settings", "invalid_key", "parse_settings", "unknown_key"]


class Settings(
    TrainingSettings, MilSettings, EmSettings, DialogueSettings, TextSettings, WorkerSettings, ExtractionSettings
):
    input: Path | None = Field(default=None, description="A video, or one show's folder.")
    output: Path | None = Field(default=None, description="The run's folder; by default one of its own for each input.")
    method: str = Field(default="dialogue", description="What names the tracks.")
    voice_model: str = Field(default="resemblyzer", description="Network that describes voices, or none.")
    labels: Path | None = Field(default=None, description="Tracks that you have named, or where corrections are kept.")
    truth: Path | None = Field(default=None, description="True names, for metrics and tuning only.")
    model: Path | None = Field(default=None, description="An earlier run, whose character models name this input.")
    one_show: bool = Field(default=False, description="Pool a folder even though it seems to hold several shows.")


def parse_settings(keys: Mapping[str, Any], base: Settings | None = None) -> Settings:
    """Settings from a user's keys, over `base` or the defaults. A mistake is one line with the valid choices."""
    try:
        return base.changed(**keys) if base else Settings(**keys)
    except ValidationError as error:
        raise invalid_key(error) from None


def invalid_key(error: ValidationError) -> InputError:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return InputError(f"{first['loc'][0]}={first['input']}: {cause}" if first["loc"] else cause)

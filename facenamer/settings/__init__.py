"""Every key of the command line, the scripts and the Python API, with its default. Imports no torch."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from facenamer.errors import InputError
from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.text import TextSettings
from facenamer.settings.workers import WorkerSettings

METHODS = ("dialogue", "em", "mil", "exemplar")


class Settings(MilSettings, EmSettings, DialogueSettings, TextSettings, WorkerSettings, ExtractionSettings):
    input: Path | None = Field(default=None, description="A video, or one show's folder.")
    output: Path | None = Field(default=None, description="The run's folder; by default one of its own for each input.")
    method: str = Field(default="dialogue", description=f"{', '.join(METHODS)}, or your own as `module:function`.")
    labels: Path | None = Field(default=None, description="Tracks that you have named, or where corrections are kept.")
    truth: Path | None = Field(default=None, description="True names, for metrics and tuning only.")
    model: Path | None = Field(default=None, description="An earlier run, whose character models name this input.")
    one_show: bool = Field(default=False, description="Pool a folder even though it seems to hold several shows.")

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method not in METHODS and not all(method.partition(":")):
            raise ValueError(f"choose from {', '.join(METHODS)}")
        return method

    @field_validator("*")
    @classmethod
    def _absolute(cls, value: Any) -> Any:
        """A run is opened again from other folders, and workers start in their own."""
        return value.expanduser().absolute() if isinstance(value, Path) else value


def unknown_key(key: str, valid: Iterable[str]) -> InputError:
    valid = sorted(valid)
    close = difflib.get_close_matches(key, valid, n=1)
    hint = f"did you mean {close[0]}? " if close else ""
    return InputError(f"unknown key {key}: {hint}The keys are {', '.join(valid)}")


def parse_settings(keys: Mapping[str, Any]) -> Settings:
    """Settings from a user's keys; a mistake is one line with the valid choices."""
    try:
        return Settings(**keys)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if first["type"] == "extra_forbidden":
            raise unknown_key(str(first["loc"][0]), Settings.model_fields) from None
        raise InputError(f"{first['loc'][0]}={first['input']}: {cause}" if first["loc"] else cause) from None

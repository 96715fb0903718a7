"""Every key of the command line, the scripts and the Python API, with its default. Imports no torch."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from facenamer.errors import InputError
from facenamer.settings.base import unknown_key
from facenamer.settings.stages import HintSettings, LoadingSettings, NamingSettings

__all__ = ["Settings", "invalid_key", "parse_settings", "unknown_key"]


class Settings(NamingSettings, HintSettings, LoadingSettings):
    """All keys. Only the commands, the jobs and a stored run hold them; a stage names its own group."""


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

"""The errors that users are meant to see."""

from collections.abc import Collection
from pathlib import Path


class InputError(Exception):
    """Something the user can mend. Its message is one line that names the file or key and the cause."""


class FormatVersionError(InputError):
    """A file is whole, but of another release."""

    @classmethod
    def of(cls, path: Path, found: object, current: int) -> "FormatVersionError":
        return cls(f"{path}: has format version {found}, and this release reads {current}; upgrade facenamer")


def check_choice(key: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(f"{key}={value}: choose from {', '.join(choices)}")
    return value

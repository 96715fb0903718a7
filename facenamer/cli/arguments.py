"""Command lines of the form `PATH ... key=value ...`."""

import os
import re
from collections.abc import Collection, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from facenamer.errors import InputError
from facenamer.settings import Settings, parse_settings, unknown_key

OVERRIDE = re.compile(r"([+~]{0,2}[A-Za-z_][\w./@]*)=(.*)", re.DOTALL)


def split_arguments(arguments: Sequence[str], valid: Collection[str] | None = None) -> tuple[list[str], dict[str, str]]:
    """The plain words and the `key=value` pairs. A file that exists is a word, even with `=` in its name."""
    words = []
    keys = {}
    for argument in arguments:
        if (pair := OVERRIDE.fullmatch(argument)) and not os.path.lexists(argument):
            if valid is not None and pair[1] not in valid:
                raise unknown_key(pair[1], valid)
            keys[pair[1]] = pair[2]
        elif argument.startswith("--"):
            raise InputError(
                f"unknown option {argument}; options are written key=value, and `facenamer keys` lists them"
            )
        else:
            words.append(argument)
    return words, keys


def one_word(words: Sequence[str], what: str) -> str:
    if len(words) != 1:
        raise InputError(f"give {what}" + (f", not {len(words)} of them; quote a path with spaces" if words else ""))
    return words[0]


def typed_key(keys: dict[str, str], key: str, kind: Any, expected: str) -> Any:
    """A key's value as the type `kind`, which `expected` describes; None if it is not given."""
    try:
        return TypeAdapter(kind).validate_python(keys[key]) if key in keys else None
    except ValidationError:
        raise InputError(f"{key}={keys[key]}: should be {expected}") from None


def settings_from(keys: dict[str, str]) -> Settings:
    """Settings for the commands that need no Hydra."""
    values: dict[str, Any] = {key: None if value == "null" else value for key, value in keys.items()}
    return parse_settings(values)

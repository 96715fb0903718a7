"""The keys that `find` and `export` share."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from facenamer.errors import InputError

SEARCH_KEYS = ("speaking", "says", "fps")


def search_options(keys: dict[str, str]) -> dict[str, Any]:
    if "says" in keys and not keys["says"].strip():
        raise InputError('says= is empty: give words, as in says=robot or says="giant robot"')
    return {
        "fps": _parsed(keys, "fps", float, "a number, such as 25 or 23.976"),
        "speaking": bool(_parsed(keys, "speaking", bool, "true or false")),
        "says": keys.get("says", ""),
    }


def _parsed(keys: dict[str, str], key: str, kind: type, expected: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(keys[key]) if key in keys else None
    except ValidationError:
        raise InputError(f"{key}={keys[key]}: should be {expected}") from None

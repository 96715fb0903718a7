"""The keys that `find` and `export` share."""

from typing import Any

from facenamer.cli.arguments import typed_key
from facenamer.errors import InputError

SEARCH_KEYS = ("speaking", "says", "fps")


def search_options(keys: dict[str, str]) -> dict[str, Any]:
    if "says" in keys and not keys["says"].strip():
        raise InputError('says= is empty: give words, as in says=robot or says="giant robot"')
    return {
        "fps": typed_key(keys, "fps", float, "a number, such as 25 or 23.976"),
        "speaking": bool(typed_key(keys, "speaking", bool, "true or false")),
        "says": keys.get("says", ""),
    }

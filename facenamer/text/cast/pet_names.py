"""Pet names that are spelt by ear, so that no list has them and they are no clipping either: Jools for Julia."""

import re
from functools import cache
from importlib import import_module

from facenamer.text.cast.sexes import first_names
from facenamer.text.vocabulary import is_common

_ONE_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+?)(?:e?s|z|e)")
_FIRST_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+)")
_DOUBLED = re.compile(r"(.)\1")


def is_pet_form(word: str, name: str) -> bool:
    """Of folded words: the consonants around the name's first vowel, and an ending. Jones is a name of its own."""
    short = _ONE_SYLLABLE.fullmatch(word)
    long = short and _FIRST_SYLLABLE.match(name)
    if not short or not long or len(word) > len(name) + 1 or word == name:
        return False
    is_alike = short[1] == long[1] and _DOUBLED.sub(r"\1", short[2]) == _DOUBLED.sub(r"\1", long[2])
    return is_alike and not (is_common(word) or word in first_names() or word in _surnames())


@cache
def _surnames() -> frozenset[str]:
    return frozenset(map(str.lower, import_module("faker.providers.person.en_US").Provider.last_names))

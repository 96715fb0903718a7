"""Pet names that are spelt by ear, so that no list has them and they are no clipping either: Jools for Julia."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from facenamer.text.vocabulary import first_names, is_common
from facenamer.text.words import undoubled

_ONE_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+?)(?:e?s|z|e)")
_FIRST_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+)")


def meant_by_pet_form(word: str, names: Iterable[str]) -> list[str]:
    """Of folded words: the consonants around a name's first vowel, and an ending. Jones is a name of its own."""
    short = _ONE_SYLLABLE.fullmatch(word)
    if not short or is_common(word) or word in first_names() or word in _surnames():
        return []
    long_enough = (name for name in names if name != word and len(word) <= len(name) + 1)
    return [name for name in long_enough if _consonants(_FIRST_SYLLABLE.match(name)) == _consonants(short)]


def _consonants(syllable: re.Match[str] | None) -> tuple[str, str] | None:
    """Those before its vowel, and those after."""
    return (syllable[1], undoubled(syllable[2])) if syllable else None


@cache
def _surnames() -> frozenset[str]:
    return frozenset(map(str.lower, import_module("faker.providers.person.en_US").Provider.last_names))

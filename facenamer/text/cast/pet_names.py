"""Pet names that no list has: those spelt by ear (Jools for Julia), and those made of a surname (Fitz, Jonesy)."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from facenamer.text.cast.spelling import nicknames_of
from facenamer.text.vocabulary import first_names, is_common
from facenamer.text.words import undoubled

_ONE_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+?)(?:e?s|z|e)")
_FIRST_SYLLABLE = re.compile(r"([^aeiouy]+)[aeiouy]+([^aeiouy]+)")
_LEAST_OF_A_SURNAME = 4  # letters


def pet_forms_of_surname(surname: str) -> set[str]:
    """Of a folded word: it clipped, or with a pet name's ending, unless that is a word or a name of its own."""
    forms = (form for form in nicknames_of(surname) if len(form) >= _LEAST_OF_A_SURNAME)
    return {form for form in forms if form.startswith(surname[:3]) and not _stands_for_itself(form)}


def meant_by_pet_form(word: str, names: Iterable[str]) -> list[str]:
    """Of folded words: the consonants around a name's first vowel, and an ending. Jones is a name of its own."""
    short = _ONE_SYLLABLE.fullmatch(word)
    if not short or _stands_for_itself(word):
        return []
    long_enough = (name for name in names if name != word and len(word) <= len(name) + 1)
    return [name for name in long_enough if _consonants(_FIRST_SYLLABLE.match(name)) == _consonants(short)]


def _stands_for_itself(word: str) -> bool:
    return is_common(word) or word in first_names() or word in _surnames()


def _consonants(syllable: re.Match[str] | None) -> tuple[str, str] | None:
    """Those before its vowel, and those after."""
    return (syllable[1], undoubled(syllable[2])) if syllable else None


@cache
def _surnames() -> frozenset[str]:
    return frozenset(map(str.lower, import_module("faker.providers.person.en_US").Provider.last_names))

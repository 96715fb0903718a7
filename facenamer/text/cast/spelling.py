"""A single name: its parts, its misspellings and its nicknames."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from facenamer.text.grammar import PREPOSITIONS
from facenamer.text.lexicon import AGES, PARTICLES, ROLES, SUFFIXES, TITLES
from facenamer.text.words import folded_words, word_set

Key = tuple[str, ...]  # the folded words of a form, with a leading title in its standard spelling

_SAYABLE = re.compile(r"[^\W_][\w\s.,'’\"“”#·・-]*")
_NOTE = re.compile(r"(?<=\S) (?:\([^()]*\)|\[[^\[\]]*\])")  # "Ann (young)" is spoken of as Ann
_COUNTERS = word_set("a an another other some several various first second third fourth")
_NUMBERS = word_set("one two three four five six seven eight nine ten eleven twelve")


def key_of(words: Sequence[str]) -> Key:
    return (TITLES.get(words[0], words[0]), *words[1:]) if words else ()


class ParsedName(NamedTuple):
    key: Key
    titles: Key  # those that open it
    parts: Key  # its first, middle and last names; none in a role such as "Guard 2"
    has_note: bool  # "Ann (young)"

    @property
    def is_qualified(self) -> bool:
        """By a note or an age, as another version of somebody."""
        return self.has_note or (len(self.key) > 1 and self.key[0] in AGES)


def parse_name(form: str) -> ParsedName | None:
    """None for a form that nobody could say."""
    said = _NOTE.sub("", form)
    key = key_of(folded_words(said))
    if not key or not _SAYABLE.fullmatch(said):
        return None
    if is_role(said) or (len(key) > 1 and key[-1] in _NUMBERS):
        return ParsedName(key, (), (), has_note=said != form)
    titles = tuple(TITLES[word] for word in takewhile(TITLES.__contains__, key))
    words = key[len(titles) :]
    if len(words) > 1:
        words = words[: words.index("of")] if "of" in words[1:] else words  # a place follows
        qualifiers = SUFFIXES | PARTICLES
        words = tuple(word for word in words[words[0] in AGES :] if len(word) > 1 and word not in qualifiers)
    return ParsedName(key, titles, words, has_note=said != form)


def is_role(name: str) -> bool:
    """Whether a speaker's label describes a part (Man, Guy 2, Dan's Dad) rather than names somebody."""
    words = folded_words(name)
    if not words or words[-1].rstrip("0123456789") in ROLES or words[-1].isdigit():
        return True
    is_phrase = words[0] in _COUNTERS or (words[0] in ROLES and not PREPOSITIONS.isdisjoint(words))
    return len(words) > 1 and (is_phrase or re.search(r"['’]s\s|^[A-Z].* [a-z]{4,}$", name) is not None)


def is_misspelling(one: str, other: str) -> bool:
    """Of folded words. A change in the last letter makes another name (Julia, Julian; Mario, Maria)."""
    if one[:1] != other[:1] or min(len(one), len(other)) < 4 or not (one + other).isalpha():
        return False
    if _sound(one) == _sound(other):
        return True
    return max(len(one), len(other)) >= 7 and one[-1] == other[-1] and OSA.distance(one, other, score_cutoff=1) <= 1


def respelled(word: str, known: Collection[str]) -> str:
    """The one known word that a folded word misspells, or else the word itself."""
    if word in known:
        return word
    meant = [other for other in known if other[0] == word[:1] and is_misspelling(word, other)]
    return meant[0] if len(meant) == 1 else word


@lru_cache(maxsize=1 << 12)
def nicknames_of(name: str) -> frozenset[str]:
    """Of a folded word: it clipped (Raj), pet forms (Dawnie), and customary ones (Bob for Robert)."""
    stems = [name[:length] for length in range(3, len(name) + 1)]
    pet_forms = {stem + ending for stem in stems for ending in ("y", "ie", stem[-1] + "y", stem[-1] + "ie")}
    return frozenset({*stems[:-2], *pet_forms, *_nicknamer().nicknames_of(name)} - {name})


@cache
def _nicknamer() -> Any:
    from nicknames import NickNamer

    return NickNamer()


@lru_cache(maxsize=1 << 14)
def _sound(word: str) -> str:
    word = re.sub(r"(?:ie|ey|ee|i)$", "y", word).replace("ph", "f").replace("ck", "k")
    return re.sub(r"(.)\1", r"\1", re.sub(r"(?<=a)h$", "", word))

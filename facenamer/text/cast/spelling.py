"""A single name: its parts, its misspellings and its nicknames."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from facenamer.text.cast.entries import read_entry
from facenamer.text.grammar import PREPOSITIONS
from facenamer.text.lexicon import AGES, PARTICLES, ROLES, SUFFIXES, TITLES
from facenamer.text.vocabulary import first_names, is_common
from facenamer.text.words import VOWEL_SIGNS, folded_words, undoubled, word_set

Key = tuple[str, ...]  # the folded words of a form, with a leading title in its standard spelling

_SAYABLE = re.compile(rf"[^\W_][\w{VOWEL_SIGNS}\s.,'’\"“”#·・-]*")
_NOTE = re.compile(r"(?<=\S) (?:\([^()]*\)|\[[^\[\]]*\])")  # "Ann (young)" is spoken of as Ann
_DEGREE = re.compile(r",? (?:Ph\.? ?D|M\.D)\.?$")
_COUNTERS = word_set("a an another other some several various first second third fourth")
_NUMBERS = word_set("one two three four five six seven eight nine ten eleven twelve")


def key_of(words: Sequence[str]) -> Key:
    return (TITLES.get(words[0], words[0]), *words[1:]) if words else ()


class ParsedName(NamedTuple):
    key: Key
    job: Key  # the words before the name: Dr., Special Agent, Chief of Police
    parts: Key  # its first, middle and last names; none in a role such as "Guard 2"
    has_note: bool  # "Ann (young)"

    @property
    def titles(self) -> Key:
        return tuple(TITLES[word] for word in self.job if word in TITLES)

    @property
    def is_qualified(self) -> bool:
        """By a note or an age, as another version of somebody."""
        return self.has_note or (len(self.key) > 1 and self.key[0] in AGES)


def parse_names(entry: str) -> list[ParsedName]:
    """Those in an entry of a cast list, the main one first."""
    return list(filter(None, map(parse_name, read_entry(entry).names)))


def parse_name(form: str) -> ParsedName | None:
    """None for a form that nobody could say."""
    has_note = _NOTE.search(form) is not None
    said = _DEGREE.sub("", _NOTE.sub("", form))
    key = key_of(folded_words(said))
    if not key or not _SAYABLE.fullmatch(said):
        return None
    if is_role(said) or (len(key) > 1 and key[-1] in _NUMBERS):
        return ParsedName(key, (), (), has_note)
    job = _job_length(said)
    job += len(list(takewhile(TITLES.__contains__, key[job:])))
    words = key[job:]
    if len(words) > 1:
        words = words[: words.index("of")] if "of" in words[1:] else words  # a place follows
        qualifiers = SUFFIXES | PARTICLES
        words = tuple(word for word in words[words[0] in AGES :] if len(word) > 1 and word not in qualifiers)
    return ParsedName(key, key[:job], words, has_note)


def _job_length(name: str) -> int:
    """How many words stand before the name itself."""
    pieces = name.split()
    job = 0
    for index, piece in enumerate(pieces[:-1]):
        word = "".join(folded_words(piece))
        is_acronym = piece.isupper() and len(word) > 1 and not pieces[-1].isupper()
        if word in TITLES and pieces[index + 1].rstrip(".").lower() not in SUFFIXES:
            job = index + 1
        elif word in first_names() and not is_acronym:
            break
        elif index == job and len(pieces) - index > 2 and (is_acronym or is_common(word)):
            job += 1
    return len(folded_words(" ".join(pieces[:job])))


def is_role(name: str) -> bool:
    """Whether a speaker's label describes a part (Man, Guy 2, Dan's Dad) rather than names somebody."""
    words = folded_words(name)
    if not words or words[-1].rstrip("0123456789") in ROLES or words[-1].isdigit():
        return True
    is_counted = words[0] in _COUNTERS and name[1:2] != "."  # "A Man", unlike "A.J. Lee"
    is_phrase = is_counted or (words[0] in ROLES and not PREPOSITIONS.isdisjoint(words))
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
    female = first_names().get(name, 0)
    pet_forms = {form for form in pet_forms if first_names().get(form, 0) * female >= 0}  # Mary is not Mark's
    return frozenset({*stems[:-2], *pet_forms, *_customary_nicknames(name)} - {name})


def _customary_nicknames(name: str) -> set[str]:
    """Those with the name's initial, a piece of it (Beth), or a rhyme (Bob, Peg).

    The list is made for old records, and also has names that were only confused with each other: Bill for Robert.
    """
    listed = _nicknamer().nicknames_of(name)
    plain = {form for form in listed if form[0] == name[0]}
    sounds = " ".join([name, *plain])
    return plain | {form for form in listed if form[:2] in name or form[1:3] in sounds}


@cache
def _nicknamer() -> Any:
    from nicknames import NickNamer

    return NickNamer()


@lru_cache(maxsize=1 << 14)
def _sound(word: str) -> str:
    word = re.sub(r"(?:ie|ey|ee|i)$", "y", word).replace("ph", "f").replace("ck", "k")
    return undoubled(re.sub(r"(?<=a)h$", "", word))

"""The forms of a name, and which character each belongs to."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from facenamer.episode import NOT_A_FACE
from facenamer.script import UNKNOWN, Character
from facenamer.text.grammar import PREPOSITIONS
from facenamer.text.lexicon import AGES, PARTICLES, ROLES, SUFFIXES, TITLES
from facenamer.text.words import folded_words, tidy, word_set

Key = tuple[str, ...]  # the folded words of a form, with a leading title in its standard spelling
RESERVED = (UNKNOWN, NOT_A_FACE)

_SAYABLE = re.compile(r"[^\W_][\w\s.,'’\"“”#-]*")
_NOTE = re.compile(r"(?<=\S) (?:\([^()]*\)|\[[^\[\]]*\])")  # "Thom (young)" is spoken of as Thom
_COUNTERS = word_set("a an another other some several various first second third fourth")
_NUMBERS = word_set("one two three four five six seven eight nine ten eleven twelve")
_GENDERED_TITLES = {"mr": "m", "sir": "m", "lord": "m", "uncle": "m", "mrs": "f", "ms": "f", "lady": "f", "aunt": "f"}


def key_of(words: Sequence[str]) -> Key:
    return (TITLES.get(words[0], words[0]), *words[1:]) if words else ()


class ParsedName(NamedTuple):
    key: Key
    titles: Key  # those that open it
    parts: Key  # its first, middle and last names; none in a role such as "Guard 2"
    has_age: bool  # "Young Ann", "Ann (young)"


def parse_name(form: str) -> ParsedName | None:
    """None for a form that nobody could say."""
    said = _NOTE.sub("", form)
    key = key_of(folded_words(said))
    if not key or not _SAYABLE.fullmatch(said):
        return None
    if is_role(said) or (len(key) > 1 and key[-1] in _NUMBERS):
        return ParsedName(key, (), (), has_age=False)
    titles = tuple(TITLES[word] for word in takewhile(TITLES.__contains__, key))
    words = key[len(titles) :]
    if len(words) > 1:
        words = words[: words.index("of")] if "of" in words[1:] else words  # a place follows
        qualifiers = SUFFIXES | PARTICLES
        words = tuple(word for word in words[words[0] in AGES :] if len(word) > 1 and word not in qualifiers)
    return ParsedName(key, titles, words, has_age=said != form or (len(key) > 1 and key[0] in AGES))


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
    return _only({other for other in known if other[0] == word[:1] and is_misspelling(word, other)}) or word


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


class NameIndex:
    """Every form of a cast's names: those listed, and the first names and surnames inside them."""

    def __init__(self, cast: Iterable[Character] = ()) -> None:
        self._typed: dict[str, str] = {}
        self._first_forms: dict[Key, set[str]] = defaultdict(set)
        self._listed: dict[Key, set[str]] = defaultdict(set)
        self._parts: dict[Key, set[str]] = defaultdict(set)
        self._titles: dict[str, set[str]] = defaultdict(set)
        self._nicknames: dict[str, set[str]] | None = None
        self.surnames: dict[str, set[str]] = defaultdict(set)  # by character
        self.words: set[str] = set()  # every word that can be part of a form
        for character in cast:
            for form in (character.name, *character.aliases):
                self.add(character.name, form)

    def add(self, name: str, form: str) -> None:
        if form == name or form.casefold() not in self._typed:
            self._typed[form.casefold()] = name
        form = _NOTE.sub("", form)
        key = key_of(folded_words(form))
        if not key or not _SAYABLE.fullmatch(form):
            return
        self.words.update(key)
        self._nicknames = None
        self._listed[key].add(name)
        if form == name:
            self._first_forms[key].add(name)
        if len(key) == 1 or is_role(form) or key[-1] in _NUMBERS:
            return
        has_title = key[0] in TITLES
        if has_title:
            self._titles[name].add(key[0])
        bare = tuple(word for word in key[has_title:] if word not in SUFFIXES)
        parts = [word for word in bare if len(word) > 1 and word not in PARTICLES and word not in AGES]
        if parts:
            for part in (bare, (parts[0],), (parts[-1],), (parts[0], parts[-1])):
                self._parts[part].add(name)
            if len(parts) > 1:
                self.surnames[name].add(parts[-1])

    def holders(self, key: Key) -> set[str]:
        """The characters that a form could mean. It names somebody only if there is exactly one."""
        listed = self._first_forms.get(key) or self._listed.get(key)
        if listed or len(key) < 2 or key[0] not in TITLES:
            return listed or self._parts.get(key, set())
        title, bare = key[0], key[1:]
        family = self._listed.get(bare, set()) | self._parts.get(bare, set())
        if titled := {name for name in family if title in self._titles.get(name, ())}:
            return titled
        if title == "mrs":  # more often a wife or mother outside the cast than the one who has the surname
            return {
                name for name in family if "ms" in self._titles.get(name, ()) or bare[-1] not in self.surnames[name]
            }
        gender = _GENDERED_TITLES.get(title)
        family = {
            name
            for name in family
            if not gender or all(_GENDERED_TITLES.get(t, gender) == gender for t in self._titles.get(name, ()))
        }
        return {name for name in family if not self._titles.get(name)} or family

    def is_listed(self, key: Key) -> bool:
        return key in self._listed

    def listed(self, text: str) -> str | None:
        """The character that has just this form, whatever it is made of."""
        return self.exact(text) if tidy(text).casefold() in self._typed else None

    def exact(self, text: str) -> str | None:
        text = tidy(text)
        return self._typed.get(text.casefold()) if self._is_plain_match(text) else _only(self._holders_of(text))

    def _is_plain_match(self, text: str) -> bool:
        """Whether it is typed just as one character lists it, or is nothing that words could match."""
        return text.casefold() in self._typed and (
            self._typed[text.casefold()].casefold() == text.casefold() or not self._holders_of(text)
        )

    def _holders_of(self, text: str) -> set[str]:
        return self.holders(key_of(folded_words(text))) if _SAYABLE.fullmatch(text) else set()

    def misspelled(self, text: str) -> str | None:
        return _only(self.holders(key_of([respelled(word, self.words) for word in folded_words(text)])))

    def nicknamed(self, word: str) -> str | None:
        """The one character whose first name a folded word is a nickname of."""
        if self._nicknames is None:
            self._nicknames = defaultdict(set)
            for key, names in self._listed.items():
                for nickname in () if key[0] in TITLES or key[0] in ROLES else nicknames_of(key[0]):
                    self._nicknames[nickname] |= names
        return _only(self._nicknames.get(word, set()))


def _only(names: set[str]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None


@lru_cache(maxsize=4)
def index_of(cast: tuple[Character, ...]) -> NameIndex:
    return NameIndex(cast)


def resolve_name(text: str, cast: Sequence[Character]) -> str | None:
    """The first form of the character that `text` means; None for nobody, for several, and for our own labels."""
    if text.strip().casefold() in RESERVED:
        return None
    index = index_of(tuple(cast))
    return index.exact(text) or index.misspelled(text)

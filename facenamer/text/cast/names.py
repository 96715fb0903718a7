"""The one character that a typed name, or a speaker's label, means."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from facenamer.episode import NOT_A_FACE
from facenamer.script import UNKNOWN, Character
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.cast.spelling import Key, key_of, parse_name, respelled
from facenamer.text.words import tidy

RESERVED = (UNKNOWN, NOT_A_FACE)


class NameIndex:
    """Unlike speech, a typed name must mean one character, and a guessed nickname means none."""

    def __init__(self, cast: Iterable[Character] = ()) -> None:
        self.forms = Forms()
        self._characters: dict[str, Character] = {}
        self._typed: dict[str, set[str]] = {}  # the characters that list each form, by its case-folded text
        for character in cast:
            self._add(character)

    def add(self, name: str, form: str) -> None:
        known = self._characters.get(name, Character(name))
        self._add(replace(known, aliases=(*known.aliases, form)))

    def _add(self, character: Character) -> None:
        self._characters[character.name] = character
        self.forms.add(*with_sexes([character], {}))
        for form in (character.name, *character.aliases):
            self._typed.setdefault(form.casefold(), set()).add(character.name)

    def listed(self, text: str) -> str | None:
        """The character that has just this form, whatever it is made of. A first form outranks another's alias."""
        typed = tidy(text).casefold()
        names = self._typed.get(typed, set())
        return _only([name for name in names if name.casefold() == typed] or names)

    def exact(self, text: str) -> str | None:
        """By a listed form, or by first names, surnames and titles that fit one character alone."""
        return self.listed(text) or _only(self.holders(_key(text)))

    def misspelled(self, text: str) -> str | None:
        return _only(self.holders(key_of([respelled(word, self.forms.words) for word in _key(text)])))

    def holders(self, key: Key) -> list[str]:
        """The characters that list a form or, failing those, all whom it fits."""
        if not key or self.forms.is_nickname(key):
            return []
        if listing := self.forms.listing(key):
            return [name for name in listing if _key(name) == key] or listing
        is_wife = key[0] == "mrs" and self.forms.is_surname(key[-1])  # more often a woman outside the cast
        return [] if is_wife and len(key) == 2 else list(self.forms.meanings(key))


def _key(text: str) -> Key:
    """Empty for what nobody could say, and for a name with a note, such as "Ann (young)"."""
    parsed = parse_name(tidy(text))
    return parsed.key if parsed and not parsed.has_note else ()


def _only(names: Collection[str]) -> str | None:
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

"""Forms of address: whom "Ann", "Lee", "Annie" or "Dr. Lee" can mean.

    P(character | form)  ∝  P(the character is called by that part of their name) · P(that title | character, part)

The factors are rough shares of how people are called. They order the meanings; the faces settle them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from facenamer.script import Character
from facenamer.text.cast.names import Key, nicknames_of, parse_name
from facenamer.text.lexicon import FEMALE_WORDS, FIRST_NAME_TITLES, MALE_WORDS, PARTICLES, ROLES, SURNAME_TITLES, TITLES

_PART_OF_A_NAME = 0.5  # against 1 for a form that the cast lists
_BARE_SURNAME = 0.1
_AT_ANOTHER_AGE = 0.1  # "Young Ann", when plain "Ann" is said
_UNLISTED_TITLE = 0.3
_ANOTHER_TITLE = 0.1  # the cast gives them a different one
_TITLE_ON_WRONG_PART = 0.1  # "Mr. Tom", "Aunt Lee"
_LEAST_SEX_AGREEMENT = 0.1


@dataclass
class _Names:
    """The parts of all of one character's forms."""

    female: float
    listed: set[Key] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    first_names: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)
    sole_names: set[str] = field(default_factory=set)  # the Lee of "Lee" and "Dr. Lee", which may be either
    words: set[str] = field(default_factory=set)
    is_at_another_age: bool = False

    @classmethod
    def of(cls, character: Character) -> "_Names":
        names = cls(character.female)
        for form in (character.name, *character.aliases):
            if parsed := parse_name(form):
                names.listed.add(parsed.key)
                names.titles.update(parsed.titles)
                names.words.update(parsed.parts)
                names.is_at_another_age |= parsed.has_age and form == character.name
                if len(parsed.parts) == 1:
                    names.sole_names.add(parsed.parts[0])
                elif parsed.parts:
                    names.first_names.add(parsed.parts[0])
                    names.surnames.add(parsed.parts[-1])
        names.sole_names -= names.first_names | names.surnames
        return names

    def fit(self, form: Key) -> float:
        if form in self.listed:
            return 1.0
        has_title = len(form) > 1 and form[0] in TITLES
        words = form[has_title:]
        if not self._has_words(words):
            return 0.0
        share = self._titled(form[0], words) if has_title else self._bare(words)
        return share * (_AT_ANOTHER_AGE if self.is_at_another_age else 1.0)

    def _has_words(self, words: Key) -> bool:
        if len(words) == 1:
            return words[0] in self.first_names or words[0] in self.surnames or words[0] in self.sole_names
        opens_name = words[0] in self.words or any(
            words[0] in nicknames_of(name) - PARTICLES for name in self.first_names
        )
        return opens_name and self.words.issuperset(words[1:]) and len(set(words)) == len(words)

    def _bare(self, words: Key) -> float:
        if len(words) > 1 or words[0] not in self.surnames:
            return _PART_OF_A_NAME
        return _BARE_SURNAME * (1 - self.female / 2)  # men go by the surname more often

    def _titled(self, title: str, words: Key) -> float:
        agreement = self.female if title in FEMALE_WORDS else 1 - self.female if title in MALE_WORDS else 1.0
        if title in self.titles:
            share = 1.0
        elif agreement < _LEAST_SEX_AGREEMENT:
            return 0.0
        else:
            share = agreement * (_ANOTHER_TITLE if self.titles else _UNLISTED_TITLE)
        wrong_part = (
            self.first_names if title in SURNAME_TITLES else self.surnames if title in FIRST_NAME_TITLES else ()
        )
        return share * (_TITLE_ON_WRONG_PART if len(words) == 1 and words[0] in wrong_part else 1.0)


class Forms:
    """The forms by which a cast can be spoken of."""

    def __init__(self, cast: Iterable[Character]) -> None:
        self._names = {character.name: _Names.of(character) for character in cast}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_nickname: dict[str, list[str]] = defaultdict(list)
        self._meanings: dict[Key, dict[str, float]] = {}
        for name, names in self._names.items():
            for word in names.words.union(*names.listed):
                self._by_word[word].append(name)
            given_names = (names.first_names | names.sole_names) - ROLES - TITLES.keys()
            for nickname in frozenset().union(*map(nicknames_of, given_names)) - PARTICLES:
                self._by_nickname[nickname].append(name)
        self.words = frozenset(self._by_word)  # every word that can be part of a form

    def meanings(self, form: Key) -> dict[str, float]:
        """The probability of each character that a form fits, in the cast's order. Empty if it fits nobody."""
        if form not in self._meanings:
            fits = {name: self._names[name].fit(form) for name in self._by_word.get(form[-1], ())}
            if self.is_nickname(form):
                fits = dict.fromkeys(self._by_nickname[form[0]], 1.0)
            total = sum(fits.values())
            self._meanings[form] = {name: fit / total for name, fit in fits.items() if fit}
        return self._meanings[form]

    def is_nickname(self, form: Key) -> bool:
        """Whether it is a short or pet form that the cast does not list."""
        return len(form) == 1 and form[0] not in self.words and form[0] in self._by_nickname

    def is_listed(self, form: Key) -> bool:
        return any(form in self._names[name].listed for name in self.meanings(form))

    def is_surname(self, word: str) -> bool:
        """Whether it is the surname of all whom it fits."""
        return all(word in self._names[name].surnames for name in self.meanings((word,)))

    def has_full_name(self, form: Key) -> bool:
        """Whether the surname of all whom it fits is known."""
        return all(self._names[name].surnames for name in self.meanings(form))

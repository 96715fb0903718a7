"""Forms of address: whom "Ann", "Lee", "Annie" or "Dr. Lee" can mean.

    P(character | form)  ∝  P(the character is called by that part of their name) · P(that title | character, part)
                            · P(the pronouns that follow the name | character)

The factors are rough shares of how people are called. They order the meanings; the faces settle them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import dropwhile

from facenamer.script import Character
from facenamer.text.cast.entries import read_entry
from facenamer.text.cast.pet_names import meant_by_pet_form, pet_forms_of_surname
from facenamer.text.cast.sexes import sex_of_word
from facenamer.text.cast.spelling import Key, ParsedName, key_of, nicknames_of, parse_names
from facenamer.text.lexicon import (
    FEMALE_WORDS,
    FIRST_NAME_TITLES,
    MALE_WORDS,
    PARTICLES,
    RANKS,
    ROLES,
    SUFFIXES,
    SURNAME_TITLES,
    TITLES,
)
from facenamer.text.vocabulary import first_names, may_be_name
from facenamer.text.words import folded_words

_PIECES = (PARTICLES | SUFFIXES) - {"the", "of", "and"}  # said only with a name: La Forge, Tom Jr.
_PART_OF_A_NAME = 0.5  # against 1 for a form that the cast lists
USUAL_BY_SURNAME = 0.2  # the odds of a bare surname against a first name
_AT_ANOTHER_AGE = 0.1  # "Young Ann", when plain "Ann" is said
_UNLISTED_TITLE = 0.3
_ANOTHER_TITLE = 0.1  # the cast gives them a different one
_TITLE_ON_WRONG_PART = 0.1  # "Mr. Tom", "Aunt Lee"
_LEAST_SEX_AGREEMENT = 0.1
_HABIT_USES = 10  # a character who is named this often tells half as much of the habit as a lead


@dataclass
class _Names:
    """The parts of all of one character's forms."""

    female: float
    listed: set[Key] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    ranks: set[str] = field(default_factory=set)  # those of `titles`, and those that the dialogue gives
    job: set[str] = field(default_factory=set)
    first_names: set[str] = field(default_factory=set)
    middle_names: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)
    sole_names: set[str] = field(default_factory=set)  # the Lee of "Lee" and "Dr. Lee", which may be either
    words: set[str] = field(default_factory=set)
    noted: set[Key] = field(default_factory=set)
    is_at_another_age: bool = False

    @classmethod
    def of(cls, character: Character, said_ranks: Iterable[str]) -> "_Names":
        names = cls(character.female, ranks=set(said_ranks))
        for entry in (character.name, *character.aliases):
            names.noted.update(key_of(folded_words(note)) for note in read_entry(entry).noted)
            for parsed in parse_names(entry):
                names._add(parsed)
                names.is_at_another_age |= parsed.is_qualified and entry == character.name
        if names.titles & SURNAME_TITLES:  # "Mr. Lee" and no plain "Lee", so he is not meant by "Ann Lee"
            names.surnames |= {name for name in names.sole_names - names.first_names if (name,) not in names.listed}
        names.sole_names -= names.first_names | names.surnames
        names.middle_names -= names.first_names | names.surnames | names.sole_names
        return names

    def _add(self, parsed: ParsedName) -> None:
        self.listed.add(parsed.key)
        self.titles.update(parsed.titles)
        self.ranks.update(RANKS.intersection(parsed.titles))
        self.job.update(parsed.job)
        self.words.update(parsed.parts, _PIECES.intersection(parsed.key))
        if len(parsed.parts) == 1:
            self.sole_names.add(parsed.parts[0])
        elif parsed.parts:
            self.first_names.add(parsed.parts[0])
            self.middle_names.update(filter(may_be_name, parsed.parts[1:-1]))
            self.surnames.add(parsed.parts[-1])

    def fit(self, form: Key, by_surname: float) -> float:
        if form in self.listed:
            return 1.0
        has_title = len(form) > 1 and form[0] in TITLES
        words = tuple(dropwhile(self.job.__contains__, form[has_title:-1])) + form[-1:]
        if not self._has_words(words):
            return 0.0
        share = self._titled(form[0], words) if has_title else self._bare(words, by_surname)
        return share * (_AT_ANOTHER_AGE if self.is_at_another_age else 1.0)

    def loose_fit(self, form: Key) -> float:
        """For a form that is nobody's first name, surname or listed form."""
        if len(form) == 2 and form[0] in TITLES and self.answers_to(form[1]):
            return self._titled(form[0], form[1:])
        return float(form in self.noted or (len(form) == 1 and self.answers_to(form[0])))

    def answers_to(self, word: str) -> bool:
        """A middle name or a rank, which others who are not in the cast may have too."""
        return word in self.middle_names or (word in self.ranks and (word,) not in self.listed)

    def _has_words(self, words: Key) -> bool:
        if len(words) == 1:
            return words[0] in self.first_names or words[0] in self.surnames or words[0] in self.sole_names
        opens_name = words[0] in self.words or any(
            words[0] in nicknames_of(name) - PARTICLES or name in nicknames_of(words[0]) for name in self.first_names
        )
        return opens_name and self.words.issuperset(words[1:]) and len(set(words)) == len(words)

    def _bare(self, words: Key, by_surname: float) -> float:
        if len(words) > 1 or words[0] not in self.surnames:
            return _PART_OF_A_NAME
        return _PART_OF_A_NAME * by_surname * (1 - self.female / 2)  # men go by the surname more often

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

    def __init__(
        self,
        cast: Iterable[Character] = (),
        said_of_woman: Mapping[str, float] | None = None,
        by_surname: float = USUAL_BY_SURNAME,
        said_ranks: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        """`said_of_woman` has log odds, by folded word, for the names that several characters share.

        `said_ranks` has, by character, the ranks that the dialogue puts before their name.
        """
        self._said_ranks = said_ranks or {}
        self._said_of_woman = said_of_woman or {}
        self._by_surname = by_surname
        self._names: dict[str, _Names] = {}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_nickname: dict[str, list[str]] = defaultdict(list)
        self._by_pet_surname: dict[str, list[str]] = defaultdict(list)
        self._by_given_name: dict[str, list[str]] = defaultdict(list)
        self._meanings: dict[Key, dict[str, float]] = {}
        self.words = self._by_word.keys()  # every word that can be part of a form
        for character in cast:
            self.add(character)

    def add(self, character: Character) -> None:
        """A new character, or one that has gained forms."""
        names = self._names[character.name] = _Names.of(character, self._said_ranks.get(character.name, ()))
        given_names = {
            name for name in names.first_names | names.sole_names if name not in ROLES and name not in TITLES
        }
        nicknames = frozenset().union(*map(nicknames_of, given_names)) - PARTICLES
        indexed = (
            (self._by_word, names.words.union(names.ranks, *names.listed, *names.noted)),
            (self._by_nickname, nicknames),
            (self._by_pet_surname, frozenset().union(*map(pet_forms_of_surname, names.surnames))),
            (self._by_given_name, given_names),
        )
        for index, words in indexed:
            for word in words:
                if character.name not in index[word]:
                    index[word].append(character.name)
        self._meanings.clear()

    def meanings(self, form: Key) -> dict[str, float]:
        """The probability of each character that a form fits, in the cast's order. Empty if it fits nobody."""
        if form not in self._meanings:
            fits = {name: fit * self._fit_of_sex(form, name) for name, fit in self._fits(form).items()}
            total = sum(fits.values())
            self._meanings[form] = {name: fit / total for name, fit in fits.items() if fit}
        return self._meanings[form]

    def _fits(self, form: Key) -> dict[str, float]:
        if len(form) == 1 and form[0] not in self.words:
            return dict.fromkeys(self._nicknamed(form[0]), 1.0)
        bearers = {name: self._names[name] for name in self._by_word.get(form[-1], ())}
        fits = {name: names.fit(form, self._by_surname) for name, names in bearers.items()}
        return fits if any(fits.values()) else {name: names.loose_fit(form) for name, names in bearers.items()}

    def _fit_of_sex(self, form: Key, name: str) -> float:
        log_odds = 0.0 if sex_of_word(form[0]) else self._said_of_woman.get(form[-1], 0.0)
        female = self._names[name].female
        return female * math.exp(log_odds) + 1 - female

    def is_nickname(self, form: Key) -> bool:
        """Whether it is a middle name, a rank, or a short, pet or long form of a name that is not listed."""
        if (len(form) == 1 or form[-1] in RANKS) and form[-1] in self.words:
            return any(self._names[name].answers_to(form[-1]) for name in self.meanings(form))
        return len(form) == 1 and bool(self._nicknamed(form[0]))

    def is_unlisted_rank(self, form: Key) -> bool:
        """Whether only the dialogue gives it to those whom it fits."""
        bearers = (self._names[name] for name in self.meanings(form))
        return all(form[-1] in names.ranks - names.titles for names in bearers)

    def _nicknamed(self, word: str) -> list[str]:
        """Those whom it is short for or, failing those, who are listed by its short form: Ben, for Benjamin."""
        if bearers := self._by_nickname.get(word) or self._by_pet_surname.get(word):
            return bearers
        given = sorted(nicknames_of(word)) if word in first_names() else meant_by_pet_form(word, self._by_given_name)
        return [name for each in given for name in self._by_given_name.get(each, ())]

    def listing(self, form: Key) -> list[str]:
        """The characters for whom the cast lists just this form."""
        return [name for name in self.meanings(form) if form in self._names[name].listed]

    def is_surname(self, word: str) -> bool:
        """Whether it is the surname of all whom it fits."""
        return all(word in self._names[name].surnames for name in self.meanings((word,)))

    def odds_of_surname(self, said: Mapping[Key, int]) -> float:
        """How much this show's people go by the bare surname, as colleagues do, from how often each form is said."""
        uses: dict[str, Counter[bool]] = defaultdict(Counter)
        for form, count in said.items():
            if len(form) == 1 and len(self.meanings(form)) == 1 and self.has_full_name(form):
                uses[next(iter(self.meanings(form)))][self.is_surname(form[0])] += count
        surnames, firsts = (
            sum(own[is_surname] / (own.total() + _HABIT_USES) for own in uses.values()) for is_surname in (True, False)
        )
        return (surnames + USUAL_BY_SURNAME) / (firsts + 1)

    def has_full_name(self, form: Key) -> bool:
        """Whether the surname of all whom it fits is known."""
        return all(self._names[name].surnames for name in self.meanings(form))

"""From the words that are names to characters: spellings, nicknames, first names and surnames are joined.

What the text leaves in doubt stays apart, since the faces can join two names but cannot part them.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from facenamer.script import Character
from facenamer.text.cast.candidates import Candidate
from facenamer.text.cast.listing import character_of
from facenamer.text.cast.sexes import first_names, sex_of_word
from facenamer.text.cast.spelling import is_misspelling, nicknames_of
from facenamer.text.lexicon import SURNAME_TITLES, TITLES
from facenamer.text.vocabulary import is_common
from facenamer.text.words import folded_words

_TAKES_PART = 0.25  # low, since a name with no face costs little and a face with no name much
_LEAST_CALLS = 1.5  # expected, of somebody who goes by the surname
_DOMINANCE = 2  # times as often


@dataclass
class _Person:
    word: str  # the first name, or the only one
    surname: str = ""
    shares_word: bool = False  # with another person, so that only the full name tells them apart
    aliases: list[str] = field(default_factory=list)


def join_names(candidates: dict[str, Candidate], takes_part: dict[str, float]) -> tuple[Character, ...]:
    """`takes_part` is each word's probability of naming somebody in the show. The best known come first."""
    names = _Names(candidates, takes_part)
    people = names.with_surnames_settled(names.with_variants_joined(names.people()))
    people.sort(key=names.renown, reverse=True)
    cast = [*map(names.character, people), *names.wives(people)]
    return tuple(replace(each, listed=False) for each in {each.name: each for each in cast}.values())


class _Names:
    def __init__(self, candidates: dict[str, Candidate], takes_part: dict[str, float]) -> None:
        self._words = candidates
        likely = {word for word, each in candidates.items() if takes_part[word] >= _TAKES_PART or each.introduced > 0.5}
        # "The Boss" and "Your Honor" are offices, which one person after another holds.
        self._likely = {word for word in likely if candidates[word].determined <= candidates[word].uses / 2}

    def people(self) -> list[_Person]:
        """One for each likely word or full name, for their relatives, and for each full name that recurs."""
        everyone = [person for word in self._words for person in self._bearers(word)]
        surnames = {person.surname for person in everyone if person.word in self._likely} - {""}
        surnames |= {person.surname for person in everyone} & self._likely
        wanted = self._likely | {self._long_form(word) for word in self._likely if is_common(word)}
        return [
            person
            for person in everyone
            if person.word in wanted
            or (
                self._may_be_first_name(person.word) and (person.surname in surnames or self._times_in_full(person) > 2)
            )
        ]

    def _bearers(self, word: str) -> list[_Person]:
        """Several for the Ann of Ann Lee and Ann Ward, unless plain Ann is said far more than either."""
        candidate = self._words[word]
        surnames = [surname for surname, _ in candidate.surnames.most_common() if surname != word]
        as_surname = candidate.as_surname + sum(
            count for title, count in candidate.titles.items() if _standard(title) in SURNAME_TITLES
        )
        if not surnames or as_surname > candidate.surnames.total():
            return [_Person(word)]
        if len(surnames) == 1 or candidate.by_itself >= _DOMINANCE * candidate.surnames.total():
            return [_Person(word, surnames[0])]
        return [
            _Person(word, surname, shares_word=True)
            for surname in surnames
            if surname == surnames[0] or surname in self._likely or candidate.surnames[surname] > 1
        ]

    def _may_be_first_name(self, word: str) -> bool:
        return self._words[word].uses > 1 and (word in first_names() or not is_common(word))

    def _long_form(self, word: str) -> str | None:
        """The one other name that a clipped one is the start of."""
        longer = [
            other
            for other, candidate in self._words.items()
            if other.startswith(word) and word in nicknames_of(other) and not is_common(other) and candidate.proper
        ]
        return longer[0] if len(longer) == 1 else None

    def with_variants_joined(self, people: list[_Person]) -> list[_Person]:
        """Misspellings, nicknames and plurals go to the one commoner name that they stand for."""
        kept: list[_Person] = []
        for person in sorted(people, key=self._precedence, reverse=True):
            matches = [other for other in kept if self._is_variant(person, other)]
            if len(matches) != 1:
                kept.append(person)
                continue
            (other,) = matches
            other.surname = other.surname or person.surname
            if person.word != other.word + "s":
                other.aliases += self._forms(person)
        return kept

    def _precedence(self, person: _Person) -> tuple[bool, int]:
        """The commoner form stays, unless it is a clipped name that reads as a word: Pat for Patricia."""
        return not self._is_clipped(person.word), self._words[person.word].uses

    def _is_clipped(self, word: str) -> bool:
        return is_common(word) and self._long_form(word) is not None

    def _is_variant(self, rare: _Person, common: _Person) -> bool:
        if rare.word == common.word:
            return is_misspelling(rare.surname, common.surname)
        is_nickname = rare.word in nicknames_of(common.word) or common.word in nicknames_of(rare.word)
        if rare.surname and common.surname:
            is_rhyme = _rhymes_with_start(rare.word, common.word) or _rhymes_with_start(common.word, rare.word)
            return rare.surname == common.surname and (
                is_nickname or is_rhyme or is_misspelling(rare.word, common.word)
            )
        if self._is_clipped(rare.word) and self._long_form(rare.word) == common.word:
            return True
        if self._words[rare.word].episodes.isdisjoint(self._words[common.word].episodes):
            return False  # the Joe and the Joseph of two episodes
        is_far_rarer = _DOMINANCE * self._words[rare.word].uses <= self._words[common.word].uses
        is_short_form = is_nickname and (is_far_rarer or self._is_pet_name(rare.word, common.word))
        return is_misspelling(rare.word, common.word) or is_short_form or rare.word == common.word + "s"

    def _is_pet_name(self, one: str, other: str) -> bool:
        """The shorter is only ever called out, so it is nobody whom the others speak of."""
        short = self._words[min(one, other, key=len)]
        return short.addressed >= short.uses / 2 and min(one, other, key=len) not in first_names()

    def with_surnames_settled(self, people: list[_Person]) -> list[_Person]:
        """A surname is no person, unless somebody goes by it: it is often called out by itself."""
        families: dict[str, list[_Person]] = defaultdict(list)
        for person in people:
            families[person.surname].append(person)
        gone: list[_Person] = []
        for person in people:
            family = families.get(person.word)
            if not family or person.surname:
                continue
            by_first_name = sum(self._words[member.word].by_itself for member in family if not member.shares_word)
            if self._called_by_surname(person.word) < max(by_first_name / _DOMINANCE, _LEAST_CALLS):
                gone.append(person)
                continue
            bearer = max(family, key=lambda member: self._times_in_full(member) - self._words[member.word].by_itself)
            if bearer.shares_word or self._words[bearer.word].by_itself <= self._times_in_full(bearer):
                person.aliases += [self._full_name(bearer), *bearer.aliases]
                gone.append(bearer)
        return [person for person in people if not any(person is other for other in gone)]

    def _called_by_surname(self, word: str) -> float:
        """Titles of the family, such as Lord and Mrs., may be any member's, so they count for none."""
        candidate = self._words[word]
        of_rank = sum(count for title, count in candidate.titles.items() if not sex_of_word(_standard(title)))
        return candidate.addressed_bare + of_rank * candidate.addressed / candidate.uses

    def wives(self, people: list[_Person]) -> list[Character]:
        """Mrs. Lee or Lady Lee may well be no Lee whose first name is said. Her face can still join her to one."""
        known = {person.word for person in people if self._is_only_mrs(person.word)}
        surnames = {person.surname for person in people}
        return [
            Character(f"{title} {candidate.name}")
            for word, candidate in self._words.items()
            for title in (("Mrs.", "Lady") if word in surnames else ("Mrs.",))
            if candidate.titles[title] > 1 and word not in known
        ]

    def _is_only_mrs(self, word: str) -> bool:
        return self._words[word].titles["Mrs."] == self._words[word].uses

    def renown(self, person: _Person) -> int:
        """How often they are named."""
        return self._times_in_full(person) if person.shares_word else self._words[person.word].uses

    def character(self, person: _Person) -> Character:
        forms = self._forms(person)
        if self._is_only_mrs(person.word):
            return character_of([f"Mrs. {forms[0]}", *person.aliases])
        candidate = self._words[person.word]
        titles = [title for title, _ in candidate.titles.most_common(1) if _standard(title) != "mrs"]
        if titles and not (person.shares_word or (person.surname and _standard(titles[0]) in SURNAME_TITLES)):
            forms.append(f"{titles[0]} {candidate.name}")
        return character_of([*forms, *person.aliases])

    def _forms(self, person: _Person) -> list[str]:
        """The full name first, unless it is seldom said."""
        candidate = self._words[person.word]
        if not person.surname:
            return [candidate.name]
        goes_by_surname = self._called_by_surname(person.surname) > max(candidate.addressed_bare, _LEAST_CALLS)
        if person.shares_word or goes_by_surname or _DOMINANCE * self._times_in_full(person) >= candidate.by_itself:
            return [self._full_name(person)]
        return [candidate.name, self._full_name(person)]

    def _full_name(self, person: _Person) -> str:
        return f"{self._words[person.word].name} {self._words[person.surname].name}"

    def _times_in_full(self, person: _Person) -> int:
        return self._words[person.word].surnames[person.surname]


def _standard(title: str) -> str:
    return TITLES[folded_words(title)[0]]


def _rhymes_with_start(pet_name: str, name: str) -> bool:
    """An old way with names that open with a vowel: Ted for Edward, Nan for Anne."""
    return len(pet_name) in (3, 4) and name[0] in "aeiou" and name.startswith(pet_name[1:])

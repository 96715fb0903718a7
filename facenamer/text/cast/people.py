"""From the words that are names to people, each with a name and perhaps a surname."""

from dataclasses import dataclass, field

from facenamer.script import Character
from facenamer.text.cast.candidates import Candidate
from facenamer.text.cast.listing import character_of
from facenamer.text.cast.spelling import nicknames_of
from facenamer.text.lexicon import SURNAME_TITLES
from facenamer.text.vocabulary import is_common, may_be_name

DOMINANCE = 2  # times as often: "far more"
LEAST_CALLS = 1.5  # expected, of somebody who goes by the surname
_RECURS = 3  # times in full


@dataclass(eq=False)
class Person:
    name: Candidate  # the first name, or the only one
    surname: Candidate | None = None
    shares_name: bool = False  # with another person, so that only the full name tells them apart
    aliases: list[str] = field(default_factory=list)

    @property
    def full_name(self) -> str:
        return f"{self.name.spelling} {self.surname.spelling}" if self.surname else self.name.spelling

    @property
    def times_in_full(self) -> int:
        return self.name.surnames[self.surname.word] if self.surname else 0

    @property
    def times_named(self) -> int:
        return self.times_in_full if self.shares_name else self.name.uses

    def forms(self) -> list[str]:
        """The full name first, unless it is seldom said."""
        goes_by_surname = self.surname and self.surname.called_as_surname > max(self.name.addressed_bare, LEAST_CALLS)
        # A surname that is said once may be a former one, or the next word.
        is_usual = self.times_in_full > 1 and DOMINANCE * self.times_in_full >= self.name.by_itself
        if not self.surname or not self.name.by_itself or self.shares_name or goes_by_surname or is_usual:
            return [self.full_name]
        return [self.name.spelling, self.full_name]

    def character(self) -> Character:
        """Its usual title is kept as a form, since it tells the sex."""
        forms = self.forms()
        if self.name.is_only_mrs:
            return character_of([f"Mrs. {forms[0]}", *self.aliases])
        for title, _ in self.name.titles.most_common(1):
            is_another_form = self.shares_name or (self.surname and title.standard in SURNAME_TITLES)
            if title.standard != "mrs" and not is_another_form:
                forms.append(f"{title.spelling} {self.name.spelling}")
        return character_of([*forms, *self.aliases])


def people_named(candidates: dict[str, Candidate], likely: set[str]) -> list[Person]:
    """The bearers of the `likely` words, their relatives, and those whose full name recurs."""
    everyone = [person for candidate in candidates.values() for person in _bearers(candidate, candidates, likely)]
    families = {
        person.surname.word
        for person in everyone
        if person.surname and (person.name.word in likely or person.surname.word in likely)
    }
    wanted = likely | {long_form(word, candidates) for word in likely}

    def is_named_in_full(person: Person) -> bool:
        word = person.name.word
        if not person.surname or person.name.uses < 2 or not may_be_name(word):
            return False
        return person.surname.word in families or person.times_in_full >= _RECURS

    return [person for person in everyone if person.name.word in wanted or is_named_in_full(person)]


def long_form(word: str, candidates: dict[str, Candidate]) -> str | None:
    """Of a clipped name that reads as an everyday word, such as Pat: the one name that it is the start of."""
    if not is_common(word) or any(title.standard in SURNAME_TITLES for title in candidates[word].titles):
        return None
    longer = [
        other
        for other, candidate in candidates.items()
        if other.startswith(word) and word in nicknames_of(other) and not is_common(other) and candidate.proper
    ]
    return longer[0] if len(longer) == 1 else None


def _bearers(name: Candidate, candidates: dict[str, Candidate], likely: set[str]) -> list[Person]:
    """Several for the Ann of Ann Lee and Ann Ward, unless plain Ann is said far more than either."""
    surnames = [candidates[word] for word, _ in name.surnames.most_common() if word != name.word]
    with_surname_title = sum(count for title, count in name.titles.items() if title.standard in SURNAME_TITLES)
    if not surnames or name.as_surname + with_surname_title > name.surnames.total():
        return [Person(name)]
    if len(surnames) == 1 or name.by_itself >= DOMINANCE * name.surnames.total():
        return [Person(name, surnames[0])]
    others = [surname for surname in surnames[1:] if surname.word in likely or name.surnames[surname.word] > 1]
    return [Person(name, surname, shares_name=True) for surname in (surnames[0], *others)]

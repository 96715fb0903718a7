"""Joining the people who are one: by spelling, by nickname and by surname.

What the text leaves in doubt stays apart, since the faces can join two names but cannot part them.
"""

from collections import defaultdict

from facenamer.script import Character
from facenamer.text.cast.candidates import Candidate
from facenamer.text.cast.people import DOMINANCE, LEAST_CALLS, Person, long_form
from facenamer.text.cast.pet_names import meant_by_pet_form
from facenamer.text.cast.spelling import is_misspelling, nicknames_of
from facenamer.text.vocabulary import first_names


def with_variants_joined(people: list[Person], candidates: dict[str, Candidate]) -> list[Person]:
    """Misspellings, nicknames and plurals go to the one commoner name that they stand for.

    A form that is no name of its own goes to the name in full, however often it is said: Pat to Patricia.
    """
    long_forms = {person: long_form(person.name.word, candidates) for person in people}
    kept: list[Person] = []

    def is_short_form(person: Person) -> bool:
        return long_forms[person] is not None or any(_is_pet_name(person.name, other.name) for other in people)

    for person in sorted(people, key=lambda person: (is_short_form(person), -person.name.uses)):
        matches = [other for other in kept if other.name.word == long_forms[person] or _is_variant(person, other)]
        if len(matches) != 1:
            kept.append(person)
            continue
        (other,) = matches
        other.surname = other.surname or person.surname
        if person.name.word != other.name.word + "s":
            other.aliases += person.forms()
    return kept


def with_surnames_settled(people: list[Person]) -> list[Person]:
    """A family's surname is no person, unless somebody goes by it: it is then often called out by itself."""
    families: dict[str, list[Person]] = defaultdict(list)
    for person in people:
        if person.surname:
            families[person.surname.word].append(person)
    gone = set()
    for person in people:
        family = families.get(person.name.word)
        if not family or person.surname:
            continue
        by_first_name = sum(member.name.by_itself for member in family if not member.shares_name)
        if person.name.called_as_surname < max(by_first_name / DOMINANCE, LEAST_CALLS):
            gone.add(person)
            continue
        bearer = max(family, key=lambda member: member.times_in_full - member.name.by_itself)
        if bearer.shares_name or bearer.name.by_itself <= bearer.times_in_full:
            person.aliases += [bearer.full_name, *bearer.aliases]
            gone.add(bearer)
    return [person for person in people if person not in gone]


def wives(people: list[Person], candidates: dict[str, Candidate]) -> list[Character]:
    """Mrs. Lee or Lady Lee may well be no Lee whose first name is said. Her face can still join her to one."""
    surnames = {person.surname.word for person in people if person.surname}
    return [
        Character(f"{title.spelling} {candidate.spelling}", is_only_titled=True)
        for candidate in candidates.values()
        for title, count in candidate.titles.items()
        if count > 1 and (title.standard == "mrs" or (title.standard == "lady" and candidate.word in surnames))
    ]


def _is_variant(rare: Person, common: Person) -> bool:
    one = rare.name.word
    other = common.name.word
    is_nickname = one in nicknames_of(other) or other in nicknames_of(one)
    if rare.surname and common.surname:
        if one == other:
            return is_misspelling(rare.surname.word, common.surname.word)
        is_rhyme = _rhymes_with_start(one, other) or _rhymes_with_start(other, one)
        return rare.surname is common.surname and (is_nickname or is_rhyme or is_misspelling(one, other))
    if rare.name.episodes.isdisjoint(common.name.episodes):
        return False  # the Joe and the Joseph of two episodes
    is_far_rarer = DOMINANCE * rare.name.uses <= common.name.uses
    shorter = rare.name if len(one) <= len(other) else common.name
    is_alike = is_misspelling(one, other) or one == other + "s" or _is_pet_name(rare.name, common.name)
    return is_alike or (is_nickname and (is_far_rarer or _is_familiar(shorter)))


def _is_pet_name(short: Candidate, long: Candidate) -> bool:
    if not _is_familiar(short) or short.titles or long.word not in first_names():
        return False
    return short.word in nicknames_of(long.word) or bool(meant_by_pet_form(short.word, [long.word]))


def _is_familiar(name: Candidate) -> bool:
    """Friends call somebody by it, and it is no first name itself."""
    return name.addressed >= name.uses / 2 and name.word not in first_names()


def _rhymes_with_start(pet_name: str, name: str) -> bool:
    """An old way with names that open with a vowel: Ted for Edward, Nan for Anne."""
    return len(pet_name) in (3, 4) and name[0] in "aeiou" and name.startswith(pet_name[1:])

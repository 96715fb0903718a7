"""Finding the cast in bare dialogue.

Capitals and direct address propose words, a named-entity model says which of them are people, and the forms of one
person are joined. A person is a character if spoken to or self-introduced, or much talked of.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from facenamer.script import Character, Line, Reference
from facenamer.settings.text import TextSettings
from facenamer.text.cast.candidates import Candidate, find_candidates
from facenamer.text.cast.entities import Verdict, judge
from facenamer.text.cast.listing import character_of
from facenamer.text.cast.names import is_misspelling, nicknames_of
from facenamer.text.limits import MAX_CAST
from facenamer.text.mentions.finding import find_mentions
from facenamer.text.words import fold

_MUCH_TALKED_OF = 10  # mentions
_FEW_LINES = 200  # in so short a text, once is enough


def discover_cast(episodes: Sequence[Sequence[Line]], settings: TextSettings) -> tuple[Character, ...]:
    """The characters, the most named first. The model is not loaded if nothing could be a name."""
    is_short = sum(map(len, episodes)) < _FEW_LINES
    candidates = find_candidates(episodes, least_uses=1 if is_short else 2)
    snippets = {word: candidate.snippets() for word, candidate in candidates.items()}
    verdicts = iter(judge([snippet for group in snippets.values() for snippet in group], settings))
    people = {
        word: candidates[word]
        for word, group in snippets.items()
        if _is_person(candidates[word], [next(verdicts) for _ in group])
    }
    cast = _joined(people)
    in_context = settings.model_copy(update={"mention_rules": "context"})
    total, most, present, addressed = (Counter[str]() for _ in range(4))
    for lines in episodes:
        mentions = find_mentions(lines, cast, in_context)
        counts = Counter(mention.name for mention in mentions)
        total, most = total + counts, most | counts
        present.update(mention.name for mention in mentions if mention.reference != Reference.THIRD_PERSON)
        addressed.update(mention.name for mention in mentions if mention.reference == Reference.ADDRESSEE)

    def is_character(name: str) -> bool:
        is_met = present[name] >= (1 if is_short else 2) or (addressed[name] > 0 and total[name] >= 4)
        return is_met or most[name] >= _MUCH_TALKED_OF or total[name] >= max(_MUCH_TALKED_OF, len(episodes))

    return tuple(
        sorted((replace(c, listed=False) for c in cast if is_character(c.name)), key=lambda c: -total[c.name])[
            :MAX_CAST
        ]
    )


def _is_person(candidate: Candidate, verdicts: list[Verdict]) -> bool:
    """The model learnt from news, and takes odd names for firms or towns. Those are not called out to, or titled."""
    person, entity = (sum(column) / len(verdicts) for column in zip(*verdicts, strict=True))
    return person >= 0.5 or (entity >= 0.5 and (candidate.called >= 2 or candidate.titles.total() > 0))


def _joined(people: dict[str, Candidate]) -> tuple[Character, ...]:
    """One character for each set of forms. A surname that several first names take is left to their full names."""
    same_as = _variants(people)
    forms = {word: [candidate.name] for word, candidate in people.items() if word not in same_as}
    for variant, word in same_as.items():
        forms[word].append(people[variant].name)

    def owner_of(name: str) -> str | None:
        word = fold(name)
        return same_as.get(word, word) if word in people else None

    families: dict[str, set[str]] = defaultdict(set)  # by surname
    with_surname: set[str] = set()
    for (first, surname), _ in sum((each.full_names for each in people.values()), Counter()).most_common():
        family = owner_of(surname)
        clipped = [word for word in forms if word in nicknames_of(fold(first))] if family else []
        owner = owner_of(first) or (clipped[0] if len(clipped) == 1 else family)
        if owner and owner not in with_surname:  # a second surname is somebody else's
            with_surname.add(owner)
            forms[owner].append(f"{first} {surname}")
            if family and family != owner:
                families[family].add(owner)
    for surname, members in families.items():
        if surname in with_surname:
            continue  # somebody's first name as well
        surname_forms, member = forms.pop(surname), min(members)
        if len(members) == 1 and people[surname].uses > 2 * people[member].uses:
            forms[member][:0] = surname_forms  # known mostly by the surname
        if people[surname].titles["mrs"] >= 2:
            forms[f"mrs {surname}"] = [f"Mrs. {people[surname].name}"]
    return tuple(map(character_of, forms.values()))


def _variants(people: dict[str, Candidate]) -> dict[str, str]:
    """Misspellings, nicknames, long forms and plurals, each with the commoner word that it stands for."""
    same_as: dict[str, str] = {}
    ranked = sorted(people, key=lambda word: -people[word].uses)
    for rank, word in enumerate(ranked):
        matches = [
            other
            for other in ranked[:rank]
            if other not in same_as
            and _is_variant(word, other, is_far_rarer=2 * people[word].uses <= people[other].uses)
        ]
        if len(matches) == 1:
            same_as[word] = matches[0]
    return same_as


def _is_variant(word: str, other: str, is_far_rarer: bool) -> bool:
    return is_misspelling(word, other) or (
        is_far_rarer and (word == other + "s" or word in nicknames_of(other) or other in nicknames_of(word))
    )

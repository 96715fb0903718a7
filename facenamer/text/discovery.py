"""Finding the cast in bare dialogue.

Capitals and direct address propose words, a named-entity model says which of them are people, and the forms of one
person are joined. A person is a character if spoken to or self-introduced, or much talked of in one episode.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from facenamer.script import Character, Line, Reference
from facenamer.settings.text import TextSettings
from facenamer.text.cast import character_of
from facenamer.text.entities import Snippet, person_scores
from facenamer.text.grammar import ENGLISH, Grammar
from facenamer.text.lexicon import CROWDS, OATHS, ROLES, TITLES, VERB_NAMES, WORD_NAMES
from facenamer.text.limits import MAX_CAST
from facenamer.text.mentions import find_mentions, grammar_of
from facenamer.text.names import RESERVED, is_misspelling, is_nickname
from facenamer.text.spotting import CLITIC, Words
from facenamer.text.words import fold

_SNIPPETS_A_WORD = 6
_SNIPPET_REACH = 7  # words on each side
_MUCH_TALKED_OF = 7  # mentions in one episode
_NO_NAME = ROLES | CROWDS | OATHS | frozenset(TITLES) | frozenset(RESERVED)


@dataclass
class _Word:
    """How one word is used over a show."""

    spellings: Counter[str] = field(default_factory=Counter)
    places: list[tuple[Words, int]] = field(default_factory=list)
    as_name: int = 0  # capitalised inside a sentence, or set apart like an address
    in_lower_case: int = 0  # where the line has capitals

    @property
    def name(self) -> str:
        return max(self.spellings, key=lambda s: (s[0].isupper() and not s.isupper(), self.spellings[s]))


def discover_cast(episodes: Sequence[Sequence[Line]], settings: TextSettings) -> tuple[Character, ...]:
    """The characters, the most named first. The model is not loaded if nothing could be a name."""
    words = _candidates(episodes)
    snippets = {core: _snippets(word) for core, word in words.items()}
    scores = iter(person_scores([snippet for group in snippets.values() for snippet in group], settings))
    people = {
        core: words[core] for core, group in snippets.items() if _is_person([next(scores) for _ in group], words[core])
    }
    cast = _joined(people)
    plain = settings.model_copy(update={"mention_rules": "context"})
    total, present, most = Counter[str](), Counter[str](), Counter[str]()
    for lines in episodes:
        mentions = find_mentions(lines, cast, plain)
        counts = Counter(mention.name for mention in mentions)
        total, most = total + counts, most | counts
        present.update(mention.name for mention in mentions if mention.reference != Reference.THIRD_PERSON)
    few_lines = sum(map(len, episodes)) < 200

    def is_character(name: str) -> bool:
        is_met = present[name] >= 2 or (present[name] == 1 and (few_lines or total[name] >= 5))
        return is_met or most[name] >= _MUCH_TALKED_OF or total[name] >= max(10, len(episodes))

    return tuple(sorted((c for c in cast if is_character(c.name)), key=lambda c: -total[c.name])[:MAX_CAST])


def _candidates(episodes: Sequence[Sequence[Line]]) -> dict[str, _Word]:
    found: dict[str, _Word] = defaultdict(_Word)
    for lines in episodes:
        grammar = grammar_of([line.text for line in lines])
        everyday = (grammar.calls | grammar.governors | grammar.clause_openers | grammar.predicates) - VERB_NAMES
        is_caseless = sum(line.text.islower() or line.text.isupper() for line in lines) > 0.8 * len(lines)
        for line in lines:
            words = Words.of(line.text.lower() if is_caseless else line.text)
            for index, raw in enumerate(words.raw):
                spelling = CLITIC.sub("", raw)
                core = fold(spelling)
                if (
                    len(core) < 2
                    or core in everyday
                    or core in _NO_NAME
                    or not core[0].isalpha()
                    or "'" in spelling[2:]
                ):
                    continue
                word = found[core]
                if raw.islower() and not is_caseless:
                    word.in_lower_case += 1
                    continue
                word.spellings[spelling.title() if spelling.islower() or spelling.isupper() else spelling] += 1
                word.places.append((words, index))
                word.as_name += words.is_proper(index) or _is_set_apart(words, index, grammar, is_caseless)
    least = 1 if sum(map(len, episodes)) < 200 else 2
    likely = {
        core: word
        for core, word in found.items()
        if word.as_name and len(word.places) >= least and (word.in_lower_case <= word.as_name or core in WORD_NAMES)
    }
    return dict(sorted(likely.items(), key=lambda item: -item[1].as_name)[: 2 * MAX_CAST])


def _is_set_apart(words: Words, index: int, grammar: Grammar, is_caseless: bool) -> bool:
    before = words.folded[index - 1] if words.joined(index) else ""
    after = words.folded[index + 1] if words.joined(index + 1) else ""
    if not is_caseless:
        return not before and not after
    opens_clause = not before and (not after or after in grammar.clause_openers or after in grammar.predicates)
    return opens_clause or before in TITLES or (before in grammar.calls and not after)


def _snippets(word: _Word) -> list[Snippet]:
    """Uses from all over the show, preferring those with words around them."""
    places = [place for place in word.places if len(place[0].raw) >= 4] or word.places
    snippets = []
    for words, index in places[:: -(-len(places) // _SNIPPETS_A_WORD)]:
        first, stop = max(index - _SNIPPET_REACH, 0), min(index + _SNIPPET_REACH + 1, len(words.raw))
        pieces = [words.raw[k] + words.gaps[k + 1] for k in range(first, stop)]
        before = "".join(pieces[: index - first])
        rest = "".join(pieces[index - first :])[len(CLITIC.sub("", words.raw[index])) :]
        snippets.append(Snippet(re.sub(r"\s", " ", before + word.name + rest).rstrip(), len(before)))
    return snippets


def _is_person(scores: list[float], word: _Word) -> bool:
    """The model learnt from news and doubts odd names, so less is asked of it for a word that is often called out."""
    called = sum("," in words.gaps[index] and not words.joined(index + 1) for words, index in word.places)
    return sum(scores) / len(scores) >= (0.15 if called >= 3 else 0.5)


def _joined(people: dict[str, _Word]) -> tuple[Character, ...]:
    """One character for each set of forms. A surname that several first names take belongs to their full names alone."""
    count = {core: len(word.places) for core, word in people.items()}
    same_as = _variants(people, count)
    full_names, titled = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for core, word in people.items():
        for words, index in word.places:
            if words.joined(index) and words.folded[index - 1] in TITLES:
                titled[words.folded[index - 1], core] += 1
            if words.joined(index + 1) and words.is_proper(index + 1) and not CLITIC.search(words.raw[index]):
                surname = CLITIC.sub("", words.raw[index + 1])
                if fold(surname) not in _NO_NAME | ENGLISH.clause_openers and fold(surname) != core:
                    full_names[core, surname] += 1
            elif words.joined(index) and words.is_proper(index - 1) and words.folded[index - 1] not in people:
                if words.folded[index - 1] not in _NO_NAME | ENGLISH.calls | ENGLISH.determiners:
                    full_names[words.raw[index - 1], word.name] += 1

    forms = {core: [word.name] for core, word in people.items() if core not in same_as}
    for variant, core in same_as.items():
        forms[core].append(people[variant].name)
    first_names: dict[str, set[str]] = defaultdict(set)
    named: set[str] = set()
    for (first, surname), _ in full_names.most_common():
        owner = same_as.get(first, first) if first in people else same_as.get(fold(surname), fold(surname))
        if owner not in named:  # a second surname is somebody else's: Howard Hughes
            named.add(owner)
            forms[owner].append(f"{people[first].name if first in people else first} {surname}")
            if first in people:
                first_names[same_as.get(fold(surname), fold(surname))].add(owner)
    for surname, owners in first_names.items():
        if surname in forms and surname not in owners and not (first_names.keys() & owners):
            surname_forms = forms.pop(surname)
            if len(owners) == 1 and count[surname] > 2 * count[owner := next(iter(owners))]:
                forms[owner][:0] = surname_forms  # known mostly by the surname
            if titled["mrs", surname] >= 2:
                forms[f"mrs {surname}"] = [f"Mrs. {people[surname].name}"]
    return tuple(map(character_of, forms.values()))


def _variants(people: dict[str, _Word], count: dict[str, int]) -> dict[str, str]:
    """Misspellings, nicknames and long forms, each with the far commoner word that it stands for."""
    same_as: dict[str, str] = {}
    ranked = sorted(people, key=lambda core: -count[core])
    for rank, core in enumerate(ranked):
        matches = [
            other
            for other in ranked[:rank]
            if other not in same_as
            and (
                is_misspelling(core, other)
                or (2 * count[core] <= count[other] and (is_nickname(core, other) or is_nickname(other, core)))
            )
        ]
        if len(matches) == 1:
            same_as[core] = matches[0]
    return same_as

"""The words of a show's dialogue that could be names, and how each is used."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from facenamer.text.cast.sexes import sex_of_word
from facenamer.text.grammar import ENGLISH
from facenamer.text.lexicon import ABBREVIATIONS, CROWDS, HONORIFICS, OATHS, ROLES, SUFFIXES, TITLES
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.references import reference_probabilities
from facenamer.text.mentions.spotting import Spot, stands_where_names_do
from facenamer.text.mentions.uses import Use, uses_of
from facenamer.text.reading import EpisodeText
from facenamer.text.sentences import CLITIC, Words
from facenamer.text.vocabulary import common_nouns, first_names, is_common
from facenamer.text.words import fold, word_set

_NO_NAME = ROLES | CROWDS | OATHS | HONORIFICS | SUFFIXES | frozenset(TITLES) | word_set("i i'm i've i'll i'd ok")
_ALWAYS_TITLES = word_set("mr mrs dr")
_OF_PLACES = word_set("in at into near on through across")
_YOU = word_set("you your you're")
_CALLED = re.compile(r", ?(?:(\w+) )?(\w+)(?=[,.?!])")
_WISH = re.compile(  # a greeting whose capitals make it look like a name that is called
    r"\b(?i:merry|happy|good) (?:Christmas|New Year|Birthday|Anniversary|Holidays|Thanksgiving|Halloween|Easter|"
    r"Hanukkah|Diwali|[A-Z]\w+['’]s Day|Morning|Afternoon|Evening|Night|Luck)\b"
)
_DRAWN_OUT = re.compile(r"(.)\1\1")  # "Nooo"
_LEAST_PROPER_SHARE = 0.1  # of the uses of an everyday word: fewer capitals are slips, or titles of works
_CARELESS_WEIGHT = 0.2  # of a use in lower case, in text that often leaves capitals out


class Title(NamedTuple):
    standard: str  # "mr"
    spelling: str  # "Herr"


@dataclass
class Candidate:
    """Counts of one word's uses. Those inside a longer name count for each of its words."""

    word: str  # folded
    spellings: Counter[str] = field(default_factory=Counter)
    titles: Counter[Title] = field(default_factory=Counter)
    surnames: Counter[str] = field(default_factory=Counter)  # the folded words that follow it in a full name
    episodes: set[int] = field(default_factory=set)
    uses: int = 0
    in_lower_case: float = 0  # not among `uses`
    proper: int = 0  # with a capital inside a sentence
    echoed: int = 0  # those of them that follow the same word: "Ow, Ow"
    by_itself: int = 0  # in no full name, and after no determiner
    as_surname: int = 0
    determined: int = 0  # "the Wall"
    as_place: int = 0  # "in Lisbon"
    possessive: int = 0
    as_subject: int = 0
    called: int = 0  # set apart inside a sentence, which an exclamation is not
    addressed: float = 0  # expected counts, by the model of references
    spoken_to: float = 0  # addressed with a greeting or a "you", which an exclamation lacks
    introduced: float = 0
    addressed_bare: float = 0  # by itself, with no title

    @property
    def spelling(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def called_as_surname(self) -> float:
        """Bare or with a rank. Titles such as Lord and Mrs. may be any member's of a family, and do not count."""
        with_rank = sum(count for title, count in self.titles.items() if not sex_of_word(title.standard))
        return self.addressed_bare + with_rank * self.addressed / self.uses

    @property
    def is_only_mrs(self) -> bool:
        return self.titles[Title("mrs", "Mrs.")] == self.uses


def find_candidates(episodes: Sequence[EpisodeText]) -> dict[str, Candidate]:
    """By folded word."""
    possible = _possible_names(episodes)
    found = {word: Candidate(word) for word in sorted(possible)}
    for episode, text in enumerate(episodes):
        spelled = {raw: word for raw in text.counts if (word := _core(raw)) in possible}
        for raw, word in list(spelled.items()):
            if text.has_capitals and raw.islower() and (text.casing.is_reliable or _is_everyday(word, text)):
                found[word].in_lower_case += text.counts[raw] * (1 if text.casing.is_reliable else _CARELESS_WEIGHT)
                del spelled[raw]
        passages = []
        for row, raw_words in enumerate(text.raw):
            if not spelled.keys().isdisjoint(raw_words):
                words = Words.of(_WISH.sub("hello", text.lines[row].text))
                passages.append(Passage(text, row, words, list(_spots(words, spelled, text))))
        uses = uses_of(passages)
        if not text.has_capitals:
            _count_as_words(found, uses, spelled, text)
        for use, (introduced, addressed, _) in zip(uses, reference_probabilities(uses).tolist(), strict=True):
            _count(found, use, introduced, addressed)
            for word in found.keys() & use.spot.form:
                found[word].episodes.add(episode)
    if not any(text.has_capitals for text in episodes):  # two names may then meet by chance
        for candidate in found.values():
            candidate.surnames = Counter({word: count for word, count in candidate.surnames.items() if count > 1})
    return {word: candidate for word, candidate in found.items() if candidate.uses}


def _count_as_words(
    found: dict[str, Candidate], uses: Sequence[Use], spelled: dict[str, str], text: EpisodeText
) -> None:
    """Without capitals, the uses that cannot be a name's stand for those in lower case."""
    for raw, word in spelled.items():
        found[word].in_lower_case += text.counts[raw]
    for word in (word for use in uses for word in use.spot.form if word in found):
        found[word].in_lower_case -= 1


def _core(raw: str) -> str:
    return fold(CLITIC.sub("", raw))


def _is_everyday(word: str, text: EpisodeText) -> bool:
    return is_common(word) if text.grammar is ENGLISH else text.grammar.has(word)


def _possible_names(episodes: Sequence[EpisodeText]) -> set[str]:
    """Folded. An everyday word needs capitals of its own, and so does any word of a language other than English."""
    uses = Counter[str]()
    capitalised = Counter[str]()  # or in text that has no capitals
    proper = Counter[str]()
    rare = set()
    vouched_for = set()
    for text in episodes:
        proper_words = text.proper_words()
        vouched_for |= {
            word for word in (*_after_titles(text), *_names_that_are_words(text)) if _may_be_name(word, text)
        }
        for raw, count in text.counts.items():
            word = _core(raw)
            uses[word] += count
            if (not text.has_capitals or (raw[0].isupper() and not raw.isupper())) and _may_be_name(word, text):
                capitalised[word] += count
                proper[word] += proper_words[raw]
                is_known = text.grammar is ENGLISH or word in first_names()
                if is_known and not _is_everyday(word, text):
                    rare.add(word)

    def is_possible(word: str) -> bool:
        if word in rare:
            return proper[word] > 0 or capitalised[word] > 1 or word in first_names()
        return proper[word] > (0 if word in first_names() else _LEAST_PROPER_SHARE * uses[word])

    return vouched_for.union(filter(is_possible, capitalised))


def _after_titles(text: EpisodeText) -> Iterator[str]:
    """The words after Mr., Mrs. and Dr., which are names with or without a capital."""
    for raw, folded in zip(text.raw, text.folded, strict=True):
        if not _ALWAYS_TITLES.isdisjoint(folded):
            yield from (_core(word) for before, word in zip(folded, raw[1:], strict=False) if before in _ALWAYS_TITLES)


def _names_that_are_words(text: EpisodeText) -> set[str]:
    """Without capitals: nouns that are first names too, and words that commas set apart, with or without a title."""
    if text.has_capitals or text.grammar is not ENGLISH:
        return set()
    nouns = common_nouns().intersection(map(fold, text.counts))
    names = {noun for noun in nouns if noun in first_names()}
    said = "\n".join(line.text for line in text.lines).lower()
    for (before, word), count in Counter(_CALLED.findall(said)).items():
        may_be_called = before in TITLES if before else word in nouns
        if (may_be_called and count > 1) or (word in first_names() and not before):
            names.add(fold(word))
    return names


def _may_be_name(word: str, text: EpisodeText) -> bool:
    if len(word) < 2 or not word.isalpha() or _DRAWN_OUT.search(word) or {word, word.removesuffix("s")} & _NO_NAME:
        return False
    return word in first_names() or not text.grammar.has(word)


def _spots(words: Words, spelled: dict[str, str], text: EpisodeText) -> Iterator[Spot]:
    """Each run of possible names, with the title before it. A hyphen joins two into one name, as in Jean-Luc."""
    stop = 0
    for start, raw in enumerate(words.raw):
        if start < stop or raw not in spelled:
            continue
        form = [spelled[raw]]
        stop = start + 1
        while stop < len(words.raw) and words.raw[stop] in spelled and _goes_on(words, stop, text):
            form.append(spelled[words.raw[stop]])
            stop += 1
        if (
            len(form) > 1
            and words.opens_sentence(start)
            and _is_everyday(form[0], text)
            and form[0] not in first_names()
        ):
            start += 1  # "Ask Lee"
            del form[0]
        has_title = _is_titled(words, start, text)
        title = (TITLES[words.before(start)],) if has_title else ()
        has_clitic = CLITIC.search(words.raw[stop - 1]) is not None
        is_plain_opener = len(form) == 1 and words.opens_sentence(start) and _is_everyday(form[0], text)
        if is_plain_opener and words.joined(stop) and not has_clitic and words.at(stop) not in text.grammar.predicates:
            continue  # "Will you", "Watch out"
        spot = Spot((*title, *form), start - has_title, stop, has_clitic, name=form[-1])
        may_be_word = len(spot.form) == 1 and not text.has_capitals and _is_everyday(form[0], text)
        if not may_be_word or stands_where_names_do(words, spot):
            yield spot


def _is_titled(words: Words, index: int, text: EpisodeText) -> bool:
    if words.before(index) in _ALWAYS_TITLES:
        return True
    return words.before(index) in TITLES and (words.raw[index - 1][0].isupper() or not text.has_capitals)


def _goes_on(words: Words, index: int, text: EpisodeText) -> bool:
    last = words.folded[index - 1]
    if CLITIC.search(words.raw[index - 1]) or words.folded[index].startswith(last):
        return False  # a possessive, a stammer or a repeat
    if not text.has_capitals:
        # Where commas are set, two rare words in a row are one name. Without them, they may be two people.
        may_open = last in first_names() or (text.is_punctuated and not _is_everyday(last, text))
        return words.joined(index) and may_open and words.folded[index] not in first_names()
    return (words.joined(index) or words.gaps[index] == "-") and words.raw[index][0].isupper()


def _count(found: dict[str, Candidate], use: Use, introduced: float, addressed: float) -> None:
    words = use.passage.words
    grammar = use.passage.text.grammar
    spot = use.spot
    has_title = spot.form[0] in TITLES
    first = spot.start + has_title
    is_hyphenated = spot.stop - first > 1 and words.gaps[first + 1] == "-"
    places = [first, *range(first + 1 + is_hyphenated, spot.stop)]
    before = words.before(spot.start)
    is_determined = before in grammar.determiners and before not in ("that", "no", "her") and not has_title
    is_determined |= bool(before) and before.removesuffix("s") in TITLES and before not in TITLES  # "King's Road"
    is_personal = not (grammar.calls.isdisjoint(use.left.words[-1:]) and _YOU.isdisjoint(words.folded))
    for index in places:
        candidate = found[spot.form[index - spot.start]]
        spelling = "-".join(words.raw[index : index + 1 + (is_hyphenated and index == first)])
        spelling = CLITIC.sub("", spelling)
        candidate.spellings[spelling.title() if spelling.islower() or spelling.isupper() else spelling] += 1
        candidate.uses += 1
        if words.is_proper(index):
            candidate.proper += 1
            candidate.echoed += words.folded[index - 1] == words.folded[index]
        candidate.by_itself += len(places) == 1 and not is_determined
        candidate.as_surname += index > first
        candidate.determined += is_determined
        candidate.as_place += before in _OF_PLACES and not spot.has_clitic
        candidate.possessive += spot.has_clitic and index == places[-1]
        candidate.as_subject += words.at(spot.stop) in grammar.predicates
        candidate.called += use.is_set_apart and not use.is_alone
        candidate.addressed += addressed
        candidate.spoken_to += addressed * is_personal
        candidate.introduced += introduced
        candidate.addressed_bare += addressed * (len(places) == 1 and not has_title)
        if has_title and index == first:
            dot = "." if words.folded[spot.start] in ABBREVIATIONS else ""
            candidate.titles[Title(spot.form[0], words.raw[spot.start].title() + dot)] += 1
    if len(places) > 1 and not is_determined:
        found[spot.form[has_title]].surnames[spot.form[-1]] += 1

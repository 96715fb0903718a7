"""The words of a show's dialogue that are used as a name would be."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from facenamer.script import Line
from facenamer.text.cast.entities import Snippet
from facenamer.text.grammar import ENGLISH, Grammar, grammar_of
from facenamer.text.lexicon import CROWDS, HONORIFICS, OATHS, ROLES, TITLES
from facenamer.text.limits import MAX_CAST
from facenamer.text.reading import EpisodeText
from facenamer.text.sentences import CLITIC, Words
from facenamer.text.vocabulary import common_words
from facenamer.text.words import fold

_SNIPPETS_A_WORD = 6
_SNIPPET_REACH = 7  # words on each side
_CARELESS_WEIGHT = 0.2  # of a word in lower case, in text that often leaves capitals out
_NO_NAME = ROLES | CROWDS | OATHS | HONORIFICS | frozenset(TITLES)


@dataclass
class Candidate:
    spellings: Counter[str] = field(default_factory=Counter)
    places: list[tuple[Words, int]] = field(default_factory=list)
    titles: Counter[str] = field(default_factory=Counter)
    full_names: Counter[tuple[str, str]] = field(default_factory=Counter)
    as_name: int = 0  # uses with a capital inside a sentence, or set apart like an address
    called: int = 0  # uses after a comma or a greeting, at the end of a clause
    in_lower_case: float = 0  # in text that has capitals

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def uses(self) -> int:
        return len(self.places)

    def snippets(self) -> list[Snippet]:
        """Uses from all over the show, preferring those with words around them."""
        places = [place for place in self.places if len(place[0].raw) >= 4] or self.places
        snippets = []
        for words, index in places[:: -(-len(places) // _SNIPPETS_A_WORD)]:
            first, stop = max(index - _SNIPPET_REACH, 0), min(index + _SNIPPET_REACH + 1, len(words.raw))
            pieces = [words.raw[k] + words.gaps[k + 1].replace("\n", " ") for k in range(first, stop)]
            before, rest = "".join(pieces[: index - first]), "".join(pieces[index - first :])
            snippets.append(Snippet((before + rest[0].upper() + rest[1:]).rstrip(), len(before)))
        return snippets


def find_candidates(episodes: Sequence[Sequence[Line]], least_uses: int) -> dict[str, Candidate]:
    """By folded word."""
    found: dict[str, Candidate] = defaultdict(Candidate)
    for lines in episodes:
        grammar = grammar_of([line.text for line in lines])
        everyday = grammar.calls | grammar.governors | grammar.clause_openers | grammar.predicates | grammar.determiners
        excluded = (everyday - {"will"}) | _NO_NAME | {"you", "me", "who"}
        is_caseless = sum(line.text.islower() or line.text.isupper() for line in lines) > 0.8 * len(lines)
        is_reliable = EpisodeText.of(lines).casing.is_reliable
        for line in lines:
            words = Words.of(line.text.lower() if is_caseless else line.text)
            for index, raw in enumerate(words.raw):
                word = fold(CLITIC.sub("", raw))
                if (
                    len(word) < 2
                    or word in excluded
                    or not word[0].isalpha()
                    or (index and _is_hyphenated(words, index - 1))
                ):
                    continue
                if raw.islower() and not is_caseless:
                    found[word].in_lower_case += 1 if is_reliable else _CARELESS_WEIGHT
                else:
                    _note_use(found[word], words, index, grammar, is_caseless, excluded)
    likely = {
        word: each
        for word, each in found.items()
        if each.as_name and each.uses >= least_uses and (each.in_lower_case <= each.as_name or word in common_words())
    }
    for each in likely.values():  # "Ask Lee" is no full name
        each.full_names = Counter(
            {n: c for n, c in each.full_names.items() if fold(n[0]) in likely or not found[fold(n[0])].in_lower_case}
        )
    return dict(sorted(likely.items(), key=lambda item: -item[1].as_name)[: 2 * MAX_CAST])


def _is_hyphenated(words: Words, index: int) -> bool:
    """As in Jean-Luc, and unlike a stammer."""
    if words.gaps[index + 1] != "-" or index + 1 == len(words.raw):
        return False
    is_stammer = words.folded[index + 1].startswith(words.folded[index])
    return words.raw[index][0].isupper() and words.raw[index + 1][0].isupper() and not is_stammer


def _note_use(
    candidate: Candidate, words: Words, index: int, grammar: Grammar, is_caseless: bool, excluded: frozenset[str]
) -> None:
    last = index + _is_hyphenated(words, index)
    spelling = CLITIC.sub("", "-".join(words.raw[index : last + 1]))
    spelling = spelling.title() if spelling.islower() or spelling.isupper() else spelling
    before = words.folded[index - 1] if words.joined(index) else ""
    after = words.folded[last + 1] if words.joined(last + 1) else ""
    is_called = not after and ("," in words.gaps[index] or before in grammar.calls)
    if is_caseless:
        opens_clause = not before and (not after or after in grammar.clause_openers or after in grammar.predicates)
        as_name = opens_clause or is_called or before in TITLES
    else:  # the model knows English words from names, but not a foreign imperative
        as_name = words.is_proper(index) or (grammar is ENGLISH and not before and not after)
    candidate.spellings[spelling] += 1
    candidate.places.append((words, index))
    candidate.as_name += as_name
    candidate.called += is_called
    if before in TITLES and (is_caseless or words.raw[index - 1][0].isupper()):
        candidate.titles[TITLES[before]] += 1
    if after and words.is_proper(last + 1) and not CLITIC.search(words.raw[last]):
        surname = CLITIC.sub("", words.raw[last + 1])
        if fold(surname) not in excluded and surname != spelling:
            candidate.full_names[spelling, surname] += 1
    if before and before not in excluded and words.raw[index - 1].istitle() and words.raw[index - 1] != spelling:
        is_whole_word = not (index > 1 and _is_hyphenated(words, index - 2))
        if is_whole_word and len(before) > 1:
            candidate.full_names[words.raw[index - 1], spelling] += 1

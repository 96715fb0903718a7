"""An episode's lines as words, and the habits of whoever wrote them down."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from facenamer.script import Line
from facenamer.text.grammar import ENGLISH, Grammar, grammar_of
from facenamer.text.linear import style_of
from facenamer.text.vocabulary import first_names, is_common
from facenamer.text.words import WORD, fold

_PUNCTUATED_SHARE = 0.2  # of lines that end in a mark
_CAPITALISED_SHARE = 0.02  # of different words
_AFTER_WORD = re.compile(rf"(?:(?<=[\w,;]) |(?<=\w,)|(?<=[DM]r\.) ?|(?<=Mrs\.) ?)(?![a-z])({WORD.pattern})")
_FEW_NAMES = 10
_CARELESS_SHARE = 0.01  # of "i" for "I"


class Casing(NamedTuple):
    """What the capitals of a text are worth."""

    is_reliable: bool  # a word in lower case is then no name
    in_lower_case: frozenset[str] = frozenset()  # the words that it has so, if it is reliable

    @classmethod
    def of(cls, words: Counter[str]) -> "Casing":
        careless = sum(words["i" + end] for end in ("", "'m", "m", "'ll", "'ve"))
        careful = sum(words["I" + end] for end in ("", "'m", "m", "'ll", "'ve"))
        text = " ".join(words)
        if text.islower() or text.isupper() or careless > _CARELESS_SHARE * careful:
            return cls(False)
        return cls(True, frozenset(filter(str.islower, words)))


@dataclass(frozen=True)
class EpisodeText:
    lines: Sequence[Line]
    raw: list[list[str]]  # each line's words
    folded: list[list[str]]
    counts: Counter[str]  # of the raw words
    grammar: Grammar
    casing: Casing
    is_punctuated: bool
    has_capitals: bool  # and small letters

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "EpisodeText":
        texts = [line.text for line in lines]
        raw = list(map(WORD.findall, texts))
        counts = Counter(chain.from_iterable(raw))
        grammar = grammar_of(texts)
        loses_capitals = grammar is ENGLISH and _has_names_in_lower_case(counts, texts)
        has_capitals = sum(map(str.istitle, counts)) > _CAPITALISED_SHARE * len(counts) and not _is_shouted(texts)
        return cls(
            lines=lines,
            raw=raw,
            folded=[list(map(fold, words)) for words in raw],
            counts=counts,
            grammar=grammar,
            casing=Casing(False) if loses_capitals else Casing.of(counts),
            is_punctuated=sum(text[-1:] in ".?!,。？！،؟।" for text in texts) >= _PUNCTUATED_SHARE * len(texts),
            has_capitals=has_capitals and not loses_capitals,
        )

    def proper_words(self) -> Counter[str]:
        """The uses with a capital inside a sentence."""
        return _proper_words(line.text for line in self.lines)

    @property
    def style(self) -> str:
        return style_of(self.grammar is ENGLISH, self.is_punctuated)


def _has_names_in_lower_case(words: Counter[str], texts: Sequence[str]) -> bool:
    """As captions have that a program turned from capitals into sentences."""
    names = sum(words[word] for word in words.keys() & first_names().keys() if not is_common(word))
    if names < _FEW_NAMES:
        return False
    return names > sum(count for word, count in _proper_words(texts).items() if not word.startswith(("I'", "I’")))


def _proper_words(texts: Iterable[str]) -> Counter[str]:
    after_word = _AFTER_WORD.findall("\n".join(text.replace("\n", " ") for text in texts))
    return Counter(word for word in after_word if word[0].isupper() and not word.isupper())


def _is_shouted(texts: Sequence[str]) -> bool:
    return sum(map(str.isupper, texts)) > len(texts) / 2

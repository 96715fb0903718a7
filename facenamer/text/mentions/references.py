"""Whom a name refers to: the speaker, the addressee or somebody else.

A name is an address when it stands outside its clause. A fitted model tells that from the punctuation, the words on
either side, their parts of speech, and the sentences around. Features of single words open with "word".
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from facenamer.script import Reference
from facenamer.text.grammar import PUNCTUATION_ONLY, Grammar
from facenamer.text.lexicon import ROLES, TITLES
from facenamer.text.linear import Features, model_for
from facenamer.text.mentions.passages import Passage, Side
from facenamer.text.mentions.spotting import Spot
from facenamer.text.words import ending_mark, word_set

_NEAR_LINES = 2
_NEAR_MENTIONS = 3
_SENTENCE_WORDS = 6  # on either side of a lone name
_THIRD_PERSONS = word_set("he he's him his she she's her")
_POSSESSIVES = word_set("my our your his her their")


class Use(NamedTuple):
    """A name in its sentence. Names in a list share their sides."""

    passage: Passage
    spot: Spot
    left: Side
    right: Side
    listed_with: int  # other names

    @property
    def is_alone(self) -> bool:
        return not (self.left.words or self.right.words or self.spot.has_clitic or self.listed_with)

    @property
    def is_set_apart(self) -> bool:
        ends = ((not side.words or side.pause) for side in (self.left, self.right))
        return all(ends) and not self.spot.has_clitic

    @property
    def is_quoted(self) -> bool:
        marks_before = "".join(self.passage.words.gaps[: self.spot.start + 1])
        return sum(map(marks_before.count, '"“”„«»')) % 2 == 1

    @property
    def template(self) -> str:
        """Which of "i_am" and "you_are" the words before it say, if either."""
        grammar = self.passage.text.grammar
        phrase = " ".join(self.left.words[-6:])
        if self.spot.has_clitic or ("," in self.left.pause and not phrase.endswith(" me")):
            return ""
        if grammar.introduces_self.search(phrase):
            return "i_am"
        return "you_are" if grammar.identifies_you.search(phrase) else ""


def uses_of(passages: Sequence[Passage]) -> list[Use]:
    return [
        Use(passage, spot, passage.left_of(group[0].start), passage.right_of(group[-1].stop), len(group) - 1)
        for passage in passages
        for group in passage.enumerations()
        for spot in group
    ]


def reference_probabilities(uses: Sequence[Use]) -> np.ndarray:
    """[use, Reference], for the uses of one episode."""
    examples = reference_features(uses)
    probabilities = np.zeros((len(uses), len(Reference)))
    for style in {use.passage.style for use in uses}:
        rows = [row for row, use in enumerate(uses) if use.passage.style == style]
        probabilities[rows] = model_for("references", style).probabilities([examples[row] for row in rows])
    return probabilities


def reference_features(uses: Sequence[Use]) -> list[Features]:
    examples: list[Features] = []
    for index, use in enumerate(uses):
        near = [*uses[max(index - _NEAR_MENTIONS, 0) : index], *uses[index + 1 : index + 1 + _NEAR_MENTIONS]]
        by_context = chain(_in_sentence(use), _among_sentences(use), sorted(set(_among_names(use, near))))
        examples.append(_construction(use) or list(by_context))
    return examples


def _construction(use: Use) -> list[str]:
    """The features of a name in a set construction, which those of its context would only blur; else none."""
    before = use.left.words[::-1]
    if template := use.template:
        return [template, f"word {template} {before[0]}"]
    if use.is_alone and _shape(use.spot) == "full":
        mark = ending_mark(use.passage.words.gaps[use.spot.stop])
        earlier_words, earlier_mark = use.passage.sentence_before(use.spot.start)
        asked = earlier_words if earlier_mark == "?" else []
        return [f"full name {mark}", *(f"word full name asked {word}" for word in dict.fromkeys(asked))]
    if use.listed_with > 1:
        return ["list", f"list {_boundary(use.left)} {_boundary(use.right)}"]
    if _boundary(use.right) == "comma" and _after_comma(use) == "insertion":
        return ["insertion"]
    if _boundary(use.left) == "comma" and before[0] in ("he", "she"):
        return ["apposition to a pronoun"]
    owners = [word for word in before[1:4] if word in _POSSESSIVES]
    if _boundary(use.left) == "comma" and before[0] in ROLES and owners:
        governors = before[before.index(owners[0]) + 1 :][:1]
        return ["apposition", *(f"word apposition {word}" for word in owners[:1] + governors)]
    return []


def _in_sentence(use: Use) -> Iterator[str]:
    grammar = use.passage.text.grammar
    left = _boundary(use.left)
    right = "clitic" if use.spot.has_clitic else _boundary(use.right)
    before = use.left.words[::-1]
    after = use.right.words
    left_class = _class_before(before[0], grammar) if left == "joined" else ""
    right_class = _class_after(after[0], grammar) if right == "joined" else ""
    yield "bias"
    yield f"sides {left} {right}"
    yield f"classes {left} {left_class} {right} {right_class}"
    yield f"left {left} {left_class}"
    yield f"right {right} {right_class}"
    yield f"shape {_shape(use.spot)} {'alone' if use.is_alone else use.is_set_apart}"
    if use.is_quoted:
        yield f"quoted {use.is_set_apart}"
    if use.listed_with:
        yield f"pair {left} {right}"
    if left == "comma" and grammar.calls.issuperset(before):
        yield f"word call {_shape(use.spot)} {before[0]}"
        yield f"after calls {_shape(use.spot)} {right}"
    if right == "comma":
        yield f"before {_after_comma(use)} {_shape(use.spot)} {left}"
    if right == "joined" and len(after) > 1:
        yield f"right {right_class} then {_class_after(after[1], grammar)}"
    for place, word in enumerate(before[:3], start=1):
        yield f"word {place} before {left} {word}"
    for place, word in enumerate(after[:2], start=1):
        yield f"word {place} after {right} {word}"
    if use.is_set_apart:
        yield from (f"word beside {word}" for word in dict.fromkeys(before + after))


def _among_sentences(use: Use) -> Iterator[str]:
    """A name that is a whole sentence may be a call, an echo, or the answer to a question."""
    if not use.is_alone:
        return
    passage = use.passage
    mark = ending_mark(passage.words.gaps[use.spot.stop])
    earlier_words, earlier_mark = passage.sentence_before(use.spot.start)
    later_words = passage.words_after(use.spot.stop)[:_SENTENCE_WORDS]
    yield f"alone {mark}"
    if earlier_mark == "?":
        yield f"alone {mark} after a question"
        yield from (f"word asked {word}" for word in earlier_words[:1])
    if not _THIRD_PERSONS.isdisjoint(later_words):
        yield "alone before he or she"
    yield from (f"word earlier {earlier_mark} {word}" for word in dict.fromkeys(earlier_words[-_SENTENCE_WORDS:]))
    yield from (f"word later {word}" for word in later_words[:2])


def _among_names(use: Use, near: Sequence[Use]) -> Iterator[str]:
    """Talk of somebody goes on, and one introduction is answered by another."""
    mark = ending_mark(use.passage.words.gaps[use.spot.stop])
    place = f"alone {mark}" if use.is_alone else "apart" if use.is_set_apart else "inside"
    for other in near:
        if abs(other.passage.row - use.passage.row) > _NEAR_LINES:
            continue
        if other.spot.name == use.spot.name:
            if not other.is_set_apart:
                yield f"{place} near talk of them {'here' if other.passage is use.passage else 'in another line'}"
        elif other.template == "i_am" or (other.is_alone and _shape(other.spot) == "full"):
            yield f"{place} near an introduction"


def _after_comma(use: Use) -> str:
    """A label, as in "Ann Lee, Homicide"; an insertion, as in "Ann, my boss, is here"; or else a clause."""
    words = use.passage.words
    grammar = use.passage.text.grammar
    stop = use.spot.stop
    if stop < len(words.raw) and words.raw[stop][0].isupper() and words.folded[stop] not in grammar.clause_openers:
        return "label"
    for index in range(stop + 1, len(words.raw) - 1):
        is_verb = words.folded[index] in grammar.predicates - grammar.conjunctions
        if "," in words.gaps[index] and is_verb and words.folded[index + 1] not in grammar.clause_openers:
            return "insertion"
    return "clause"


def _boundary(side: Side) -> str:
    if not side.words:
        return "end"
    if not side.pause:
        return "joined"
    return "comma" if "," in side.pause else "break"


def _shape(spot: Spot) -> str:
    names = sum(word not in TITLES for word in spot.form)
    return "full" if names > 1 else "titled" if len(spot.form) > 1 else "single"


def _class_before(word: str, grammar: Grammar) -> str:
    if grammar is PUNCTUATION_ONLY:
        return "unknown"
    if word in grammar.calls:
        return "call"
    if word in grammar.conjunctions:
        return "conjunction"
    return "governor" if word in grammar.governors else "other"


def _class_after(word: str, grammar: Grammar) -> str:
    if grammar is PUNCTUATION_ONLY:
        return "unknown"
    if word in grammar.predicates:
        return "predicate"
    return "opener" if word in grammar.clause_openers else "other"

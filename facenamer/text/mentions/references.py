"""Whom a name refers to: the speaker, the addressee or somebody else.

A name is an address when it stands outside its clause. A fitted model tells that from the punctuation, the words on
either side, their parts of speech, and the sentences around. Features of single words open with "word".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from facenamer.script import Reference
from facenamer.text.grammar import ENGLISH, PUNCTUATION_ONLY, Grammar
from facenamer.text.lexicon import FEMALE_WORDS, MALE_WORDS, ROLES, TITLES
from facenamer.text.linear import Features, model_for
from facenamer.text.mentions.introductions import WEAK_CUES, introduction_cue
from facenamer.text.mentions.passages import Side
from facenamer.text.mentions.uses import Use
from facenamer.text.vocabulary import common_words, is_verb
from facenamer.text.words import word_set

NO_CUE = "no sign of an introduction"
_UNMARKED_SHARE = 0.1  # of the addresses in the corpus that the model is fitted on, those that lack a comma
_MISLEADING_SIGN = 0.3  # about the share in that corpus whose speaker is somebody else
_HABIT_PRIOR = 5  # addresses
_HABIT_STEPS = 5
_NEAR_LINES = 2
_NEAR_MENTIONS = 3
_EARLIER_WORDS = 6  # around a lone name
_LATER_WORDS = 12
_THIRD_PERSONS = word_set("he he's him his she she's her")
_OWNERS = word_set("my our your his her their the")
_PEOPLE = ROLES.union(TITLES, FEMALE_WORDS, MALE_WORDS) - _THIRD_PERSONS
_PRESENTS = re.compile(r"(?:this is|meet|introduce|present)$")
_YOU_ARE = word_set("youre im am are")
_SUBJECTS = word_set("i you we they he she it that this there")


def reference_probabilities(uses: Sequence[Use]) -> np.ndarray:
    """[use, Reference], for the uses of one episode."""
    examples = reference_features(uses)
    probabilities = np.zeros((len(uses), len(Reference)))
    for style in {use.passage.style for use in uses}:
        rows = [row for row, use in enumerate(uses) if use.passage.style == style]
        probabilities[rows] = model_for("references", style).probabilities([examples[row] for row in rows])
    return _by_comma_habit(uses, _with_misleading_signs(uses, probabilities))


def _with_misleading_signs(uses: Sequence[Use], probabilities: np.ndarray) -> np.ndarray:
    """Short of "I'm Ann", a sign of an introduction may mislead: after "It's me.", "Ann." may be the listener's."""
    misled = _MISLEADING_SIGN * probabilities[:, Reference.SPEAKER - 1] * [not use.template for use in uses]
    instead = np.array([Reference.ADDRESSEE if use.is_set_apart else Reference.THIRD_PERSON for use in uses], int)
    doubted = probabilities.copy()
    doubted[:, Reference.SPEAKER - 1] -= misled
    doubted[np.arange(len(uses)), instead - 1] += misled
    return doubted


def _by_comma_habit(uses: Sequence[Use], probabilities: np.ndarray) -> np.ndarray:
    """Where the writer sets nearly every address apart, a name with no comma is hardly one. [use, Reference].

    EM finds the share of addresses with no comma. It never raises their odds, or German's nouns would pass for names.
    """
    is_punctuated = np.array([use.passage.style.endswith("punctuated") and not use.template for use in uses], bool)
    is_unmarked = is_punctuated & np.array([not use.is_set_apart for use in uses], bool)
    adapted = probabilities
    for _ in range(_HABIT_STEPS):
        addressed = adapted[:, Reference.ADDRESSEE - 1]
        unmarked = addressed[is_unmarked].sum() + _UNMARKED_SHARE * _HABIT_PRIOR
        share = unmarked / (addressed[is_punctuated].sum() + _HABIT_PRIOR)
        adapted = probabilities.copy()
        adapted[is_unmarked, Reference.ADDRESSEE - 1] *= min(share / _UNMARKED_SHARE, 1)
        adapted /= adapted.sum(axis=1, keepdims=True)
    return adapted


def reference_features(uses: Sequence[Use]) -> list[Features]:
    examples: list[Features] = []
    for index, use in enumerate(uses):
        around = [*uses[max(index - _NEAR_MENTIONS, 0) : index], *uses[index + 1 : index + 1 + _NEAR_MENTIONS]]
        near = [other for other in around if abs(other.passage.row - use.passage.row) <= _NEAR_LINES]
        cue = introduction_cue(use, [other for other in near if other.spot.name != use.spot.name])
        by_context = chain(_in_sentence(use), _among_sentences(use), sorted(set(_among_names(use, near))))
        examples.append(_construction(use, cue) or [f"cue {cue}" if cue else NO_CUE, *by_context])
    return examples


def _construction(use: Use, cue: str) -> list[str]:
    """The features of a name in a set construction, which those of its context would only blur; else none."""
    before = use.left.words[::-1]
    if template := use.template:
        if use.is_in_quoted_speech:
            return [NO_CUE, "quoted address"]
        return [template, f"word {template} {before[0]}"]
    if use.is_quoted and use.is_set_apart and not use.is_alone:
        return ["quoted address"]
    if cue and cue not in WEAK_CUES:
        return ["introduction", f"introduction {cue}"]
    if use.is_alone and use.shape == "full":
        earlier_words, earlier_mark = use.passage.sentence_before(use.spot.start)
        asked = earlier_words if earlier_mark == "?" else []
        words = (f"word full name asked {word}" for word in dict.fromkeys(asked))
        return ["full name", f"full name {use.mark}", *words]
    if use.listed_with > 1:
        return ["list", f"list {_boundary(use.left)} {_boundary(use.right)}"]
    if _boundary(use.right) == "comma" and (kind := _after_comma(use)) != "clause":
        return [kind]
    return _apposition(use) if _boundary(use.left) == "comma" else []


def _apposition(use: Use) -> list[str]:
    """As in "he, Tom" and "my brother, Tom". After another noun, only "this is" or "meet" makes it one."""
    before = use.left.words[::-1]
    if before[0] in ("he", "she"):
        return ["apposition to a pronoun"]
    owner = next((place for place, word in enumerate(before[1:4], start=1) if word in _OWNERS), 0)
    if not owner or any(map(use.passage.text.grammar.predicates.__contains__, before[:owner])):
        return []
    governors = before[owner + 1 : owner + 3]
    is_presented = _PRESENTS.search(" ".join(governors[::-1])) is not None
    if before[0] in _PEOPLE:
        about_you = any(word in _YOU_ARE for word in governors)
        kind = "to you" if about_you else "presented" if is_presented else before[owner]
        return ["apposition", f"apposition {kind}", *(f"word apposition {word}" for word in governors[:1])]
    if is_presented and before[owner] != "the":
        return [f"presented {'thing' if before[0] in common_words() else 'unknown'}"]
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
    yield f"shape {use.shape} {'alone' if use.is_alone else use.is_set_apart}"
    if use.is_quoted:
        yield f"quoted {use.is_set_apart}"
    if use.listed_with:
        yield f"pair {left} {right}"
    if left == "comma" and grammar.calls.issuperset(before):
        yield f"word call {use.shape} {before[0]}"
        yield f"after calls {use.shape} {right}"
    if right == "comma":
        yield f"before a clause {use.shape} {left}"
    if right == "joined" and len(after) > 1:
        following = "subject" if after[1] in _SUBJECTS else _class_after(after[1], grammar)
        is_inverted = following == "subject" and right_class == "predicate" and after[0] not in grammar.conjunctions
        yield f"right {right_class} then {following}"
        if is_inverted:
            yield f"inverted {'?' in use.passage.line.text}"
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
    earlier_words, earlier_mark = passage.sentence_before(use.spot.start)
    later_words = passage.words_after(use.spot.stop)[:_LATER_WORDS]
    yield f"alone {use.mark}"
    if earlier_mark == "?":
        yield f"alone {use.mark} after a question"
        yield from (f"word asked {word}" for word in earlier_words[:1])
    if not _THIRD_PERSONS.isdisjoint(later_words):
        yield "alone before he or she"
    yield from (f"word earlier {earlier_mark} {word}" for word in dict.fromkeys(earlier_words[-_EARLIER_WORDS:]))
    yield from (f"word later {word}" for word in later_words[:2])


def _among_names(use: Use, near: Sequence[Use]) -> Iterator[str]:
    """Talk of somebody goes on, and an introduction is answered with a greeting."""
    place = f"alone {use.mark}" if use.is_alone else "apart" if use.is_set_apart else "inside"
    for other in near:
        if other.spot.name == use.spot.name:
            if not other.is_set_apart:
                yield f"{place} near talk of them {'here' if other.passage is use.passage else 'in another line'}"
        elif other.template == "i_am" or (other.is_alone and other.shape == "full"):
            yield f"{place} near an introduction"


def _after_comma(use: Use) -> str:
    """A title, as in "Ann Lee, Queen of Spain"; an insertion, as in "Ann, my boss, is here"; or else a clause."""
    words = use.passage.words
    grammar = use.passage.text.grammar
    stop = use.spot.stop
    is_of_a_place = "of" in use.right.words[:3] and grammar.clause_openers.isdisjoint(use.right.words[:2])
    if use.has_age or (use.shape == "full" and is_of_a_place):
        return "title"
    for index in range(stop + 1, len(words.raw) - 1):
        is_predicate = words.folded[index] in grammar.predicates - grammar.conjunctions
        if "," in words.gaps[index] and is_predicate and words.folded[index + 1] not in grammar.clause_openers:
            return "insertion"
    return "clause"


def _boundary(side: Side) -> str:
    if not side.words:
        return "end"
    if not side.pause:
        return "joined"
    return "comma" if "," in side.pause else "break"


def _class_before(word: str, grammar: Grammar) -> str:
    if grammar is PUNCTUATION_ONLY:
        return "unknown"
    if word in grammar.calls:
        return "call"
    if word in grammar.conjunctions:
        return "conjunction"
    if word in grammar.governors:
        return "governor"
    return "verb" if grammar is ENGLISH and is_verb(word) else "other"


def _class_after(word: str, grammar: Grammar) -> str:
    if grammar is PUNCTUATION_ONLY:
        return "unknown"
    if word in grammar.predicates:
        return "predicate"
    if word in grammar.clause_openers:
        return "opener"
    return "predicate" if grammar is ENGLISH and word.endswith(("s", "ed")) and is_verb(word) else "other"

"""The default classing of mentions.

A name is an address when it stands outside the clause: nothing before it governs it, and nothing after it takes it
as a subject. Punctuation shows that where there is some, and the neighbouring words where there is none. A name that
is a whole sentence takes its sense from the lines around it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from facenamer.script import Line, Reference
from facenamer.text.grammar import ENGLISH, PRONOUNS, ending
from facenamer.text.lexicon import TITLES
from facenamer.text.mentions.passages import FULL_STOP, Passage, Side
from facenamer.text.mentions.spotting import Spot
from facenamer.text.words import folded_words, word_set

_SURE_SPEAKER = 0.7
_TOPIC_S = 20.0  # how long somebody stays the subject of talk
_SET_PHRASE = ending(
    "(?:come|hang|hold|go|carry) on",
    "(?:shut|hurry|wake|get|whats) up",
    "(?:you|i) (?:know|see|mean)",
    "(?:watch|look) out",
)
_APPOSITION = ending(
    r"(?:this is|thats|meet|introduce|with|to|about|and|of|know) (?:my|our|his|her|your|their) (?:\w+ ){0,2}"
    "(?:(?:girl|boy)?friend|sister|brother|wife|husband|son|daughter|mother|father|cousin|roommate|neighbou?r|"
    "colleague|partner|boss|assistant)s?",
    "he|she",
)
_ASKS_NAME = ending(
    "your name(?: again)?",
    "who are you",
    "who is (?:it|this)",
    "whos (?:there|this|calling)",
    "its me",
    r"(?:im|i am) (?:your|the) new \w+",
)
_ASKS_WHO = re.compile(r"^(?:\w+ )?(?:who|whos|whom|whose)\b|\b(?:his|her) name\b|\bwho$")
_ON_THE_PHONE = ending("(?:hi|hello|hey)(?: [a-z]+)? this is")
_OBJECT_PRONOUNS = word_set("me him them us it you")
_ASKING = word_set("is isn't was wasn't did didn't does will won't would wouldn't can can't could should may")
_PARTICLES = word_set("yes yeah no oh uh um er well actually")  # unlike a greeting, these address nobody
_POSSESSIVES = word_set("my our the his her")


@dataclass
class _Reading:
    passage: Passage
    spot: Spot
    reference: Reference
    is_alone: bool  # a sentence by itself


def classify_in_context(passages: Sequence[Passage]) -> list[Reference | None]:
    """A reference for each spot of each passage. None for a guessed nickname that is no address."""
    readings = []
    for passage in passages:
        for group in passage.enumerations():
            left, right = passage.left_of(group[0].start), passage.right_of(group[-1].stop)
            is_alone = len(group) == 1 and not (left.words or right.words or group[0].has_clitic)
            reference = _alone(passage, group[0]) if is_alone else _in_sentence(passage, group, left, right)
            readings += [_Reading(passage, spot, reference, is_alone) for spot in group]
    references: list[Reference | None] = []
    for index, reading in enumerate(readings):
        if reading.is_alone and reading.reference == Reference.ADDRESSEE:
            reading.reference = _among_neighbours(
                reading, readings[max(index - 3, 0) : index], readings[index + 1 : index + 4]
            )
        elif reading.reference == Reference.ADDRESSEE and any(
            _is_talk_of(other, reading) for other in readings[max(index - 3, 0) : index + 4]
        ):
            reading.reference = Reference.THIRD_PERSON
        reference = _with_speaker(reading.passage.line, reading.spot.name, reading.reference)
        references.append(None if reading.spot.is_nickname and reference != Reference.ADDRESSEE else reference)
    return references


def _is_talk_of(other: _Reading, reading: _Reading) -> bool:
    """Whether `other` speaks of the same person in the same sentence, which then does not address them as well."""
    if other.spot.name != reading.spot.name or other.reference != Reference.THIRD_PERSON:
        return False
    first, second = sorted((other.passage, reading.passage), key=lambda passage: passage.row)
    text = " ".join(line.text for line in first.lines[first.row : second.row + 1][:3])
    return second.row - first.row <= 1 and first.uses_commas and not FULL_STOP.search(text[:-1])


def _with_speaker(line: Line, name: str, reference: Reference) -> Reference:
    if not line.speaker or line.speaker_confidence < _SURE_SPEAKER:
        return reference
    if line.speaker == name:
        return Reference.SPEAKER
    return Reference.THIRD_PERSON if reference == Reference.SPEAKER else reference


def _in_sentence(passage: Passage, group: list[Spot], left: Side, right: Side) -> Reference:
    grammar, phrase = passage.grammar, " ".join(left.words[-6:])
    if group[-1].has_clitic:
        return Reference.THIRD_PERSON
    if len(group) > 1:
        is_greeted = bool(left.words) and left.words[-1] in grammar.calls and not right.words
        is_called = not left.words and bool(right.pause and right.words) and not _is_subject(passage, left, right)
        return Reference.ADDRESSEE if is_greeted or is_called else Reference.THIRD_PERSON
    if "," not in left.pause or phrase.endswith(("its me", "is me")):
        if grammar.introduces_self.search(phrase) or (_ON_THE_PHONE.search(phrase) and not right.words):
            return Reference.SPEAKER
        if grammar.identifies_you.search(phrase):
            return Reference.ADDRESSEE
    if grammar is ENGLISH and _presents_self(passage, group[0], left, right):
        return Reference.SPEAKER
    if _is_governed(passage, left, right) or _is_subject(passage, left, right):
        return Reference.THIRD_PERSON
    return Reference.ADDRESSEE


def _presents_self(passage: Passage, spot: Spot, left: Side, right: Side) -> bool:
    """As in "Ann here", "I, Ann, swear", "Ann Lee, Homicide" and "Um, Ann Lee."."""
    if left.words and set(left.words) <= _PARTICLES and "," in left.pause and not right.words:
        return _is_full_name(passage, spot) and "." in passage.words.gaps[spot.stop]
    if left.words:
        return left.words == ["i"] and "," in left.pause and "," in right.pause
    if right.words[0] in ("here", "speaking") and not right.pause:
        return not passage.words.joined(spot.stop + 1)
    is_label = "," in right.pause and passage.words.is_proper(spot.stop) and right.words[0] not in PRONOUNS
    return _is_full_name(passage, spot) and is_label


def _is_full_name(passage: Passage, spot: Spot) -> bool:
    return sum(word not in TITLES for word in passage.words.folded[spot.start : spot.stop]) > 1


def _follows_call(passage: Passage, left: Side) -> bool:
    grammar, before = passage.grammar, left.words
    is_inside_clause = len(before) > 1 and before[-1] in ("so", "but", "right") and before[-2] in _ASKING | {"thats"}
    return bool(before) and (
        (before[-1] in grammar.calls and not is_inside_clause) or bool(_SET_PHRASE.search(" ".join(before[-2:])))
    )


def _is_governed(passage: Passage, left: Side, right: Side) -> bool:
    """Whether the words before a name make it part of their clause."""
    grammar, before = passage.grammar, left.words
    if not before:
        return False
    if grammar is ENGLISH and _APPOSITION.search(" ".join(before[-7:])):
        return True
    if left.pause or _follows_call(passage, left) or (grammar is ENGLISH and before[-1] == "you"):
        return False
    if before[-1] in grammar.conjunctions and len(before) == 1:
        return not right.words or not (right.pause or right.words[0] in grammar.clause_openers)
    if before[-1] in grammar.governors:
        return not (before[-1] == "that" and not right.words and not passage.uses_commas)
    if before[-1] in _OBJECT_PRONOUNS and not right.words:
        return False
    return passage.uses_commas or before[-1].endswith(("ing", "ed"))


def _is_subject(passage: Passage, left: Side, right: Side) -> bool:
    """Whether the words after a name make it part of their clause."""
    grammar, after = passage.grammar, right.words
    if not after:
        return False
    if right.pause:
        is_described = after[0] in ("who", "whose") and "?" not in passage.line.text
        is_apposed = after[0] in _POSSESSIVES and _resumes_with_verb(passage)
        return grammar is ENGLISH and (is_described or is_apposed)
    if after[0] in grammar.predicates or after[0].endswith("ed"):
        is_question = after[0] in _ASKING and len(after) > 1 and after[1] in PRONOUNS | {"this", "that", "there"}
        return not is_question
    if after[0] in grammar.clause_openers:
        return False
    is_inside = bool(left.words) and not _follows_call(passage, left) and left.words[-1] != "you"
    return passage.uses_commas or is_inside or after[0].endswith("s")


def _resumes_with_verb(passage: Passage) -> bool:
    """As in "Ann, my oldest friend, is here"."""
    words = passage.words
    return any(
        "," in gap and word in passage.grammar.predicates and following not in PRONOUNS
        for gap, word, following in zip(words.gaps, words.folded, [*words.folded[1:], ""], strict=False)
    )


def _alone(passage: Passage, spot: Spot) -> Reference:
    """A name that is a whole sentence is a call, unless it answers a question or is given in full."""
    mark = passage.words.gaps[spot.stop]
    previous = passage.neighbour(-1) if spot.start == 0 else ""
    last_sentence = folded_words(re.split(r"[.?!] ", previous)[-1]) or passage.words.folded[: spot.start]
    if _ASKS_NAME.search(" ".join(last_sentence)) and "?" not in mark:
        return Reference.SPEAKER
    if previous.endswith("?"):
        is_counter_question = "?" in mark and len(last_sentence) > 3 and not _is_one_speaker(passage)
        if is_counter_question or _ASKS_WHO.search(" ".join(last_sentence)):
            return Reference.THIRD_PERSON
    if _is_full_name(passage, spot) and "." in mark and spot.start == 0:
        return Reference.SPEAKER
    return Reference.ADDRESSEE


def _is_one_speaker(passage: Passage) -> bool:
    """Whether a line may go on from the one before: by its speaker or, lacking that, by being nothing but a call."""
    line, previous = passage.line, passage.lines[passage.row - 1]
    if line.speaker and previous.speaker:
        return line.speaker == previous.speaker
    return line.start_s != previous.start_s and len(passage.words.raw) <= 2


def _among_neighbours(reading: _Reading, before: Sequence[_Reading], after: Sequence[_Reading]) -> Reference:
    """A lone name echoes talk about that person, or answers another's self-introduction."""
    row, name = reading.passage.row, reading.spot.name
    mark = reading.passage.words.gaps[reading.spot.stop]
    goes_on_with_i = reading.passage.words.folded[reading.spot.stop :][:1] in (["i"], ["im"])
    earlier = [other for other in before if row - other.passage.row <= (8 if goes_on_with_i else 2)]
    later = [other for other in after if other.passage.row - row <= 1]
    now_s = reading.passage.line.start_s
    last_use = [other for other in before if other.spot.name == name and now_s - other.passage.line.start_s < _TOPIC_S][
        -1:
    ]
    talk = later if "?" not in mark else [*last_use, *later]
    if "!" not in mark and any(
        o.spot.name == name and o.reference == Reference.THIRD_PERSON and not o.is_alone for o in talk
    ):
        return Reference.THIRD_PERSON
    is_reply = "." in mark and reading.spot.start == 0
    if is_reply and any(other.spot.name != name and other.reference == Reference.SPEAKER for other in earlier):
        return Reference.SPEAKER
    return Reference.ADDRESSEE

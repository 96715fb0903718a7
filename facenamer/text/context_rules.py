"""The default classing of mentions.

A name is an address when it stands outside the clause: nothing before it governs it, and nothing after it takes it
as a subject. Punctuation shows that where there is some, and the neighbouring words where there is none. A name that
is a whole sentence takes its sense from the lines around it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from facenamer.script import Line, Mention, Reference
from facenamer.text.grammar import ENGLISH, PREPOSITIONS, PRONOUNS, Grammar, ending
from facenamer.text.spotting import Spot, Words
from facenamer.text.words import ends_sentence, folded_words, word_set

_SURE_SPEAKER = 0.7
_NEAR_S = 3.0
_PAUSE = re.compile(r"[,;.?!…:¿¡–—]|--|- |-$")
_SET_PHRASE = ending(
    "(?:come|hang|hold|go|carry) on",
    "(?:shut|hurry|wake|get|what'?s|whats) up",
    "(?:thank|bless|love|see|miss|hate) you",
    "(?:you|i) (?:know|see|mean)",
    "(?:all|thats|youre) right",
    "(?:watch|look) out",
)
_APPOSITION = re.compile(
    r"(?:(?:this is|thats|meet|with|to|about|and|of|^) ?(?:my|our|his|her|your|their) (?:\w+ )?"
    r"(?:friend|girlfriend|boyfriend|sister|brother|wife|husband|son|daughter|mother|father|cousin|roommate|neighbou?r|"
    r"colleague|partner|boss|assistant)s?)$"
)
_ASKS_NAME = re.compile(r"\b(?:your name|who are you|who is (?:it|this)|whos (?:there|this|calling)|and you are)$")
_ASKS_WHO = re.compile(r"^(?:\w+ )?(?:who|whos|whom|whose)\b|\b(?:his|her) name\b|\bwho$")
_PHONE = ending("(?:hi|hello|hey)(?: [a-z]+)? this is")
_OBJECT_PRONOUNS = word_set("me him them us it you her")


@dataclass(frozen=True)
class Passage:
    lines: Sequence[Line]
    row: int
    words: Words
    spots: Sequence[Spot]
    grammar: Grammar
    is_punctuated: bool  # of the whole episode
    recent: Sequence[Mention]

    @property
    def line(self) -> Line:
        return self.lines[self.row]

    def neighbour(self, step: int) -> str:
        """The text of the line before (-1) or after (1), unless a silence parts them."""
        if not 0 <= self.row + step < len(self.lines):
            return ""
        first, second = sorted((self.row, self.row + step))
        return (
            self.lines[self.row + step].text if self.lines[second].start_s - self.lines[first].end_s < _NEAR_S else ""
        )


def classify_in_context(passage: Passage) -> list[Reference | None]:
    """None for a guessed nickname that is no address: there it is as likely somebody else."""
    references: list[Reference | None] = []
    for group in _enumerations(passage):
        reference = _classify(passage, group)
        for spot in group:
            references.append(
                None
                if spot.is_nickname and reference != Reference.ADDRESSEE
                else _with_speaker(passage, spot, reference)
            )
    return references


def _with_speaker(passage: Passage, spot: Spot, reference: Reference) -> Reference:
    line = passage.line
    if not line.speaker or line.speaker_confidence < _SURE_SPEAKER:
        return reference
    if line.speaker == spot.name:
        return Reference.SPEAKER
    return Reference.THIRD_PERSON if reference == Reference.SPEAKER else reference


def _enumerations(passage: Passage) -> list[list[Spot]]:
    """Names joined as "A and B" or "A, B and C" play one part in the sentence."""
    words, groups = passage.words, list[list[Spot]]()
    for spot in reversed(passage.spots):
        if groups and not spot.has_clitic:
            between = words.folded[spot.stop : groups[0][0].start]
            has_conjunction = len(between) == 1 and between[0] in passage.grammar.conjunctions
            continues_list = not between and "," in words.gaps[spot.stop] and len(groups[0]) > 1
            is_first_word = words.opens_sentence(spot.start) and len(groups[0]) == 2
            if (has_conjunction and not words.opens_sentence(spot.stop)) or (continues_list and not is_first_word):
                groups[0].insert(0, spot)
                continue
        groups.insert(0, [spot])
    return groups


def _classify(passage: Passage, group: list[Spot]) -> Reference:
    words, grammar = passage.words, passage.grammar
    start, stop = group[0].start, group[-1].stop
    if group[-1].has_clitic:
        return Reference.THIRD_PERSON
    before, pause_before = _left_context(passage, start)
    after, pause_after = _right_context(passage, stop)
    phrase = " ".join(before[-6:])
    is_joined = not pause_before or "," not in pause_before
    if (is_joined or phrase.endswith(" me")) and len(group) == 1:
        if grammar.introduces_self.search(phrase) or (grammar is ENGLISH and _PHONE.search(phrase) and not after):
            return Reference.SPEAKER
        if grammar.identifies_you.search(phrase):
            return Reference.ADDRESSEE
    if not before and not after and passage.is_punctuated:
        return _classify_alone(passage, group)
    if not before and after[:1] in (["here"], ["speaking"]) and not pause_after and not words.joined(stop + 1):
        return Reference.SPEAKER
    if _is_governed(passage, before, pause_before, after) or _is_subject(passage, after, pause_after, bool(before)):
        return Reference.THIRD_PERSON
    return Reference.ADDRESSEE


def _left_context(passage: Passage, start: int) -> tuple[list[str], str]:
    """The sentence's words before a name, back into the last cue if need be, and the pause just before the name."""
    words = passage.words
    first = start
    while first and not re.search(r"(?<!\.)[.?!](?!\.)", words.gaps[first]):
        first -= 1
    before, gap = words.folded[first:start], words.gaps[start]
    previous = passage.neighbour(-1)
    if start == 0 and previous and not ends_sentence(previous):
        last_words = folded_words(previous)[-6:]
        is_cut_off = previous[-1] in "-–—,"
        if last_words and last_words[-1] in passage.grammar.governors and not is_cut_off:
            is_clear = passage.is_punctuated or last_words[-1] in PREPOSITIONS - {"on", "in", "over", "off", "like"}
            if is_clear and passage.lines[passage.row - 1].start_s != passage.line.start_s:
                return last_words, ""
    if before and before[-1] in passage.grammar.governors - passage.grammar.calls and "," not in gap:
        return before, ""  # a hesitation: it was... Penny
    return before, gap if _PAUSE.search(gap) else ""


def _right_context(passage: Passage, stop: int) -> tuple[list[str], str]:
    words = passage.words
    last = stop
    while last < len(words.raw) and not re.search(r"(?<!\.)[.?!](?!\.)", words.gaps[last]):
        last += 1
    gap = words.gaps[stop]
    if stop == len(words.raw) and not re.search(r"(?<!\.)[.?!](?!\.)|[,-]", gap):
        following = folded_words(passage.neighbour(1))[:6]
        if following and following[0] in passage.grammar.predicates and not PRONOUNS.intersection(following[1:2]):
            return following, ""
    return words.folded[stop:last], gap if _PAUSE.search(gap) else ""


def _is_governed(passage: Passage, before: list[str], pause: str, after: list[str]) -> bool:
    """Whether the words before a name make it part of their clause."""
    grammar, phrase = passage.grammar, " ".join(before[-6:])
    if not before:
        return False
    if grammar is ENGLISH and _APPOSITION.search(phrase):
        return True
    if pause or before[-1] in grammar.calls or _SET_PHRASE.search(phrase):
        return False
    if before[-1] in grammar.conjunctions and len(before) == 1:
        return not after or after[0] not in grammar.clause_openers
    if before[-1] in grammar.governors:
        is_object_or_end = before[-1] in ("that", "this") and not after and len(before) > 1
        return not is_object_or_end
    if before[-1] in _OBJECT_PRONOUNS and not after:
        return False
    # Where commas are in use, a missing one is evidence in itself.
    return _uses_commas(passage) or before[-1].endswith(("ing", "ed"))


def _is_subject(passage: Passage, after: list[str], pause: str, is_inside: bool) -> bool:
    """Whether the words after a name make it part of their clause."""
    grammar = passage.grammar
    if not after:
        return False
    is_question = len(after) > 1 and (after[1] in PRONOUNS or after[1] in ("this", "that", "there"))
    if pause:
        is_described = after[0] in ("who", "whose") and after[1:2] not in (["are"], ["is"], ["do"], ["did"], ["was"])
        is_listed = after[0] in grammar.conjunctions and after[1:2] in (["i"], ["me"]) and is_inside
        is_apposed = after[0] in ("my", "our", "the", "his", "her") and _resumes_with_verb(passage)
        return grammar is ENGLISH and (is_listed or is_apposed or (is_described and "?" not in passage.line.text))
    if after[0] in grammar.predicates or after[0].endswith("ed"):
        return not (is_question and after[0] in grammar.governors and not _uses_commas(passage) and after[0] in _ASKING)
    if after[0] in grammar.clause_openers:
        return False
    return _uses_commas(passage) or is_inside or after[0].endswith("s")


_ASKING = word_set("is isn't was wasn't did didn't does will won't would wouldn't can can't could should may")


def _resumes_with_verb(passage: Passage) -> bool:
    """Riley, my sister's boyfriend, is..."""
    words = passage.words
    return any(
        "," in gap and word in passage.grammar.predicates and following not in PRONOUNS
        for gap, word, following in zip(words.gaps, words.folded, [*words.folded[1:], ""], strict=False)
    )


def _uses_commas(passage: Passage) -> bool:
    return passage.is_punctuated and any(_PAUSE.search(gap) for gap in passage.words.gaps)


def _classify_alone(passage: Passage, group: list[Spot]) -> Reference:
    """A name that is a whole sentence is a call, unless it answers, echoes or introduces."""
    words, spot = passage.words, group[0]
    previous = passage.neighbour(-1) if spot.start == 0 else ""
    last_sentence = " ".join(folded_words(re.split(r"[.?!] ", previous)[-1]))
    if passage.grammar is ENGLISH:
        if _ASKS_NAME.search(last_sentence):
            return Reference.SPEAKER
        if previous.endswith("?") and _ASKS_WHO.search(last_sentence):
            return Reference.THIRD_PERSON
    recent = [mention for mention in passage.recent if passage.row - mention.line <= 2]
    is_question = "?" in words.gaps[group[-1].stop]
    if is_question and any(m.name == spot.name and m.reference == Reference.THIRD_PERSON for m in recent):
        return Reference.THIRD_PERSON
    is_statement = not is_question and "!" not in words.gaps[group[-1].stop]
    if (
        is_statement
        and spot.start == 0
        and any(m.name != spot.name and m.reference == Reference.SPEAKER for m in recent)
    ):
        return Reference.SPEAKER
    return Reference.ADDRESSEE

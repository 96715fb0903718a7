"""Giving subtitle lines the speakers of a transcript, and the transcript's directions the times of the subtitles."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from facenamer.script import Direction, Line
from facenamer.text.lexicon import NOT_AFTER_ABBREVIATION
from facenamer.text.speaker_labels import Label
from facenamer.text.transcripts.alignment import align, pair_cost
from facenamer.text.transcripts.layouts import Entry, Kind
from facenamer.text.words import ends_sentence, folded_words

MIN_AGREEMENT = 0.2  # another episode of the same show reaches about 0.03
_PHRASE_BREAK = re.compile(rf"\n|(?<=[.?!…]){NOT_AFTER_ABBREVIATION} +|(?<=-) +")
_CONTEXT_WORDS = 8
_MOST_FILLED_WORDS = 12
_FILLED_CONFIDENCE = 0.6
_CUT_SCENE_WORDS = 40
_OPEN_END_S = 5.0


@dataclass(frozen=True)
class Attribution:
    lines: list[Line]
    directions: list[Direction]  # with no names yet
    agreement: float  # the share of the shorter text that is in the other, in runs of three words or more


@dataclass
class _Phrase:
    """A sentence or row of a line: the least that can have a speaker of its own."""

    line: int
    text: str
    start: int  # words
    stop: int
    speaker: Label | None = None
    confidence: float = 0.0
    matched: float = 0.0  # words

    def give_to(self, speaker: Label | None, confidence: float) -> None:
        self.speaker = speaker
        self.confidence = confidence


@dataclass
class _Text:
    """One side of the alignment."""

    words: list[str] = field(default_factory=list)
    opens: list[bool] = field(default_factory=list)  # [word], whether it is the first of a line or sentence

    def add(self, phrase: str, is_opening: bool) -> None:
        if words := folded_words(phrase):
            self.words += words
            self.opens += [is_opening, *[False] * (len(words) - 1)]


def attribute(lines: Sequence[Line], entries: Sequence[Entry]) -> Attribution:
    said = _Text()
    phrases: list[_Phrase] = []
    for row, line in enumerate(lines):
        for text in _PHRASE_BREAK.split(line.text):
            start = len(said.words)
            said.add(text, is_opening=not phrases or phrases[-1].line != row or phrases[-1].text[-1:] in ".?!")
            phrases.append(_Phrase(row, text, start, len(said.words)))
    written = _Text()
    speakers: list[Label] = []  # [written word]
    entry_starts = []
    for entry in entries:
        entry_starts.append(len(written.words))
        if entry.kind is Kind.SPEECH:
            for text in _PHRASE_BREAK.split(entry.text):
                written.add(text, is_opening=True)
            speakers += [Label(entry.speaker, entry.off_screen)] * (len(written.words) - len(speakers))

    partner = [-1] * len(said.words)
    likeness = [0.0] * len(said.words)
    for i, j in align(said.words, written.words, said.opens, written.opens):
        partner[i] = j
        likeness[i] = 1 - pair_cost(said.words[i], written.words[j])
    firm = sum(
        partner[i - 1] + 1 == partner[i] == partner[i + 1] - 1 and sum(likeness[i - 1 : i + 2]) == 3
        for i in range(1, len(partner) - 1)
    )
    for phrase in phrases:
        _vote(phrase, partner, likeness, speakers)
    _fill_within_lines(phrases)
    _fill_between_lines(phrases, lines)
    placed = [
        (partner[i], phrase.line)
        for phrase in phrases
        if phrase.matched
        for i in range(phrase.start, phrase.stop)
        if likeness[i] == 1
    ]
    return Attribution(
        [part for row, group in groupby(phrases, lambda p: p.line) for part in _split(lines[row], list(group))],
        _place_directions(entries, entry_starts, sorted(placed), lines),
        firm / max(min(len(said.words), len(written.words)) - 2, 1),
    )


def _support(likeness: list[float], start: int, stop: int) -> float:
    """How well the words on the better side of a span match."""
    before = likeness[max(start - _CONTEXT_WORDS, 0) : start]
    after = likeness[stop : stop + _CONTEXT_WORDS]
    return max(sum(before), sum(after)) / max(len(before), len(after), 1)


def _vote(phrase: _Phrase, partner: list[int], likeness: list[float], speakers: list[Label]) -> None:
    votes: dict[Label, float] = defaultdict(float)
    for i in range(phrase.start, phrase.stop):
        if partner[i] >= 0:
            votes[speakers[partner[i]]] += likeness[i] + 0.05
    if not votes:
        return
    speaker = max(votes, key=votes.__getitem__)
    matched = votes[speaker]
    own = min(matched / (phrase.stop - phrase.start), 1.0)
    support = _support(likeness, phrase.start, phrase.stop)
    # A few words match by chance anywhere, so a short phrase is believed as far as its surroundings match too.
    evidence = matched * own + 3 * support * (0.4 + own)
    if evidence >= 1.1 and (support >= 0.45 or matched * own >= 2):
        phrase.give_to(speaker, min(matched / sum(votes.values()) * (1 - 0.45 ** (evidence - 0.2)), 0.99))
        phrase.matched = matched


def _fill_within_lines(phrases: list[_Phrase]) -> None:
    """Words that the transcript lacks go to whoever says the rest of the line."""
    for _, group in groupby(phrases, lambda phrase: phrase.line):
        parts = list(group)
        if len(parts) > 1:
            best = max(parts, key=lambda part: part.matched)
            for index, part in enumerate(parts):
                is_mid_sentence = index < len(parts) - 1 and part.text[-1:].isalpha() and part.matched < 2
                if part is not best and (part.matched < 0.6 or is_mid_sentence):
                    source = parts[index - 1] if index and parts[index - 1].speaker and not is_mid_sentence else best
                    part.give_to(source.speaker, source.confidence)
                    part.matched = 0.0


def _fill_between_lines(phrases: list[_Phrase], lines: Sequence[Line]) -> None:
    """Lines that the transcript lacks go to whoever speaks on both sides, or says the rest of the sentence."""

    def runs_on(first: _Phrase, second: _Phrase) -> bool:
        return not ends_sentence(first.text) and lines[second.line].start_s - lines[first.line].end_s < 1

    known = [index for index, phrase in enumerate(phrases) if phrase.speaker]
    for first, last in pairwise(known):
        before = phrases[first]
        after = phrases[last]
        if after.start - before.stop > _MOST_FILLED_WORDS:
            continue
        for phrase in phrases[first + 1 : last]:
            if lines[phrase.line].start_s in (lines[before.line].start_s, lines[after.line].start_s):
                continue  # a dash set it apart from the speaker of its cue
            if before.speaker == after.speaker or runs_on(before, phrase):
                phrase.give_to(before.speaker, _FILLED_CONFIDENCE)
            elif runs_on(phrase, after):
                phrase.give_to(after.speaker, _FILLED_CONFIDENCE)


def _split(line: Line, phrases: list[_Phrase]) -> list[Line]:
    """A line for each speaker in it. A tag in the subtitles outranks a doubtful alignment."""
    parts: list[Line] = []
    for speaker, group in groupby(phrases, lambda phrase: phrase.speaker):
        same = list(group)
        text = line.text if len(same) == len(phrases) else " ".join(phrase.text for phrase in same)
        confidence = max(phrase.confidence for phrase in same)
        part = replace(line, text=text)
        if parts:
            part = replace(part, new_speaker=Line.new_speaker)  # the cue's mark stood before its first part
        if speaker and speaker.name and confidence > line.speaker_confidence:
            part = replace(part, speaker=speaker.name, speaker_confidence=confidence, off_screen=speaker.off_screen)
        elif speaker and speaker.off_screen:
            part = replace(part, off_screen=True)
        parts.append(part)
    return parts


def _place_directions(
    entries: Sequence[Entry], entry_starts: list[int], placed: list[tuple[int, int]], lines: Sequence[Line]
) -> list[Direction]:
    """`placed` holds (word of the transcript, line), in order. Directions of scenes that were cut get no place."""

    def line_near(index: int, position: int) -> Line | None:
        if not 0 <= index < len(placed):
            return None
        word, line = placed[index]
        return lines[line] if abs(word - position) <= _CUT_SCENE_WORDS else None

    directions = []
    for entry, position in zip(entries, entry_starts, strict=True):
        if entry.kind is not Kind.SPEECH:
            index = bisect_left(placed, (position, 0))
            is_heading = entry.kind is Kind.HEADING
            if span_s := _span_between(line_near(index - 1, position), line_near(index, position), is_heading):
                directions.append(Direction(*span_s, entry.text, is_heading=is_heading))
    return sorted(directions, key=lambda direction: direction.start_s)


def _span_between(before: Line | None, after: Line | None, is_heading: bool) -> tuple[float, float] | None:
    """The start and end of a direction that stands between these lines."""
    if before and after and before.start_s == after.start_s:
        return before.start_s, before.end_s
    if before and after and before.start_s < after.start_s:
        return min(before.end_s, after.start_s), after.start_s
    if after:
        return max(after.start_s - _OPEN_END_S, 0.0), after.start_s
    if before and not is_heading:
        return before.end_s, before.end_s + _OPEN_END_S
    return None

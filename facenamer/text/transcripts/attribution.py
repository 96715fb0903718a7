"""Giving subtitle lines the speakers of a transcript, and the transcript's directions the times of the subtitles."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from facenamer.script import Direction, Line
from facenamer.text.transcripts.alignment import Pair, align, pair_cost
from facenamer.text.transcripts.layouts import Entry, Kind
from facenamer.text.words import ends_sentence, folded_words

MIN_AGREEMENT = 0.2  # another episode of the same show reaches about 0.03
_PHRASE_BREAK = re.compile(r"\n|(?<=[.?!…])(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\bMs\.) +|(?<=-) +")
_CONTEXT_WORDS = 8
_CUT_SCENE_WORDS = 40
_OPEN_END_S = 5.0

Voice = tuple[str, bool]  # a speaker, and whether out of the picture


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
    voice: Voice | None = None
    confidence: float = 0.0
    matched: float = 0.0  # words


def attribute(lines: Sequence[Line], entries: Sequence[Entry]) -> Attribution:
    phrases, said, said_opens = list[_Phrase](), list[str](), list[bool]()
    for row, line in enumerate(lines):
        for text in _PHRASE_BREAK.split(line.text):
            words = folded_words(text)
            is_opening = not phrases or phrases[-1].line != row or phrases[-1].text[-1:] in ".?!"
            phrases.append(_Phrase(row, text, len(said), len(said) + len(words)))
            said += words
            said_opens += _first_of(len(words), is_opening)
    written, written_opens, voices, entry_starts = list[str](), list[bool](), list[Voice](), list[int]()
    for entry in entries:
        entry_starts.append(len(written))
        if entry.kind is Kind.SPEECH:
            for words in map(folded_words, _PHRASE_BREAK.split(entry.text)):
                written += words
                written_opens += _first_of(len(words), True)
            voices += [(entry.speaker, entry.off_screen)] * (len(written) - entry_starts[-1])

    pairs = align(said, written, said_opens, written_opens)
    partner, likeness = [-1] * len(said), [0.0] * len(said)
    for i, j in pairs:
        partner[i], likeness[i] = j, 1 - pair_cost(said[i], written[j])
    firm = [
        (i, j)
        for i, j in pairs
        if 0 < i < len(said) - 1 and partner[i - 1] + 2 == j + 1 == partner[i + 1] and sum(likeness[i - 1 : i + 2]) == 3
    ]
    for phrase in phrases:
        _vote(phrase, partner, likeness, voices)
    _fill_from_neighbours(phrases, lines)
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
        len(firm) / max(min(len(said), len(written)) - 2, 1),
    )


def _first_of(count: int, value: bool) -> list[bool]:
    return [value, *[False] * (count - 1)] if count else []


def _support(likeness: list[float], start: int, stop: int) -> float:
    """How well the words on the better side of a span match."""
    before, after = likeness[max(start - _CONTEXT_WORDS, 0) : start], likeness[stop : stop + _CONTEXT_WORDS]
    return max(sum(before), sum(after)) / max(len(before), len(after), 1)


def _vote(phrase: _Phrase, partner: list[int], likeness: list[float], voices: list[Voice]) -> None:
    votes: dict[Voice, float] = defaultdict(float)
    for i in range(phrase.start, phrase.stop):
        if partner[i] >= 0:
            votes[voices[partner[i]]] += likeness[i] + 0.05
    if not votes:
        return
    voice = max(votes, key=votes.__getitem__)
    length = phrase.stop - phrase.start
    own = min(votes[voice] / length, 1.0)
    support = _support(likeness, phrase.start, phrase.stop)
    # A few words match by chance anywhere, so a short phrase is believed as far as its surroundings match too.
    evidence = votes[voice] * own + 3 * support * (0.4 + own)
    if evidence >= 1.1 and (support >= 0.45 or votes[voice] * own >= 2):
        phrase.voice, phrase.matched = voice, votes[voice]
        phrase.confidence = min(votes[voice] / sum(votes.values()) * (1 - 0.45 ** (evidence - 0.2)), 0.99)


def _fill_from_neighbours(phrases: list[_Phrase], lines: Sequence[Line]) -> None:
    """Words that the transcript lacks go to whoever says the rest of the sentence, or speaks on both sides."""
    for _, group in groupby(phrases, lambda phrase: phrase.line):
        parts = list(group)
        if len(parts) > 1:
            best = max(parts, key=lambda part: part.matched)
            for index, part in enumerate(parts):
                is_mid_sentence = index < len(parts) - 1 and part.text[-1:].isalpha() and part.matched < 2
                if part is not best and (part.matched < 0.6 or is_mid_sentence):
                    source = parts[index - 1] if index and parts[index - 1].voice and not is_mid_sentence else best
                    part.voice, part.confidence, part.matched = source.voice, source.confidence, 0.0
    known = [index for index, phrase in enumerate(phrases) if phrase.voice]
    for first, last in pairwise(known):
        before, after = phrases[first], phrases[last]
        if last - first == 1 or after.start - before.stop > 12:
            continue
        for phrase in phrases[first + 1 : last]:
            start_s = lines[phrase.line].start_s
            shares_cue = start_s in (lines[before.line].start_s, lines[after.line].start_s)
            if shares_cue:
                continue  # a dash set it apart from that speaker
            if before.voice == after.voice or (
                not ends_sentence(before.text) and start_s - lines[before.line].end_s < 1
            ):
                phrase.voice, phrase.confidence = before.voice, 0.6
            elif not ends_sentence(phrase.text) and lines[after.line].start_s - lines[phrase.line].end_s < 1:
                phrase.voice, phrase.confidence = after.voice, 0.6


def _split(line: Line, phrases: list[_Phrase]) -> list[Line]:
    """A line for each speaker in it. A tag in the subtitles outranks a doubtful alignment."""
    parts: list[Line] = []
    for voice, group in groupby(phrases, lambda phrase: phrase.voice):
        same = list(group)
        text = line.text if len(same) == len(phrases) else " ".join(phrase.text for phrase in same)
        confidence = max(phrase.confidence for phrase in same)
        part = replace(line, text=text)
        if parts:
            part = replace(part, new_speaker=Line.new_speaker)  # the cue's mark stood before its first part
        if voice and voice[0] and confidence > line.speaker_confidence:
            parts.append(replace(part, speaker=voice[0], speaker_confidence=confidence, off_screen=voice[1]))
        else:
            parts.append(replace(part, off_screen=line.off_screen or bool(voice and voice[1])))
    return parts


def _place_directions(
    entries: Sequence[Entry], entry_starts: list[int], placed: list[Pair], lines: Sequence[Line]
) -> list[Direction]:
    """`placed` holds (word of the transcript, line), in order. Directions of scenes that were cut get no place."""
    directions = []
    for entry, position in zip(entries, entry_starts, strict=True):
        if entry.kind is Kind.SPEECH:
            continue
        index = bisect_left(placed, (position, 0))
        before = lines[placed[index - 1][1]] if index and position - placed[index - 1][0] <= _CUT_SCENE_WORDS else None
        after = (
            lines[placed[index][1]] if index < len(placed) and placed[index][0] - position <= _CUT_SCENE_WORDS else None
        )
        if before and after and before.start_s == after.start_s:
            start_s, end_s = before.start_s, before.end_s
        elif before and after and before.start_s < after.start_s:
            start_s, end_s = min(before.end_s, after.start_s), after.start_s
        elif after:
            start_s, end_s = max(after.start_s - _OPEN_END_S, 0.0), after.start_s
        elif before and entry.kind is not Kind.HEADING:
            start_s, end_s = before.end_s, before.end_s + _OPEN_END_S
        else:
            continue
        directions.append(Direction(start_s, end_s, entry.text, is_heading=entry.kind is Kind.HEADING))
    return sorted(directions, key=lambda direction: direction.start_s)

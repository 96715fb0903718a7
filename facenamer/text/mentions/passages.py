"""A line with names in it, and the words on either side of each name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from facenamer.script import Line
from facenamer.text.grammar import ENGLISH, PREPOSITIONS, PRONOUNS
from facenamer.text.lexicon import ROLES, TITLES
from facenamer.text.linear import style_of
from facenamer.text.mentions.spotting import Spot
from facenamer.text.reading import EpisodeText
from facenamer.text.sentences import Words
from facenamer.text.words import ending_mark, ends_sentence, folded_words

_NEAR_S = 3.0
_REACH = 10  # words
_PAUSE = re.compile(r"[,;.?!…:¿¡–—]|--|- |-$")
FULL_STOP = re.compile(r"(?<!\.)[.?!](?!\.)")
_NEEDS_OBJECT = PREPOSITIONS - {"on", "in", "over", "off", "like", "before", "around", "outside", "inside"}


class Side(NamedTuple):
    """The rest of the sentence on one side of a name."""

    words: list[str]
    pause: str  # the punctuation between them and the name, if any


@dataclass(frozen=True)
class Passage:
    text: EpisodeText
    row: int
    words: Words
    spots: Sequence[Spot]

    @property
    def line(self) -> Line:
        return self.text.lines[self.row]

    @cached_property
    def style(self) -> str:
        """Even among punctuated lines, one with no mark and no opening capital is read as bare."""
        is_bare = self.line.text[0].islower() and not any(map(_PAUSE.search, self.words.gaps))
        return style_of(self.text.grammar is ENGLISH, self.text.is_punctuated and not is_bare)

    def neighbour(self, step: int) -> str:
        """The text of the line before (-1) or after (1), unless a silence parts them."""
        lines = self.text.lines
        first, second = sorted((self.row, self.row + step))
        if first < 0 or second >= len(lines) or lines[second].start_s - lines[first].end_s >= _NEAR_S:
            return ""
        return lines[self.row + step].text

    def sentence_before(self, start: int) -> tuple[list[str], str]:
        """The words and the closing mark of the sentence before the one that opens at a word."""
        if start:
            return self.words.folded[self._sentence_start(start - 1) : start], ending_mark(self.words.gaps[start])
        previous = self.neighbour(-1)
        return folded_words(re.split(r"[.?!] ", previous)[-1]), ending_mark(previous) if previous else "silence"

    def words_after(self, stop: int) -> list[str]:
        """The rest of the line or, at its end, the next line."""
        return self.words.folded[stop:] or folded_words(self.neighbour(1))

    def left_of(self, start: int) -> Side:
        if start == 0 and (carried := self._carried_over()):
            return Side(carried, "")
        if start == 0 and self.neighbour(-1).endswith(","):
            earlier = self.text.folded[self.row - 1][-_REACH:]
            if earlier and (earlier[-1] in ROLES or earlier[-1] in TITLES):  # "my brother," may go on with his name
                return Side(earlier, ",")
        before = self.words.folded[self._sentence_start(start) : start]
        gap = self.words.gaps[start]
        grammar = self.text.grammar
        needs_name = before and before[-1] in grammar.governors and before[-1] not in grammar.calls
        is_hesitation = needs_name and "," not in gap  # "I was with... Ann"
        return Side(before, gap if _PAUSE.search(gap) and not is_hesitation else "")

    def right_of(self, stop: int) -> Side:
        """It reaches into the next cue when that one opens with the name's verb."""
        gaps = self.words.gaps
        end = stop
        while end < min(len(self.words.raw), stop + _REACH) and not FULL_STOP.search(gaps[end]):
            end += 1
        if stop == len(self.words.raw) and not FULL_STOP.search(gaps[stop]) and not re.search("[,-]", gaps[stop]):
            following = folded_words(self.neighbour(1))[:_REACH]
            if following and following[0] in self.text.grammar.predicates and PRONOUNS.isdisjoint(following[1:2]):
                return Side(following, "")
        return Side(self.words.folded[stop:end], gaps[stop] if _PAUSE.search(gaps[stop]) else "")

    def _sentence_start(self, index: int) -> int:
        first = index
        while first > max(index - _REACH, 0) and not FULL_STOP.search(self.words.gaps[first]):
            first -= 1
        return first

    def _carried_over(self) -> list[str]:
        """The end of the cue before, if it breaks off on a word that needs a name."""
        previous = self.neighbour(-1)
        if not previous or ends_sentence(previous) or previous[-1] in "-–—,":
            return []
        if self.text.lines[self.row - 1].start_s == self.line.start_s:
            return []  # another speaker's part of this cue
        trails_off = previous[-1] in ".…" and not self.words.gaps[0]
        needing = self.text.grammar.governors if self.text.is_punctuated and not trails_off else _NEEDS_OBJECT
        last_words = self.text.folded[self.row - 1][-_REACH:]
        return last_words if last_words and last_words[-1] in needing else []

    def enumerations(self) -> list[list[Spot]]:
        """The names, with those grouped that play one part in the sentence: "A and B", "A, B and C", "A, B, C"."""
        runs: list[list[Spot]] = []
        for spot in self.spots:
            last = runs[-1][-1] if runs else None
            is_close = (
                last and not last.has_clitic and last.name != spot.name and self._only_joins(last.stop, spot.start)
            )
            if is_close:
                runs[-1].append(spot)
            else:
                runs.append([spot])
        groups = []
        for run in runs:
            has_conjunction = len(run) > 1 and run[-1].start > run[-2].stop
            opens_with_call = self.words.opens_sentence(run[0].start) and "," in self.words.gaps[run[0].stop]
            if len(run) == 3 and has_conjunction and opens_with_call:
                groups += [run[:1], run[1:]]
            else:
                groups += [run] if has_conjunction or len(run) > 2 else [[spot] for spot in run]
        return groups

    def _only_joins(self, start: int, stop: int) -> bool:
        is_one_sentence = not any(map(FULL_STOP.search, self.words.gaps[start : stop + 1]))
        return (
            is_one_sentence
            and stop - start <= 1
            and self.text.grammar.conjunctions.issuperset(self.words.folded[start:stop])
        )

"""A line with names in it, and the words on either side of each name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from facenamer.script import Line
from facenamer.text.grammar import PREPOSITIONS, PRONOUNS, Grammar
from facenamer.text.mentions.spotting import Spot, Words
from facenamer.text.words import ends_sentence, folded_words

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
    lines: Sequence[Line]
    row: int
    words: Words
    spots: Sequence[Spot]
    grammar: Grammar
    is_punctuated: bool  # of the whole episode

    @property
    def line(self) -> Line:
        return self.lines[self.row]

    @cached_property
    def uses_commas(self) -> bool:
        """Where punctuation is in use, a missing comma is evidence in itself."""
        return self.is_punctuated and any(map(_PAUSE.search, self.words.gaps))

    def neighbour(self, step: int) -> str:
        """The text of the line before (-1) or after (1), unless a silence parts them."""
        first, second = sorted((self.row, self.row + step))
        if first < 0 or second >= len(self.lines) or self.lines[second].start_s - self.lines[first].end_s >= _NEAR_S:
            return ""
        return self.lines[self.row + step].text

    def left_of(self, start: int) -> Side:
        """It reaches into the last cue when that one breaks off on a word that needs the name."""
        first, gap = start, self.words.gaps[start]
        while first > max(start - _REACH, 0) and not FULL_STOP.search(self.words.gaps[first]):
            first -= 1
        before = self.words.folded[first:start]
        previous = self.neighbour(-1) if start == 0 else ""
        if previous and not ends_sentence(previous) and previous[-1] not in "-–—,":
            last = folded_words(previous)[-6:]
            is_same_cue = self.lines[self.row - 1].start_s == self.line.start_s
            trails_off = previous[-1] in ".…" and not gap
            needs = self.grammar.governors if self.is_punctuated and not trails_off else _NEEDS_OBJECT
            if last and last[-1] in needs and not is_same_cue:
                return Side(last, "")
        is_hesitation = before and before[-1] in self.grammar.governors - self.grammar.calls and "," not in gap
        return Side(before, gap if _PAUSE.search(gap) and not is_hesitation else "")

    def right_of(self, stop: int) -> Side:
        """It reaches into the next cue when that one opens with the name's verb."""
        last, gap = stop, self.words.gaps[stop]
        while last < min(len(self.words.raw), stop + _REACH) and not FULL_STOP.search(self.words.gaps[last]):
            last += 1
        if stop == len(self.words.raw) and not FULL_STOP.search(gap) and not re.search("[,-]", gap):
            following = folded_words(self.neighbour(1))[:6]
            if following and following[0] in self.grammar.predicates and not PRONOUNS.intersection(following[1:2]):
                return Side(following, "")
        return Side(self.words.folded[stop:last], gap if _PAUSE.search(gap) else "")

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
            and self.grammar.conjunctions.issuperset(self.words.folded[start:stop])
        )

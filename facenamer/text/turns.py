"""Whether a line has another speaker than the line before, by the text and its times."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from facenamer.script import Line
from facenamer.text.linear import Features, model_for
from facenamer.text.reading import EpisodeText
from facenamer.text.words import ending_mark

_PAUSES_S = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_LENGTHS = (2, 3, 5, 8)  # words
_MARKED = 0.98  # a later part of a cue, or a lone cue that opens with a dash


class _Outline(NamedTuple):
    """What the model reads of one line."""

    opening: str  # the case of its first letter, or the mark before it
    ending: str
    length: int  # a bin
    words: list[str]  # folded


def turn_changes(text: EpisodeText) -> list[float]:
    """Each line's probability of a new speaker. A line that comes with 1 had a dash or a like mark."""
    lines = text.lines
    learned = model_for("turns", text.style).probabilities(turn_features(text))[:, 1].round(3).tolist()
    changes = [_MARKED if is_marked(lines, row) else change for row, change in enumerate(learned, start=1)]
    return [1.0, *changes][: len(lines)]


def is_marked(lines: Sequence[Line], row: int) -> bool:
    """The first dash of a cue with two parts does not mark a change: both parts get one."""
    if lines[row].start_s == lines[row - 1].start_s:
        return True
    has_second_part = row + 1 < len(lines) and lines[row + 1].start_s == lines[row].start_s
    return lines[row].new_speaker == 1 and not has_second_part


def turn_features(text: EpisodeText) -> list[Features]:
    """For every line but the first. Features of single words open with "word"."""
    outlines = [_outline(line.text, words) for line, words in zip(text.lines, text.folded, strict=True)]
    examples: list[Features] = []
    for (last_line, last), (line, this) in pairwise(zip(text.lines, outlines, strict=True)):
        pause = bisect(_PAUSES_S, line.start_s - last_line.end_s)
        examples.append(
            (
                f"join {last.ending} {this.opening}",
                f"pause {pause} after {last.ending}",
                f"endings {last.ending} {this.ending}",
                f"lengths {last.length} {this.length}",
                f"dashes {last_line.new_speaker == 1} {line.new_speaker == 1}",
                f"word first {this.words[0]}",
                f"word second {this.words[1] if this.length else ''}",
                f"word last {this.words[-1]}",
                f"word first before {last.words[0]}",
                f"word last before {last.words[-1]}",
            )
        )
    return examples


def _outline(text: str, words: list[str]) -> _Outline:
    text = text.strip("\"'“”’»« ")
    first = text[:1]
    opening = "upper" if first.isupper() else "lower" if first.islower() else "dots" if first in ".…" else "other"
    return _Outline(opening, ending_mark(text), bisect(_LENGTHS, len(words)), words or [""])

"""Speech packed into the 30 s windows that a recogniser takes, and its words brought back to the video's clock."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facenamer.footage import Floats
from facenamer.sound.activity import WINDOW_S
from facenamer.sound.audio import RATE_HZ

WINDOW_LENGTH_S = 29.0  # Whisper takes 30, and often loses a word at the very end
_SPEECH_STARTS = 0.5  # probabilities
_SPEECH_GOES_ON = 0.2
_SHORTEST_S = 0.12
_MARGIN_S = 0.25  # kept on each side, since the detector is late on soft sounds
_LEAD_S = 0.25  # of a word's start before the moment at which it is recognised
_LAG_S = 0.3
_LONGEST_S = 9.0
_TWO_WORDS_S = 0.6
_LONG_PAUSE_S = 2.0
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bMrs)(?<!\bMs)(?<!\.)[.?!。？！][\"”]?$")


@dataclass(frozen=True)
class Phrase:
    start_s: float
    end_s: float
    text: str


def speech_stretches(probability: Floats) -> Floats:
    """[stretch, (start, end)] in seconds, with margins. None is longer than a window, and none overlap."""
    edges = np.flatnonzero(np.diff(probability >= _SPEECH_GOES_ON, prepend=False, append=False)).reshape(-1, 2)
    margin = round(_MARGIN_S / WINDOW_S)
    joined: list[list[int]] = []
    for start, end in edges.tolist():
        if probability[start:end].max() < _SPEECH_STARTS or (end - start) * WINDOW_S < _SHORTEST_S:
            continue
        if joined and start - margin <= joined[-1][1]:
            joined[-1][1] = end + margin
        else:
            joined.append([max(start - margin, 0), end + margin])
    longest = int(WINDOW_LENGTH_S / WINDOW_S)
    stretches = []
    for start, end in joined:
        end = min(end, len(probability))
        while end - start > longest:
            quietest = start + longest // 2 + int(probability[start + longest // 2 : start + longest].argmin())
            stretches.append((start, quietest))
            start = quietest
        stretches.append((start, end))
    return np.array(stretches, dtype=float).reshape(-1, 2) * WINDOW_S


def passed_over(probability: Floats, sentences: Sequence[Phrase]) -> Floats:
    """[stretch, (start, end)]: the speech that no sentence covers, where there is more than a word or two of it."""
    left = probability.copy()
    for sentence in sentences:
        first = max(round((sentence.start_s - _MARGIN_S) / WINDOW_S), 0)
        left[first : round((sentence.end_s + _MARGIN_S) / WINDOW_S)] = 0
    stretches_s = speech_stretches(left)
    return stretches_s[stretches_s[:, 1] - stretches_s[:, 0] >= _TWO_WORDS_S + 2 * _MARGIN_S]


def pack(stretches_s: Floats) -> list[Floats]:
    """The stretches of each window."""
    firsts = []
    filled_s = np.inf
    for index, (start_s, end_s) in enumerate(stretches_s):
        if filled_s + end_s - start_s > WINDOW_LENGTH_S:
            firsts.append(index)
            filled_s = 0.0
        filled_s += end_s - start_s
    return np.split(stretches_s, firsts)[1:]


def window_samples(chunks: Iterable[Floats], windows: Sequence[Floats]) -> Iterator[Floats]:
    """[sample] for each window. Only the sound of one stretch is held at a time."""
    source = iter(chunks)
    held = np.zeros(0, np.float32)
    first = 0  # the sample that `held` begins with
    for stretches_s in windows:
        pieces = []
        for start, end in np.rint(stretches_s * RATE_HZ).astype(int).tolist():
            while first + len(held) < end and (chunk := next(source, None)) is not None:
                passed = min(max(start - first, 0), len(held))
                held = np.concatenate([held[passed:], chunk])
                first += passed
            pieces.append(held[start - first : end - first])
        yield np.concatenate(pieces)


def unpack(words: Sequence[Phrase], stretches_s: Floats) -> list[Phrase]:
    """A window's words as sentences on the video's clock. One that is long, or spans a long pause, is cut."""
    seams_s = np.append(0, np.cumsum(stretches_s[:, 1] - stretches_s[:, 0]))  # on the window's clock
    sentences: list[Phrase] = []
    for word in words:
        stretch = int(np.clip(np.searchsorted(seams_s, (word.start_s + word.end_s) / 2) - 1, 0, len(stretches_s) - 1))
        span_s = np.array([word.start_s - _LEAD_S, word.end_s + _LAG_S]) - seams_s[stretch] + stretches_s[stretch, 0]
        start_s, end_s = np.clip(span_s, *stretches_s[stretch]).round(3).tolist()
        if sentences and _goes_on(sentences[-1], start_s):
            sentences[-1] = Phrase(sentences[-1].start_s, end_s, sentences[-1].text + word.text)
            continue
        if sentences and sentences[-1].text.isalpha() and sentences[-1].text.istitle():
            # The decoder often writes a sentence's first word before it looks across the pause.
            sentences[-1] = Phrase(max(start_s - _LEAD_S, 0.0), end_s, sentences[-1].text + word.text)
            continue
        if sentences and sentences[-1].end_s > start_s:
            sentences[-1] = replace(sentences[-1], end_s=max(start_s, sentences[-1].start_s))
        sentences.append(Phrase(start_s, end_s, word.text.lstrip()))
    return sentences


def _goes_on(sentence: Phrase, next_start_s: float) -> bool:
    longest_s = _LONGEST_S / 2 if sentence.text.endswith((",", "，")) else _LONGEST_S
    is_over = _SENTENCE_END.search(sentence.text) or sentence.end_s - sentence.start_s > longest_s
    return not is_over and next_start_s - sentence.end_s < _LONG_PAUSE_S

"""Words that the subtitles show many times and that were said once."""

import re
from collections import Counter
from itertools import groupby, pairwise

from facenamer.text.subtitles.cues import Cue
from facenamer.text.words import ends_sentence

_TOUCHING_S = 5.0
_PAUSE_S = 0.7
_LONGEST_JOINED_S = 7.0
_MANY_CUES = 20
_LOOP_PERIOD = 16  # cues; a recogniser's window holds no more
_LOOP_LENGTH = 8  # repeats on end; a chant or a knock at the door has fewer
_REFRAIN_SHARE = 0.1  # of all cues; "Yeah." reaches 0.03
_REFRAIN_COUNT = 30
_STUTTER = re.compile(r"\b(\w.{0,79}?)(?:\W{0,3}\1){5,}", re.IGNORECASE | re.DOTALL)
_PUNCTUATION = str.maketrans("\n", " ", ".,!?…-*_[]")


def without_repeats(cues: list[Cue]) -> list[Cue]:
    return _in_sentences(_without_rolling(_without_highlights(cues)))


def without_loops(cues: list[Cue]) -> list[Cue]:
    """A speech recogniser that is stuck writes the same few sentences on end, or one all over the file."""
    keys = [_key(cue) for cue in cues]
    uses = Counter(keys)
    last_use: dict[str, int] = {}
    is_recent = []
    is_refrain = []
    for index, key in enumerate(keys):
        is_recent.append(key in last_use and index - last_use[key] <= _LOOP_PERIOD)
        is_refrain.append(key in last_use and uses[key] >= max(_REFRAIN_COUNT, _REFRAIN_SHARE * len(cues)))
        last_use[key] = index
    kept = []
    for repeats, group in groupby(range(len(cues)), is_recent.__getitem__):
        run = list(group)
        if not repeats or len(run) < _LOOP_LENGTH:
            kept += [_without_stutter(cues[index]) for index in run if not is_refrain[index]]
    return kept


def _key(cue: Cue) -> str:
    return cue.text.casefold().translate(_PUNCTUATION)


def _without_stutter(cue: Cue) -> Cue:
    words = cue.text.split()
    is_repetitive = len(words) >= 6 and len(set(words)) <= len(words) / 2
    return cue._replace(text=_STUTTER.sub(r"\1", cue.text)) if is_repetitive else cue


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """Some tools write a cue again for each word, to colour it as it is said."""
    keys = [_key(cue) for cue in cues]
    if sum(one == other for one, other in pairwise(keys)) < max(3, 0.3 * len(cues)):
        return cues
    kept = cues[:1]
    for cue, (key_before, key) in zip(cues[1:], pairwise(keys), strict=True):
        longest_s = 3.0 + key.count(" ")  # a loop lasts longer than its words could take
        if key == key_before and cue.start_s - kept[-1].end_s < 2 and cue.start_s - kept[-1].start_s < longest_s:
            kept[-1] = kept[-1]._replace(end_s=max(kept[-1].end_s, cue.end_s))
        else:
            kept.append(cue)
    return kept


def _without_rolling(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each row again above the next, and painted ones grow by words or letters."""
    shared = [_shared_length(before, cue) for before, cue in pairwise(cues)]
    partial = sum(0 < n < max(len(a.text), len(b.text)) for n, (a, b) in zip(shared, pairwise(cues), strict=True))
    is_rolling = partial >= 0.2 * len(shared) and sum(map(bool, shared)) >= max(2, 0.3 * len(shared))
    kept = cues[:1]
    for length, (before, cue) in zip(shared, pairwise(cues), strict=True):
        is_layer = cue.text == before.text and cue.start_s < before.end_s - 0.05
        rest = cue.text[length:]
        has_rolled = length < len(before.text) or ends_sentence(before.text)
        if not is_layer and not (is_rolling and length):
            kept.append(cue)
        elif rest.startswith("\n") or (rest.startswith(" ") and has_rolled):
            kept.append(cue._replace(text=rest.lstrip()))
        else:
            kept[-1] = Cue(kept[-1].start_s, max(kept[-1].end_s, cue.end_s), kept[-1].text + rest)
    return kept


def _shared_length(before: Cue, cue: Cue) -> int:
    """How many characters at the start of a cue repeat the last words of the one just before, or all of it."""
    tail = before.text.replace("\n", " ") if cue.start_s - before.end_s < _TOUCHING_S else ""
    text = cue.text.replace("\n", " ")
    if text.startswith(tail):
        return len(tail)
    while tail := tail.partition(" ")[2]:
        if text.startswith(tail) and text[len(tail) : len(tail) + 1] in ("", " "):
            return len(tail)
    return 0


def _in_sentences(cues: list[Cue]) -> list[Cue]:
    """Cues of one word each, as recognisers write for word timing, are joined. Chinese cues are spaceless but last."""
    is_word = [" " not in cue.text and cue.end_s - cue.start_s < 1 for cue in cues]
    if len(cues) < _MANY_CUES or sum(is_word) < 0.8 * len(cues):
        return cues
    kept = cues[:1]
    for cue in cues[1:]:
        last = kept[-1]
        is_over = cue.start_s - last.end_s > _PAUSE_S or cue.end_s - last.start_s > _LONGEST_JOINED_S
        if is_over or ends_sentence(last.text) or cue.text == "-":
            kept.append(cue)
        else:
            kept[-1] = Cue(last.start_s, cue.end_s, f"{last.text} {cue.text}")
    return kept

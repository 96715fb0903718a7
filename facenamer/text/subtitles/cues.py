"""A cue, as every format of subtitles gives it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facenamer.errors import InputError
from facenamer.text.limits import MAX_CUE_CHARACTERS, MAX_CUES, MAX_DIALOGUE_CHARACTERS, check_count

_MARKUP = re.compile(r"[{\\<\[|]")
_ASS_OVERRIDE = re.compile(r"{[^{}]*}")  # pysubs2's own pattern takes quadratic time on unclosed braces
_BREAK = re.compile(r"\\[nN]|(?i:<br ?/?>|\[br\])|(?<=\S)\|(?=\S)")  # also as converters leave them
_ASS_DRAWING = re.compile(r"\\p[1-9]")
_ASS_NOT_SPEECH = re.compile(r"(?:OP|ED|op|ed|(?i:signs?|titles?|karaoke|songs?|lyrics|credits?))(?![a-zA-Z])")
_ASS_NOT_SPEECH_NAMES = {"sign", "signs", "title", "karaoke", "lyrics", "credits"}  # Ed and Song are people
_ASS_NO_NAMES = {"default", "ntp"}  # what converters fill the field with
OPEN_END_S = 4.0  # how long a cue shows if its file gives it no end
_MANY_CUES = 20
_GAP_BETWEEN_PARTS_S = 5.0
_RESTART_S = 300.0


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str  # rows joined by \n, maybe with HTML-like tags; a speaker is given as WebVTT's <v Name>


class DecodedCue(NamedTuple):
    start_s: float
    end_s: float
    parts: list[Any]  # texts, or PyAV's events and bitmaps


def checked(path: Path, cues: list[Cue]) -> list[Cue]:
    """The cues in order of time, if they keep the limits and one has text."""
    check_count(path, len(cues), MAX_CUES, "cues")
    check_count(path, max((len(cue.text) for cue in cues), default=0), MAX_CUE_CHARACTERS, "characters in one cue")
    check_count(path, sum(len(cue.text) for cue in cues), MAX_DIALOGUE_CHARACTERS, "characters of dialogue")
    if not any(cue.text.strip() for cue in cues):
        raise InputError(f"{path}: no cue of the subtitles has any text")
    if len(cues) >= _MANY_CUES and sum(cue.start_s == 0 for cue in cues) > len(cues) / 2:
        raise InputError(
            f"{path}: the times of these subtitles are 0 or cannot be read; get others, or save them as SRT"
        )
    return sorted(cues, key=lambda cue: cue.start_s)


def one_after_another(parts: Iterable[list[Cue]]) -> list[Cue]:
    """The parts of a double episode, or of two discs. Sync finds just where the later ones begin."""
    cues: list[Cue] = []
    for part in parts:
        follows = not cues or not part or part[0].start_s >= cues[-1].start_s
        delay_s = 0.0 if follows else cues[-1].end_s + _GAP_BETWEEN_PARTS_S
        cues += [Cue(cue.start_s + delay_s, cue.end_s + delay_s, cue.text) for cue in part]
    return cues


def parts_of(cues: list[Cue]) -> list[list[Cue]]:
    """Two if the file is two files put together, with times that start again; else one. `cues` are as in the file."""
    falls = [index for index in range(1, len(cues)) if cues[index].start_s < cues[index - 1].start_s - _RESTART_S]
    if len(falls) != 1 or cues[-1].start_s < cues[0].start_s + _RESTART_S:
        return [cues]
    parts = [cues[: falls[0]], cues[falls[0] :]]
    return parts if min(map(len, parts)) > len(cues) / 3 else [cues]


def plain_text(text: str) -> str:
    """Without ASS's override tags, which SRT files borrow too."""
    if not _MARKUP.search(text):
        return text
    return _BREAK.sub("\n", _ASS_OVERRIDE.sub("", text)).replace("\\h", " ")


def ass_text(style: str, name: str, text: str) -> str:
    """A cue's text from the fields of an ASS event. It is empty for drawings, signs and karaoke."""
    name = "" if name.strip().lower() in _ASS_NO_NAMES else name.strip()
    if _ASS_NOT_SPEECH.match(style) or name.lower() in _ASS_NOT_SPEECH_NAMES or _ASS_DRAWING.search(text):
        return ""
    text = plain_text(text)
    return f"<v {name}>{text}" if name and text else text


def as_arrays(cues: list[Cue]) -> dict[str, np.ndarray]:
    """For the cache."""
    times_s = np.array([(cue.start_s, cue.end_s) for cue in cues])
    return {"times_s": times_s, "text": np.array([cue.text for cue in cues], dtype=str)}


def from_arrays(arrays: dict[str, np.ndarray]) -> list[Cue]:
    rows = zip(arrays["times_s"].tolist(), arrays["text"].tolist(), strict=True)
    return [Cue(start_s, end_s, text) for (start_s, end_s), text in rows]

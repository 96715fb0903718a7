"""A cue, as every format of subtitles gives it."""

import re
from pathlib import Path
from typing import NamedTuple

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


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str  # rows joined by \n, maybe with HTML-like tags; a speaker is given as WebVTT's <v Name>


def checked(path: Path, cues: list[Cue]) -> list[Cue]:
    """The cues in order of time, if they keep the limits and one has text."""
    check_count(path, len(cues), MAX_CUES, "cues")
    check_count(path, max((len(cue.text) for cue in cues), default=0), MAX_CUE_CHARACTERS, "characters in one cue")
    check_count(path, sum(len(cue.text) for cue in cues), MAX_DIALOGUE_CHARACTERS, "characters of dialogue")
    if not any(cue.text.strip() for cue in cues):
        raise InputError(f"{path}: no cue of the subtitles has any text")
    return sorted(cues, key=lambda cue: cue.start_s)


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
    return {"times_s": np.array([cue[:2] for cue in cues]), "text": np.array([cue.text for cue in cues], dtype=str)}


def from_arrays(arrays: dict[str, np.ndarray]) -> list[Cue]:
    rows = zip(arrays["times_s"].tolist(), arrays["text"].tolist(), strict=True)
    return [Cue(start_s, end_s, text) for (start_s, end_s), text in rows]

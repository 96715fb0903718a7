"""Slips that subtitles make by habit, and that hide names: SheIdon and l'm from a DVD's pictures, Penny´s."""

import re
from collections.abc import Sequence

from facenamer.text.subtitles.cues import Cue

_HABIT = 5  # slips in a file; fewer may be meant
_APOSTROPHE = re.compile(r"(?<=\w)(?:[´`]|'')(?=\w)|(?<=\w) '(?=(?:s|ll|d|m|re|ve)\b)")
_I_FOR_L = re.compile(r"I(?:(?<=[a-z]I)(?<!\bMcI)(?<!\bMacI)|(?<=\b[A-Z]I)(?=I*[a-z]))I*")
_L_FOR_I = re.compile(r"l(?<!\wl)(?=['’](?:m|ll|ve|d)\b)")
_WORD_WITH_L_FOR_I = re.compile(r"\bl(?=\b|[b-df-hj-km-np-tv-xz])")  # no English word opens so


def without_misprints(cues: Sequence[Cue]) -> list[Cue]:
    """Of cues without control characters."""
    whole = "\0".join(cue.text for cue in cues)
    mended = _APOSTROPHE.sub("'", whole) if any(mark in whole for mark in ("´", "`", "''", " '")) else whole
    # One name may be spelt so, however often it is said.
    if len({mended[slip.start() - 1 : slip.end() + 1] for slip in _I_FOR_L.finditer(mended)}) >= _HABIT:
        mended = _I_FOR_L.sub(lambda letters: "l" * len(letters[0]), mended)
    if len(_L_FOR_I.findall(mended)) >= _HABIT:
        mended = _WORD_WITH_L_FOR_I.sub("I", mended)
    if mended == whole:
        return list(cues)
    return [cue._replace(text=text) for cue, text in zip(cues, mended.split("\0"), strict=True)]

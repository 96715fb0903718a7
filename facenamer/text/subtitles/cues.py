"""Subtitle files to cues. pysubs2 reads them, once SRT and WebVTT are rid of what it would take for text or times."""

import logging
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import pysubs2

from facenamer.errors import InputError
from facenamer.text.limits import (
    MAX_CUE_CHARACTERS,
    MAX_CUES,
    MAX_DIALOGUE_CHARACTERS,
    MAX_SUBTITLE_BYTES,
    check_count,
    read_limited,
)

log = logging.getLogger(__name__)

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3})\d{0,6})?"
_TIMING = re.compile(rf"{_TIME}\s*[-–—]{{1,3}} ?>\s*{_TIME}(?:\s.*)?")
_STANDARD_TIMING = re.compile(r"(?:\d+:)?\d\d:\d\d([.,])\d{3} --> (?:\d+:)?\d\d:\d\d\1\d{3}(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\S{0,5}\d:\S{1,14}\s*-->")
_VTT_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION)\b")
_WORD_TIME = re.compile(r"<[\d:.]+>")
_ASS_EVENTS = re.compile(r"^[ \t]*(?:\[Events\]|Dialogue: *(?:Marked=)?\d+,)", re.MULTILINE)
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


def read_cues(path: Path) -> list[Cue]:
    """Every cue of a file, in order of time. The content decides the format, whatever the ending."""
    text = read_limited(path, MAX_SUBTITLE_BYTES)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    check_count(path, text.count("-->") + text.count("\nDialogue:"), MAX_CUES, "cues")
    cues, faults = _read_ass(path, text) if _ASS_EVENTS.search(text) else _read_timed_blocks(path, text)
    if not cues:
        cause = faults[0] if faults else "it has no line of times, such as 00:00:01,000 --> 00:00:02,000"
        raise InputError(f"{path}: no subtitles in it: {cause}")
    check_cues(path, cues)
    if faults:
        more = f" (and {len(faults) - 1} more faults)" if len(faults) > 1 else ""
        log.warning("%s: %s%s; cues read: %d", path, faults[0], more, len(cues))
    return sorted(cues, key=lambda cue: cue.start_s)


def check_cues(path: Path, cues: list[Cue]) -> None:
    check_count(path, len(cues), MAX_CUES, "cues")
    check_count(path, max((len(cue.text) for cue in cues), default=0), MAX_CUE_CHARACTERS, "characters in one cue")
    check_count(path, sum(len(cue.text) for cue in cues), MAX_DIALOGUE_CHARACTERS, "characters of dialogue")
    if not any(cue.text.strip() for cue in cues):
        raise InputError(f"{path}: no cue has any text")


def plain_text(text: str) -> str:
    """Without ASS's override tags, which SRT files borrow too."""
    return _BREAK.sub("\n", _ASS_OVERRIDE.sub("", text)).replace("\\h", " ")


def ass_cue(event: pysubs2.SSAEvent) -> Cue:
    """Drawings, signs and karaoke keep their place among the cues, with no text."""
    name = "" if event.name.strip().lower() in _ASS_NO_NAMES else event.name.strip()
    is_sign = _ASS_NOT_SPEECH.match(event.style) or name.lower() in _ASS_NOT_SPEECH_NAMES
    text = "" if is_sign or _ASS_DRAWING.search(event.text) else plain_text(event.text)
    return Cue(event.start / 1000, event.end / 1000, f"<v {name}>{text}" if name and text else text)


def _read_ass(path: Path, text: str) -> tuple[list[Cue], list[str]]:
    rows = [row for row in text.split("\n") if row.lstrip().startswith("Dialogue:")]  # a bad style costs nothing
    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string("\n".join(rows), "ssa" if "Marked=" in text else "ass")
    except ValueError as error:
        raise InputError(f"{path}: a Dialogue line cannot be read: {error}") from error
    return [ass_cue(event) for event in events], [] if rows else ["it has no Dialogue line"]


def _read_timed_blocks(path: Path, text: str) -> tuple[list[Cue], list[str]]:
    rows = [row.strip() for row in text.replace("\ufeff", "").split("\n")]
    has_header = text.lstrip().startswith("WEBVTT")
    is_vtt = has_header or path.suffix.lower() == ".vtt"
    check_count(path, len(text), 2 * MAX_DIALOGUE_CHARACTERS, "characters")
    check_count(path, max(map(len, rows)), MAX_CUE_CHARACTERS, "characters in one line")
    timings = [_TIMING.fullmatch(row) if ">" in row else None for row in rows] + [None]
    losses: list[str] = []
    blemishes = ["its first line is not WEBVTT"] if is_vtt and not has_header else []
    blocks: list[list[str]] = []
    in_cue = False
    for index, row in enumerate(rows):
        opens_block = index == 0 or not rows[index - 1]
        if timing := timings[index]:
            blocks.append([f"{_srt_time(*timing.groups()[:4])} --> {_srt_time(*timing.groups()[4:])}"])
            in_cue = True
            if not _STANDARD_TIMING.fullmatch(row):
                blemishes.append(f"line {index + 1}: the times '{row[:40]}' are not in the standard form")
            if index and timings[index - 1]:
                blemishes.append(f"line {index + 1}: a second line of times in one cue")
        elif not row or (timings[index + 1] and _is_identifier(row, opens_block, is_vtt, blocks)):
            continue
        elif _BROKEN_TIMING.match(row):
            losses.append(f"line {index + 1}: the times '{row[:40]}' cannot be read, so that cue is left out")
            in_cue = False
        elif in_cue and opens_block and is_vtt and _VTT_ASIDE.match(row):
            in_cue = False
        elif in_cue and opens_block and len(blocks[-1]) > 1 and (is_vtt or row.isdigit()):
            if not _BROKEN_TIMING.match("".join(rows[index + 1 : index + 2])):
                losses.append(f"line {index + 1}: text with no times is left out")
            in_cue = False
        elif in_cue:
            blocks[-1].append(_WORD_TIME.sub("", row))
    # The word joiner keeps pysubs2 from taking a spoken number for the next cue's, or two spoken times for a cue's.
    plain = "\n\n".join(
        "\n".join([times, *(r.replace(":", ":\u2060") + "\u2060" for r in said)]) for times, *said in blocks
    )
    events = pysubs2.SSAFile.from_string(plain, "srt", keep_html_tags=True)
    cues = [Cue(event.start / 1000, event.end / 1000, plain_text(event.text).replace("\u2060", "")) for event in events]
    return cues, losses + blemishes


def _is_identifier(row: str, opens_block: bool, is_vtt: bool, blocks: list[list[str]]) -> bool:
    """Whether the row before a line of times names that cue, rather than ends the one before."""
    return row.isdigit() or (opens_block and (is_vtt or not blocks or len(blocks[-1]) > 1))


def _srt_time(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> str:
    return f"{int(hours or 0) % 100:02}:{minutes:0>2}:{seconds:0>2},{fraction or '':0<3}"

"""SRT and WebVTT as people save them. The libraries drop voice tags, or pass over damaged cues without a word."""

import re
from pathlib import Path

from facenamer.text.limits import MAX_CUE_CHARACTERS, MAX_DIALOGUE_CHARACTERS, check_count
from facenamer.text.subtitles.cues import Cue, plain_text

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3})\d{0,6})?"
_TIMING = re.compile(rf"{_TIME}\s*[-–—]{{1,3}} ?>\s*{_TIME}(?:\s.*)?")
_STANDARD_TIMING = re.compile(r"(?:\d+:)?\d\d:\d\d([.,])\d{3} --> (?:\d+:)?\d\d:\d\d\1\d{3}(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\S{0,5}\d:\S{1,14}\s*-->")
_VTT_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION)\b")
_WORD_TIME = re.compile(r"<[\d:.]+>")


def read_subrip(path: Path, text: str) -> tuple[list[Cue], list[str]]:
    """The cues, and the file's faults with those that lose text first."""
    rows = [row.strip() for row in text.replace("\ufeff", "").split("\n")]
    has_header = text.lstrip().startswith("WEBVTT")
    is_vtt = has_header or path.suffix.lower() == ".vtt"
    check_count(path, len(text), 2 * MAX_DIALOGUE_CHARACTERS, "characters")
    check_count(path, max(map(len, rows)), MAX_CUE_CHARACTERS, "characters in one line")
    timings = [_TIMING.fullmatch(row) if ">" in row else None for row in rows] + [None]
    losses: list[str] = []
    blemishes = ["its first line is not WEBVTT"] if is_vtt and not has_header else []
    blocks: list[tuple[re.Match[str], list[str]]] = []  # a cue's times and rows
    said: list[str] | None = None  # the rows of the cue being read
    for index, row in enumerate(rows):
        opens_block = index == 0 or not rows[index - 1]
        if timing := timings[index]:
            said = []
            blocks.append((timing, said))
            if not _STANDARD_TIMING.fullmatch(row):
                blemishes.append(f"line {index + 1}: the times '{row[:40]}' are not in the standard form")
            if index and timings[index - 1]:
                blemishes.append(f"line {index + 1}: a second line of times in one cue")
        elif not row or (timings[index + 1] and (row.isdigit() or (opens_block and (is_vtt or said != [])))):
            continue  # blank, or the next cue's identifier
        elif _BROKEN_TIMING.match(row):
            losses.append(f"line {index + 1}: the times '{row[:40]}' cannot be read, so that cue is left out")
            said = None
        elif opens_block and is_vtt and _VTT_ASIDE.match(row):
            said = None
        elif said and opens_block and (is_vtt or row.isdigit()):
            if not _BROKEN_TIMING.match("".join(rows[index + 1 : index + 2])):
                losses.append(f"line {index + 1}: text with no times is left out")
            said = None
        elif said is not None:
            said.append(row)
    return [_cue(*block) for block in blocks], losses + blemishes


def _cue(timing: re.Match[str], rows: list[str]) -> Cue:
    fields = timing.groups("0")
    return Cue(_seconds(*fields[:4]), _seconds(*fields[4:]), plain_text(_WORD_TIME.sub("", "\n".join(rows))))


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return (1000 * whole + int(fraction.ljust(3, "0"))) / 1000

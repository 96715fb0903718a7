"""Cues to lines of dialogue: one speaker a line, without styling, sounds, songs or repeats."""

import html
import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from facenamer.script import UNSPACED, Line
from facenamer.text.cast.names import NameIndex
from facenamer.text.lexicon import NOT_AFTER_ABBREVIATION, SOUNDS
from facenamer.text.speaker_labels import ASIDE, Label
from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.misprints import without_misprints
from facenamer.text.subtitles.repeats import without_loops, without_repeats
from facenamer.text.subtitles.sources import Subtitles
from facenamer.text.subtitles.tags import TagReader
from facenamer.text.words import WORD, ends_sentence, folded_words, tidy

log = logging.getLogger(__name__)

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^<>]*)>")
_STYLING = re.compile(r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>]*>|<[\d:.]+>|[\u200b\u200e\u200f\u202a-\u202e\ufeff\0\x01\x02]")
_NEW_SPEAKER = re.compile(
    r"""(?:^|(?<=\n))(?:[-–—‐](?!-)|>>+) *|(?<=[.?!…"\])]) +[-–—](?!-) *(?=\S)|(?<=-) -(?=\w)| >>+ *"""
    rf"|(?<=[{UNSPACED}。？！]) +-(?!-) *(?=\S)"
)
_INNER_TAG = re.compile(rf"(?<=[.?!]){NOT_AFTER_ABBREVIATION} (?=[A-Z][A-Z ]{{1,20}}\d?: )")
_NOT_SPOKEN = re.compile(r"[♪♫¶]+[^♪♫¶]*(?:(?<!\n)[♪♫¶]+)?|^#\s[^#]*#?|^\*[^*]*\*$|^\*[^*]* [^*]*\*|[\[(][^\[\]()]*$")
_CAPITALS_ROW = re.compile(r"^[A-Z][A-Z' ,]+[A-Z]$", re.MULTILINE)
_ADVERTISEMENT = re.compile(
    r"(?i)opensubtitles|addic7ed|\b(?:subtitle[sd]|caption(?:s|ed|ing)|(?:re)?sync(?:ed)?|corrections) by\b"
    r"|(?:^|\n|(?:sync\w*|&) (?:and )?)\W{0,5}corrected by\b|^(?:subtitles:|downloaded from\s+\w+\.\w|www\.\S+$)"
)
_IN_ADVERTISEMENTS = (" by", "subtitles", "addic7ed", "downloaded", "www.")  # far quicker to look for
_TAG_CONFIDENCE = 0.99
_CARRIED_CONFIDENCE = 0.9
_MANY_LOOPED = 20  # cues


def clean_cues(subtitles: Subtitles) -> list[Cue]:
    """Without styling, advertisements, misprints and repeats."""
    cues = [Cue(cue.start_s, max(cue.end_s, cue.start_s), _unstyled(cue.text)) for cue in subtitles.cues]
    cues = without_repeats(without_misprints([cue for cue in cues if cue.text and not _is_advertisement(cue.text)]))
    kept = without_loops(cues)
    if len(cues) - len(kept) > _MANY_LOOPED:
        log.warning(
            "%s: %d cues of the subtitles only repeat others, as a stuck speech recogniser's do, and are left out; "
            "other subtitles would name more faces there",
            subtitles.label,
            len(cues) - len(kept),
        )
    return kept


def cue_lines(cues: Sequence[Cue], cast: NameIndex) -> list[Line]:
    """Of clean cues. Speakers are as tagged, not yet joined to the cast, and a line's text keeps its row breaks."""
    tags = TagReader(cues, cast)
    lines: list[Line] = []
    for cue in cues:
        for part in _parts(cue.text, tags):
            text = _spoken(part.text if tags.all_capitals else _without_sound_rows(part.text))
            if not WORD.search(text):
                continue
            line = Line(cue.start_s, cue.end_s, text)
            if part.has_dash:
                line = replace(line, new_speaker=1.0)
            if part.label:
                label = part.label
                confidence = _TAG_CONFIDENCE if label.name else 0.0
                line = replace(line, speaker=label.name, speaker_confidence=confidence, off_screen=label.off_screen)
            elif lines and lines[-1].speaker and not part.has_dash and _runs_on(lines[-1], line):
                last = lines[-1]
                confidence = last.speaker_confidence * _CARRIED_CONFIDENCE
                line = replace(line, speaker=last.speaker, speaker_confidence=confidence, off_screen=last.off_screen)
            lines.append(line)
    return lines


def _is_advertisement(text: str) -> bool:
    lower = text.lower()
    return any(map(lower.__contains__, _IN_ADVERTISEMENTS)) and _ADVERTISEMENT.search(text) is not None


def _without_sound_rows(text: str) -> str:
    """Broadcasters write a sound as a row of capitals with no full stop: DEREK LAUGHS."""
    return _CAPITALS_ROW.sub(lambda row: "" if _is_sound(folded_words(row[0])) else row[0], text).strip()


def _is_sound(words: list[str]) -> bool:
    return words[-1] in SOUNDS and words[-1].endswith(("s", "ing", "ly", "music", "laughter", "applause"))


def _runs_on(last: Line, line: Line) -> bool:
    return not ends_sentence(last.text) and line.start_s - last.end_s < 1 and last.speaker_confidence > 0.7


def _unstyled(text: str) -> str:
    """A voice tag is kept between the marks \\x01 and \\x02."""
    pieces = _VOICE.split(text) if "<v" in text else [text]
    text = "".join(f"\n\x01{tidy(p)}\x02" if index % 2 else _STYLING.sub("", p) for index, p in enumerate(pieces))
    rows = map(tidy, unicodedata.normalize("NFC", html.unescape(text)).split("\n"))
    return "\n".join(filter(None, rows))


def _spoken(text: str) -> str:
    spoken = _NOT_SPOKEN.sub(" ", ASIDE.sub(" ", text))
    return text if spoken == text else "\n".join(filter(None, map(tidy, spoken.split("\n")))).lstrip(": ")


@dataclass
class _Part:
    text: str
    label: Label | None
    has_dash: bool  # or another mark of a new speaker


def _parts(text: str, tags: TagReader) -> Iterator[_Part]:
    part = _Part("", None, False)
    for index, turn in enumerate(_NEW_SPEAKER.split(text)):
        for row_index, row in enumerate((_INNER_TAG.sub("\n", turn) if ":" in turn else turn).split("\n")):
            label, rest = tags.split(row)
            has_dash = index > 0 and row_index == 0
            if (has_dash or label) and (part.text or not part.label):
                yield part
                part = _Part("", label, has_dash)
            part.text = f"{part.text}\n{rest}" if part.text and rest else part.text or rest
    yield part

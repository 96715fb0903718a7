"""Cues to lines of dialogue: one speaker a line, without styling, sounds, songs or repeats."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from facenamer.script import Line
from facenamer.text.cast.names import NameIndex, is_role
from facenamer.text.lexicon import MANNERS, SOUNDS
from facenamer.text.speaker_labels import ASIDE, Label, is_capitals, is_off_screen, parse_label
from facenamer.text.subtitles.cues import Cue
from facenamer.text.words import WORD, ends_sentence, folded_words, tidy

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^<>]*)>")
_STYLING = re.compile(r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>]*>|<[\d:.]+>|[\u200b\u200e\u200f\u202a-\u202e\ufeff\0\x01\x02]")
_MARKED_VOICE = re.compile("\x01([^\x02]*)\x02")
_NEW_SPEAKER = re.compile(
    r"""(?:^|(?<=\n))(?:[-–—‐](?!-)|>>+) *|(?<=[.?!…"\])]) +[-–—](?!-) *(?=\S)|(?<=-) -(?=\w)| >>+ *"""
)
_COLON_TAG = re.compile(r"([^\W\d_][^:\n\"?!]{0,50}?) ?:(?:\s+|$|(?=[^\W\d_]))")
_INNER_TAG = re.compile(r"(?<=[.?!]) (?i:(?<!\bmr\. )(?<!\bms\. )(?<!\bdr\. )(?<!\bmrs\. ))(?=[A-Z][A-Z ]{1,20}\d?: )")
_NOT_SPOKEN = re.compile(r"[♪♫¶]+[^♪♫¶]*(?:(?<!\n)[♪♫¶]+)?|^#\s[^#]*#?|^\*[^*]*\*$|^\*[^*]* [^*]*\*|[\[(][^\[\]()]*$")
_CAPITALS_ROW = re.compile(r"^[A-Z][A-Z' ,]+[A-Z]$", re.MULTILINE)
_ADVERTISEMENT = re.compile(
    r"(?i)opensubtitles|addic7ed|\b(?:subtitle[sd]|caption(?:s|ed|ing)|(?:re)?sync(?:ed)?|corrections) by\b"
    r"|(?:^|\n|(?:sync\w*|&) (?:and )?)\W{0,5}corrected by\b|^(?:subtitles:|downloaded from\s+\w+\.\w|www\.\S+$)"
)
_TAG_CONFIDENCE, _CARRIED_CONFIDENCE = 0.99, 0.9


def cue_lines(cues: Sequence[Cue], cast: NameIndex) -> list[Line]:
    """Speakers are as tagged, not yet joined to the cast, and a line's text keeps its row breaks."""
    plain = [Cue(cue.start_s, max(cue.end_s, cue.start_s), _unstyled(cue.text)) for cue in cues]
    plain = _without_repeats([cue for cue in plain if cue.text and not _ADVERTISEMENT.search(cue.text)])
    tags = _TagReader(plain, cast)
    lines: list[Line] = []
    for cue in plain:
        for part in _parts(cue.text, tags):
            text = _spoken(part.text if tags.all_capitals else _without_sound_rows(part.text))
            if not WORD.search(text):
                continue
            line = Line(cue.start_s, cue.end_s, text)
            if part.has_dash:
                line = replace(line, new_speaker=1.0)
            if part.label:
                name, off_screen = part.label
                confidence = _TAG_CONFIDENCE if name else 0.0
                line = replace(line, speaker=name, speaker_confidence=confidence, off_screen=off_screen)
            elif lines and lines[-1].speaker and not part.has_dash and _runs_on(lines[-1], line):
                last = lines[-1]
                confidence = last.speaker_confidence * _CARRIED_CONFIDENCE
                line = replace(line, speaker=last.speaker, speaker_confidence=confidence, off_screen=last.off_screen)
            lines.append(line)
    return lines


def _without_sound_rows(text: str) -> str:
    """Broadcasters write a sound as a row of capitals with no full stop: DEREK LAUGHS."""
    return _CAPITALS_ROW.sub(lambda row: "" if _is_sound(folded_words(row[0])) else row[0], text).strip()


def _is_sound(words: list[str]) -> bool:
    return words[-1] in SOUNDS and words[-1].endswith(("s", "ing", "ly", "music", "laughter", "applause"))


def _is_manner(word: str) -> bool:
    """Of speaking. Short words in -ly, and those in -erly, are names as often: Emily, Beverly."""
    return word in MANNERS or (len(word) > 6 and word.endswith("ly") and not word.endswith(("erly", "elly")))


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


def _without_repeats(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each row again above the next, and karaoke-like ones grow a word at a time."""
    shared = [_shared_length(before, cue) for before, cue in pairwise(cues)]
    partial = sum(0 < n < max(len(a.text), len(b.text)) for n, (a, b) in zip(shared, pairwise(cues), strict=True))
    is_rolling = partial >= 0.2 * len(shared) and sum(map(bool, shared)) >= max(2, 0.3 * len(shared))
    kept = cues[:1]
    for length, (before, cue) in zip(shared, pairwise(cues), strict=True):
        is_layer = cue.text == before.text and cue.start_s < before.end_s - 0.05
        rest = cue.text[length:]
        if not is_layer and not (is_rolling and length):
            kept.append(cue)
        elif rest.startswith("\n"):
            kept.append(cue._replace(text=rest[1:]))
        else:
            kept[-1] = Cue(kept[-1].start_s, max(kept[-1].end_s, cue.end_s), kept[-1].text + rest)
    return kept


def _shared_length(before: Cue, cue: Cue) -> int:
    """How many characters at the start of a cue repeat the last rows of the one just before."""
    tail = before.text if cue.start_s - before.end_s < 0.5 else ""
    while tail:
        if cue.text.startswith(tail) and cue.text[len(tail) : len(tail) + 1] in ("", " ", "\n"):
            return len(tail)
        tail = tail.partition("\n")[2]
    return 0


@dataclass
class _Part:
    text: str
    label: Label | None
    has_dash: bool  # or another mark of a new speaker


def _parts(text: str, tags: "_TagReader") -> Iterator[_Part]:
    part = _Part("", None, False)
    for index, turn in enumerate(_NEW_SPEAKER.split(text)):
        for row_index, row in enumerate((_INNER_TAG.sub("\n", turn) if ":" in turn else turn).split("\n")):
            label, rest = tags.split(row)
            has_dash = index > 0 and row_index == 0
            if (has_dash and (part.text or not part.label)) or (label and (part.text or not part.label)):
                yield part
                part = _Part("", label, has_dash)
            part.text = f"{part.text}\n{rest}" if part.text and rest else part.text or rest
    yield part


class _TagReader:
    """Tells `[Penny]` from `[Laughs]`, and `Penny:` from `Rule one:`, by the cast and by the file's habits."""

    def __init__(self, cues: Sequence[Cue], cast: NameIndex) -> None:
        self._cast = cast
        rows = [row.lstrip("-–—> ") for cue in cues for row in cue.text.split("\n")]
        self._colon_tags = Counter(tag[1] for row in rows if ":" in row and (tag := _COLON_TAG.match(row)))
        self._alone = {cue.text[1:-1] for cue in cues if ASIDE.fullmatch(cue.text)}
        self._bracket_tags = Counter(tag[0][1:-1] for row in rows if (tag := ASIDE.match(row)))
        self.all_capitals = sum(row.isupper() for row in rows) > 0.8 * len(rows) > 8

    def split(self, row: str) -> tuple[Label | None, str]:
        """The speaker that opens a row, if one does, and the rest of the row."""
        if voice := _MARKED_VOICE.match(row):
            inner, rest = self.split(row[voice.end() :].strip())
            name = self._cast.exact(voice[1])
            return inner or (Label(name, False) if name else parse_label(voice[1])), rest
        while aside := ASIDE.match(row):
            rest = row[aside.end() :].lstrip(": ")
            label = self._bracketed(aside[0][1:-1].strip())
            if label:
                return label, rest
            row = rest  # a sound, which a tag may follow
        if ":" in row and (name := self._cast.listed(row.partition(":")[0])):
            return Label(name, False), row.partition(":")[2].strip()
        if ":" in row and (tag := _COLON_TAG.match(row)) and (label := parse_label(tag[1])):
            bare = ASIDE.sub("", tag[1]).strip()
            is_habit = self._colon_tags[tag[1]] > 1
            is_marked = is_capitals(bare) and (is_habit or not self.all_capitals or " " not in bare)
            is_name = bare.istitle() and (is_habit or is_role(bare))
            if is_marked or is_name or self._cast.exact(label.name):
                return label, row[tag.end() :]
        return None, row

    def _bracketed(self, text: str) -> Label | None:
        name = re.split(r"(?i),| (?:on|over|in|through) ", text)[0]
        label = parse_label(name)
        if not label or not label.name:
            return None
        label = Label(label.name, label.off_screen or is_off_screen(text))
        words = folded_words(label.name)
        if self._cast.exact(label.name):
            return label
        manner = len(words) > 1 and _is_manner(words[-1])
        if manner and self._cast.exact(speaker := label.name.rpartition(" ")[0]):
            return Label(speaker, label.off_screen)
        if SOUNDS.intersection(words) or text in self._alone or any(_is_manner(w) or w.endswith("ing") for w in words):
            return None
        is_name = name.istitle() or (name.isupper() and self._bracket_tags[text] > 1)
        return label if is_name or (is_role(name) and len(words) <= 2) else None

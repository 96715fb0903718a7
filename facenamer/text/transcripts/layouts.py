"""What a transcript holds, and the layouts that put the speaker on the line of speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from facenamer.text.cast.names import NameIndex
from facenamer.text.speaker_labels import ASIDE, Label, is_off_screen, parse_label
from facenamer.text.words import WORD, ends_sentence, tidy

HEADING = re.compile(
    r"(?i)[\[(]? ?(?:\d+[a-z]?\.?\s+)?(?:scene\b|(?:int|ext|i/e)[./ ]|(?:interior|exterior)\b|cut to\b)"
)

_TIME = r"\[?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?\]?"
_MARGIN = re.compile(
    rf"(?:(?:[-•*:]|>+|\d+[.)]|{_TIME}(?: -(?:->)?)?)\s+|:(?=\S)){{0,3}}"
)  # bullets, numbers and times
_LINE_NUMBER = re.compile(r"\d+\s+")
_EMPHASIS = re.compile(r"\*\*|__|'{3}|\[\[|\]\]|</?[biu]>")  # of Markdown, wikis and forums
_LABELLED = re.compile(r"((?:[^:()\[\]]|\([^()]*\)|\[[^\[\]]*\]){1,120}?)[:：](?!//|\d)\**(.*)")
_SET_APART = re.compile(
    r"[\[<]?([^\[\]<>:]{1,40}?)(?:[\]>]:? *| [-–—] |(?<=[A-Z]{3})(?<!MRS)\. | {2,}|\t)" rf"(?!{_TIME}$)(\S.*)"
)
_SPEAKER_ROW = re.compile(rf"([A-ZÀ-Þ].{{0,40}}?)(?:\s+\(?{_TIME}\)?)?(?<![.?!,…-])()$")
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ_'.#\d-]+"
_BARE_CAPITALS = re.compile(
    rf"((?:{_CAPITALS} ){{0,2}}?{_CAPITALS})(?<![.])(?:\s+[-–—])?\s+(?![A-Z_]{{2,}} )([^a-z].*)"
)
_CREDIT = re.compile(
    r"(?i)(?:(?:written|directed|transcri\w+|teleplay|story) by|disclaimer|teleplay|story|(?:executive )?producer)\b"
    r"|like this:|copyright|©|(?:commercial break|(?:opening|closing|end) (?:credits|titles)|(?:the )?end)\W*$"
)
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|you|your)\b|[?!]")
_ASIDES = re.compile(f"({ASIDE.pattern})")


class Kind(Enum):
    SPEECH = "speech"
    DIRECTION = "direction"
    HEADING = "heading"


class Entry(NamedTuple):
    kind: Kind
    text: str
    speaker: str = ""  # as the file has it; empty for several at once
    off_screen: bool = False


class _Paragraph(NamedTuple):
    speaker: Label | None  # None for a direction
    rows: list[str]


def speech_entries(label: Label, text: str) -> Iterator[Entry]:
    """A speech, cut where a direction in brackets stands inside it."""
    off_screen = label.off_screen
    for index, piece in enumerate(_ASIDES.split(tidy(text))):
        if index % 2:
            off_screen = off_screen or is_off_screen(piece)
            yield from direction_entries(piece)
        elif WORD.search(piece):
            yield Entry(Kind.SPEECH, piece.strip(), label.name, off_screen)


def direction_entries(text: str) -> Iterator[Entry]:
    text = tidy(text)
    if WORD.search(text) and not _CREDIT.match(text):
        kind = Kind.HEADING if HEADING.match(text) else Kind.DIRECTION
        yield Entry(kind, text[1:-1] if ASIDE.fullmatch(text) else text)


def read_labelled(rows: Sequence[str], cast: NameIndex) -> list[Entry]:
    """`Name: line`, with directions in brackets or as paragraphs of their own."""
    return _read(rows, _LABELLED, cast)


def read_bare_capitals(rows: Sequence[str], cast: NameIndex) -> list[Entry]:
    """`NAME line` and `NAME - line`."""
    return _read(rows, _BARE_CAPITALS, cast)


def read_set_apart(rows: Sequence[str], cast: NameIndex) -> list[Entry]:
    """`[Name] line`, `Name - line`, `NAME. line`, and two columns."""
    return _read(rows, _SET_APART, cast, least_turns=2)


def read_stacked(rows: Sequence[str], cast: NameIndex) -> list[Entry]:
    """The speaker on a row of its own, with no colon, as transcription services write it."""
    return _read(rows, _SPEAKER_ROW, cast, least_turns=2)


def _bare_rows(rows: Sequence[str]) -> list[str]:
    """Without emphasis, and without what stands in the margin."""
    bare = [_EMPHASIS.sub("", row).strip() for row in rows]
    is_numbered = sum(_LINE_NUMBER.match(row) is not None for row in bare) > 0.5 * sum(map(bool, bare))
    margins = [(is_numbered and _LINE_NUMBER.match(row)) or _MARGIN.match(row) for row in bare]
    return [row[margin.end() :] if margin else row for row, margin in zip(bare, margins, strict=True)]


def _label(match: re.Match[str] | None, cast: NameIndex) -> Label | None:
    """A form in the cast is a speaker, however little it looks like one."""
    if not match or HEADING.match(match.string):
        return None
    text = match[1].strip("* ")
    return Label(name, False) if (name := cast.listed(text)) else parse_label(text)


def _read(rows: Sequence[str], pattern: re.Pattern[str], cast: NameIndex, least_turns: int = 1) -> list[Entry]:
    """Where the pattern fits much that is no speaker, `least_turns` asks that a speaker outside the cast returns."""
    wrap_width = _wrap_width(rows)
    rows = _bare_rows(rows)
    matches = [pattern.match(row) if pattern is not _LABELLED or ":" in row or "：" in row else None for row in rows]
    labels = [_label(match, cast) for match in matches]
    turns = Counter(label.name for label in labels if label)
    paragraphs: list[_Paragraph] = []
    previous = ""
    for row, match, label in zip(rows, matches, labels, strict=True):
        if label and turns[label.name] < least_turns and not cast.exact(label.name):
            label = None
        was_wrapped = wrap_width > 0 and len(previous) + len(row.partition(" ")[0]) >= wrap_width - 1
        if match and label and not (row[0].islower() and was_wrapped and not ends_sentence(previous)):
            paragraphs.append(_Paragraph(label, [*ASIDE.findall(match[1]), match[2]]))
        elif row and paragraphs and _continues(paragraphs[-1], previous, row, was_wrapped):
            paragraphs[-1].rows.append(row)
        elif previous and paragraphs and paragraphs[-1].speaker and _is_spoken(row):
            if match and pattern is _LABELLED and not _is_spoken(match[1]):  # a label, however odd, is somebody else's
                paragraphs.append(_Paragraph(Label("", False), [match[2]]))
            else:
                paragraphs[-1].rows.append(row)
        elif row:
            paragraphs.append(_Paragraph(None, [row]))
        previous = row
    entries: list[Entry] = []
    for label, texts in paragraphs:
        entries += speech_entries(label, " ".join(texts)) if label else direction_entries(" ".join(texts))
    return entries


def _wrap_width(rows: Sequence[str]) -> int:
    """Where a hard-wrapped file breaks its lines, or 0 for a file that does not."""
    widths = sorted(map(len, filter(None, rows)))
    width = widths[-len(widths) // 20] if widths else 0
    broken = sum(len(row) > width - 15 and row[-1:].isalpha() for row in rows)
    return width if 40 <= width <= 120 and broken > max(0.1 * len(widths), 1) else 0


def _continues(paragraph: _Paragraph, previous: str, row: str, was_wrapped: bool) -> bool:
    """Whether a row with no speaker goes on with the paragraph before it."""
    if _is_heading_or_credit(row):
        return False
    if paragraph.speaker and not paragraph.rows[-1].strip():
        return True  # the speaker's name had a row to itself
    if not previous:
        return False
    is_open = previous.count("(") + previous.count("[") > previous.count(")") + previous.count("]")
    return was_wrapped or is_open or row[0].islower()


def _is_heading_or_credit(text: str) -> bool:
    return bool(HEADING.match(text) or _CREDIT.match(text))


def _is_spoken(text: str) -> bool:
    return not _is_heading_or_credit(text) and _PERSONAL.search(ASIDE.sub("", text)) is not None

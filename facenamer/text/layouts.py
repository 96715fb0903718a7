"""What a transcript holds, and the layouts that put the speaker on the line of speech."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from facenamer.text.labels import ASIDE, Label, is_off_screen, parse_label
from facenamer.text.words import WORD, ends_sentence, tidy

HEADING = re.compile(
    r"(?i)[\[(]? ?(?:\d+[a-z]?\.?\s+)?(?:scene\b|(?:int|ext|i/e)[./ ]|(?:interior|exterior)\b|cut to\b)"
)

_LABELLED = re.compile(
    r"(?:\[?\d+:\d\d(?::\d\d)?\]? )?((?:[^:()\[\]]|\([^()]*\)|\[[^\[\]]*\]){1,120}?)[:：](?!//|\d)\**(.*)"
)
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ_'.#\d-]+"
_BARE_CAPITALS = re.compile(rf"((?:{_CAPITALS} ){{0,2}}?{_CAPITALS})(?<![.])(?: +[-–—])? +(?![A-Z_]{{2,}} )([^a-z].*)")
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
        yield Entry(
            Kind.HEADING if HEADING.match(text) else Kind.DIRECTION, text[1:-1] if ASIDE.fullmatch(text) else text
        )


def read_labelled(rows: Sequence[str]) -> list[Entry]:
    """`Name: line`, with directions in brackets or as paragraphs of their own."""
    return _read(rows, _LABELLED)


def read_bare_capitals(rows: Sequence[str]) -> list[Entry]:
    """`NAME line` and `NAME - line`."""
    return _read(rows, _BARE_CAPITALS)


def _read(rows: Sequence[str], pattern: re.Pattern[str]) -> list[Entry]:
    wrap_width = _wrap_width(rows)
    blocks: list[tuple[Label | None, list[str]]] = []
    previous = ""
    for row in map(str.strip, rows):
        match = pattern.match(row) if pattern is not _LABELLED or ":" in row or "：" in row else None
        label = parse_label(match[1].strip("* ")) if match and not HEADING.match(row) else None
        was_wrapped = wrap_width > 0 and len(previous) + len(row.partition(" ")[0]) >= wrap_width - 1
        if match and label and not (row[0].islower() and was_wrapped and not ends_sentence(previous)):
            blocks.append((label, [*ASIDE.findall(match[1]), match[2]]))
        elif row and blocks and _continues(blocks[-1], previous, row, was_wrapped):
            blocks[-1][1].append(row)
        elif row:
            blocks.append((None, [row]))
        previous = row
    entries: list[Entry] = []
    for label, texts in blocks:
        entries += speech_entries(label, " ".join(texts)) if label else direction_entries(" ".join(texts))
    return entries


def _wrap_width(rows: Sequence[str]) -> int:
    """Where a hard-wrapped file breaks its lines, or 0 for a file that does not."""
    widths = sorted(map(len, filter(None, rows)))
    width = widths[-len(widths) // 20] if widths else 0
    broken = sum(len(row) > width - 15 and row[-1:].isalpha() for row in rows)
    return width if 40 <= width <= 120 and broken > max(0.1 * len(widths), 1) else 0


def _continues(block: tuple[Label | None, list[str]], previous: str, row: str, was_wrapped: bool) -> bool:
    """Whether a row with no speaker goes on with the block before it."""
    label, texts = block
    if HEADING.match(row) or _CREDIT.match(row):
        return False
    if label and not texts[-1].strip():
        return True  # the speaker's name had a row to itself
    if not previous:
        return False
    is_open = previous.count("(") + previous.count("[") > previous.count(")") + previous.count("]")
    return (
        was_wrapped
        or is_open
        or row[0].islower()
        or (label is not None and _PERSONAL.search(ASIDE.sub("", row)) is not None)
    )

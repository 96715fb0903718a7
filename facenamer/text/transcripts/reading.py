"""Transcripts and screenplays to speeches and directions. The layout that yields the most speech is the file's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from html.parser import HTMLParser
from pathlib import Path

from facenamer.errors import InputError
from facenamer.text.cast.names import NameIndex
from facenamer.text.limits import MAX_CAST, MAX_TRANSCRIPT_BYTES, check_count, read_limited
from facenamer.text.transcripts.layouts import (
    Entry,
    Kind,
    read_bare_capitals,
    read_labelled,
    read_set_apart,
    read_stacked,
)
from facenamer.text.transcripts.screenplays import read_screenplay

_HTML = re.compile(r"(?i)<(?:html|body|p|br|div|pre|table|dl|ul)(?:\s[^<>]*)?/?>")
_FURNITURE_TAGS = ["script", "style", "title", "nav", "footer", "aside", "noscript", "svg", "select", "button"]
_BLOCK_TAGS = {"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote", "center", "table", "ul", "pre"}
_ROW_TAGS = {"br", "li", "tr", "dd", "dt"}
_CELL_TAGS = {"td", "th"}
# Each layout, and by what factor it must beat those before it: the last two find speakers in much that has none.
_LAYOUTS: tuple[tuple[Callable[[Sequence[str], NameIndex], list[Entry]], int], ...] = (
    (read_labelled, 1),
    (lambda rows, _: read_screenplay([row.expandtabs() for row in rows]), 1),
    (read_bare_capitals, 1),
    (read_set_apart, 2),
    (read_stacked, 2),
)


def read_transcript(path: Path, cast: NameIndex | None = None) -> list[Entry]:
    entries = parse_transcript(read_limited(path, MAX_TRANSCRIPT_BYTES), cast)
    speakers = {entry.speaker for entry in entries if entry.kind is Kind.SPEECH}
    check_count(path, len(speakers), MAX_CAST, "speakers")
    if not speakers:
        raise InputError(f"{path}: no speakers in it; a transcript has lines such as 'Name: words', or is a screenplay")
    return entries


def parse_transcript(text: str, cast: NameIndex | None = None) -> list[Entry]:
    cast = cast or NameIndex()
    if _HTML.search(text):
        text = "".join(_Page(text).pieces)
    rows = [row.rstrip() for row in unicodedata.normalize("NFC", text).replace("\xa0", " ").split("\n")]
    best: list[Entry] = []
    for read, margin in _LAYOUTS:
        entries = read(rows, cast)
        best = entries if _weight(entries) > margin * _weight(best) else best
        if _weight(best) > 0.5 * sum(map(bool, rows)):
            break  # no other layout could find more
    return _without_surroundings(best)


def _weight(entries: list[Entry]) -> float:
    """Speeches, where those of a speaker who never returns count for little."""
    counts = Counter(entry.speaker for entry in entries if entry.kind is Kind.SPEECH)
    return sum(count if count > 1 else 0.2 for count in counts.values())


def _without_surroundings(entries: list[Entry]) -> list[Entry]:
    """Leave out the title page and the rest of a web page: all but a few entries on either side of the dialogue."""
    spoken = [index for index, entry in enumerate(entries) if entry.kind is Kind.SPEECH]
    if not spoken:
        return []
    headings = [index for index in range(spoken[0]) if entries[index].kind is Kind.HEADING]
    return entries[headings[0] if headings else max(spoken[0] - 3, 0) : spoken[-1] + 4]


class _Page(HTMLParser):
    """A page's text as a browser would lay it out, with a blank line between blocks."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open: Counter[str] = Counter()
        self.feed(page.replace("<![", "<!"))  # Word's <![endif]> and the like, at which the parser would raise
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._open[tag] += 1
        gap = "\n" if tag in _ROW_TAGS else "\t" if tag in _CELL_TAGS else ""
        self.pieces.append("\n\n" if tag in _BLOCK_TAGS else gap)

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(self._open[tag] - 1, 0)
        self.pieces.append("\n\n" if tag in _BLOCK_TAGS else "")

    def handle_data(self, data: str) -> None:
        if not any(map(self._open.get, _FURNITURE_TAGS)):
            self.pieces.append(data if self._open["pre"] else re.sub(r"[ \t\n]+", " ", data))

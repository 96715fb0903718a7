"""Transcripts and screenplays to speeches and directions. The layout that yields the most speech is the file's."""

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from facenamer.errors import InputError
from facenamer.text.layouts import Entry, Kind, read_bare_capitals, read_labelled
from facenamer.text.limits import MAX_TRANSCRIPT_BYTES, read_limited
from facenamer.text.screenplays import read_screenplay

_HTML = re.compile(r"(?i)<(?:html|body|p|br|div|pre|table)(?:\s[^<>]*)?/?>")
_FURNITURE_TAGS = ["script", "style", "head", "nav", "footer", "aside", "noscript", "svg", "select", "button"]
_BLOCK_TAGS = {"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote", "center", "table", "ul", "pre"}
_ROW_TAGS = {"br", "li", "tr", "dd", "dt"}


def read_transcript(path: Path) -> list[Entry]:
    entries = parse_transcript(read_limited(path, MAX_TRANSCRIPT_BYTES))
    if not any(entry.kind is Kind.SPEECH for entry in entries):
        raise InputError(f"{path}: no speakers in it; a transcript has lines such as 'Name: words', or is a screenplay")
    return entries


def parse_transcript(text: str) -> list[Entry]:
    if _HTML.search(text):
        text = _page_text(text)
    rows = [row.rstrip() for row in unicodedata.normalize("NFC", text).replace("\xa0", " ").expandtabs().split("\n")]
    best: list[Entry] = []
    for read in (read_labelled, read_screenplay, read_bare_capitals):
        best = max(best, read(rows), key=_weight)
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


def _page_text(page: str) -> str:
    """A page as a browser would lay it out, with a blank line between blocks."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(page)
    tree.strip_tags(_FURNITURE_TAGS)
    pieces: list[str] = []
    pending: list[tuple[Any, bool]] = [(tree.body, False)] if tree.body else []
    while pending:  # not by recursion: old pages leave thousands of <font> tags open
        node, is_preformatted = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.tag == "-text":
            text = node.text_content or ""
            pieces.append(text if is_preformatted else re.sub(r"[ \t\r\n]+", " ", text))
        else:
            edge = "\n\n" if node.tag in _BLOCK_TAGS else ""
            pieces.append("\n" if node.tag in _ROW_TAGS else " " if node.tag == "td" else edge)
            children = [edge, *reversed(list(node.iter(include_text=True)))]
            pending += [(child, is_preformatted or node.tag == "pre") for child in children]
    return "".join(pieces)

"""Screenplays, typed or in Fountain: the speaker stands in capitals on a row above the speech."""

import re
from collections.abc import Sequence
from statistics import median

from facenamer.text.speaker_labels import ASIDE, Label, parse_label
from facenamer.text.transcripts.layouts import HEADING, Entry, Kind, direction_entries, speech_entries
from facenamer.text.words import tidy

_PAGE_FURNITURE = re.compile(
    r"(?i)\d+[a-z]?\.?|(?:\d+[a-z]?\s+)?\(?(?:continued|more)\)?:?(?:\s[\s\d()a-z]{0,80})?|={3,}|[#=].*"
)
_TRANSITION = re.compile(r"(?:[A-Z ]+ TO|FADE (?:IN|OUT|UP)|FADE TO [A-Z]+)[:.]?")
_NOT_A_SPEAKER = re.compile(
    r"[:!?,-]$|(?<!\b[JS]R)(?<!\.\w)\.$| - |^(?:CLOSE|ANGLE|POV|BACK TO|LATER|MONTAGE|THE END)\b"
)
_HEADING_MARKS = re.compile(r"^\.|^\d+[A-Z]?\.? | #[\w.-]+#$| >? ?\d+[A-Z]?$")  # Fountain's dot, and scene numbers
_COMMENT_ENDS = {"/*": "*/", "[[": "]]"}


def read_screenplay(rows: Sequence[str]) -> list[Entry]:
    rows = [_unmarked(row) for row in _without_comments("\n".join(rows)).split("\n")]
    labels = {index: label for index in range(len(rows)) if (label := _speaker(rows, index))}
    # Typed screenplays centre the speaker, so capitals at the margin are action.
    usual_indent = median(_indent(rows[index]) for index in labels) if labels else 0
    margin = min((_indent(row) for row in rows if len(row.strip()) > 45), default=0)
    is_centred = usual_indent - margin >= 8
    entries: list[Entry] = []
    action: list[str] = []
    index = 0
    while index < len(rows):
        row = rows[index].strip()
        stop = index + 1
        if index in labels and is_centred and _indent(rows[index]) > (margin + usual_indent) / 2:
            stop = _speech_end(rows, index, margin)
        elif index in labels and not is_centred and not (index and rows[index - 1]):
            stop = _speech_end(rows, index, None)
        is_heading = bool(HEADING.match(row) and row[:8].isupper()) or re.match(r"\.\w", row) is not None
        if stop > index + 1 or is_heading or not row:
            entries += direction_entries(_unwrapped(action))
            action = []
        if stop > index + 1:
            entries += speech_entries(labels[index], _unwrapped(rows[index + 1 : stop]))
        elif is_heading and not _TRANSITION.fullmatch(row):
            entries.append(Entry(Kind.HEADING, _HEADING_MARKS.sub("", tidy(row))))
        elif row and not _TRANSITION.fullmatch(row):
            action.append(row.strip("!<>"))
        index = stop
    return [*entries, *direction_entries(_unwrapped(action))]


def _without_comments(text: str) -> str:
    """Fountain's boneyard and notes."""
    for opening, closing in _COMMENT_ENDS.items():
        first, *rest = text.split(opening)
        text = first + "".join(piece.partition(closing)[2] if closing in piece else piece for piece in rest)
    return text


def _unmarked(row: str) -> str:
    """Without emphasis, revision marks and page numbers."""
    row = row.replace("*", "").replace("_", "").rstrip(" ^")
    return "" if _PAGE_FURNITURE.fullmatch(row.strip()) else row


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _speaker(rows: Sequence[str], index: int) -> Label | None:
    row = rows[index].strip()
    if not row or len(row) > 70:
        return None
    if row.startswith("@"):
        return parse_label(row[1:])
    name = ASIDE.sub("", row).strip().removesuffix(":")
    is_capitals = re.sub(r"\b(?:Mc|Mac|and|cont['’]?d)", "", name).isupper()
    if not is_capitals or HEADING.match(row) or _NOT_A_SPEAKER.search(name) or _TRANSITION.fullmatch(name):
        return None
    return parse_label(row.removesuffix(":"))


def _speech_end(rows: Sequence[str], index: int, margin: int | None) -> int:
    """The row after the speech whose speaker is at `index`. `margin` is the action's, where speech is indented."""
    stop = index + 1
    has_blank_row = stop + 1 < len(rows) and not rows[stop]
    if margin is not None and has_blank_row and margin < _indent(rows[stop + 1]) < _indent(rows[index]):
        stop += 1
    speech_indent = None
    while stop < len(rows) and rows[stop]:
        indent = _indent(rows[stop])
        if margin is not None and speech_indent is not None:
            is_next_speaker = indent > speech_indent + 4 and _speaker(rows, stop) is not None
            if is_next_speaker or (indent < speech_indent - 4 and indent <= margin + 2):
                break
        if speech_indent is None and not rows[stop].lstrip().startswith("("):
            speech_indent = indent
        stop += 1
    return stop


def _unwrapped(rows: Sequence[str]) -> str:
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(row.strip() for row in rows))

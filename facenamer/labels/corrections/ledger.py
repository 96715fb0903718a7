"""What the rows of a corrections file mean.

A row says all that the user knows of the face at one time and place: its name, its group, both, or (to take them
back) neither. The rows of one action share a `change`, the time at which it was saved. The latest change to a face
wins, and an `undo` row cancels its change. A row with `was` also renames that character. No row holds a track
number, so the file outlives any extraction.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.errors import InputError
from facenamer.footage import Footage, Ints
from facenamer.labels import track_at
from facenamer.labels.corrections.sheet import PLACE, Sheet, editing, read_sheet

VERSION = 1
UNDO = "undo"
CHANGE_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"


@dataclass(frozen=True)
class Verdict:
    """What the user says of one track."""

    name: str = ""  # a character, `unknown` or `not_a_face`; empty leaves it to the model
    group: str = ""  # equal texts are one person and unequal ones are not; empty leaves it to the model


@dataclass(frozen=True)
class Ledger:
    verdicts: dict[int, Verdict]  # by row of the show
    renames: dict[str, str]  # old name to new
    changes: list[str]  # those that stand and touch this show, the latest last
    unmatched: int  # rows that point at no track of this show; they stay in the file
    unreadable: list[int]  # line numbers; they stay too


def read_ledger(path: Path, show: Show) -> Ledger:
    sheet = read_sheet(path)
    records, places, unreadable = [], [], []
    undone = {record.get("change") for _, record in sheet.records() if _is_undo(record)} - {""}
    for line, record in sheet.records():
        if _number(record.get("version", "")) > VERSION:
            raise InputError(
                f"{path}: line {line} has format version {record['version']}, and this release reads {VERSION}; "
                "upgrade facenamer"
            )
        if _is_undo(record) or record.get("change") in undone:
            continue
        place = [_number(record.get(column, "")) for column in PLACE]
        if all(map(math.isfinite, place)) and min(place[3:]) > 0:
            records.append(record)
            places.append(place)
        else:
            unreadable.append(line)
    rows = _locate(records, np.array(places).reshape(-1, len(PLACE)), show).tolist()
    # By change and not by line, so that sorting the file means nothing. Rows typed in without one come last.
    matched = sorted(
        ((record.get("change", ""), row, record) for row, record in zip(rows, records, strict=True) if row >= 0),
        key=lambda entry: (not entry[0], entry[0]),
    )
    return Ledger(
        *_replay([(row, record) for _, row, record in matched]),
        list(dict.fromkeys(change for change, _, _ in matched if change)),
        len(records) - len(matched),
        unreadable,
    )


def _replay(history: list[tuple[int, dict[str, str]]]) -> tuple[dict[int, Verdict], dict[str, str]]:
    verdicts: dict[int, Verdict] = {}
    renames: dict[str, str] = {}
    for row, record in history:
        name, was = (" ".join(record.get(column, "").split()) for column in ("name", "was"))
        if name and was:
            verdicts |= {other: replace(said, name=name) for other, said in verdicts.items() if said.name == was}
            renames[next((old for old, new in renames.items() if new in (was, name)), was)] = name
        renames.pop(name, None)  # the user has given the old name again, so it is somebody's
        verdicts[row] = Verdict(name, record.get("group", ""))
    verdicts = {row: verdict for row, verdict in verdicts.items() if verdict != Verdict()}
    given = {verdict.name for verdict in verdicts.values()}
    return verdicts, {old: new for old, new in renames.items() if new in given}


def save_change(path: Path, show: Show, action: str, verdicts: Mapping[int, Verdict], was: str = "") -> str:
    """Add one change to the file, durably, and give its id."""
    middle = [middle_faces(episode.footage) for episode in show.episodes]
    records = []
    for row, verdict in sorted(verdicts.items()):
        index = int(show.track_episode[row])
        place = _place(show.episodes[index], int(middle[index][row - show.first_row[index]]))
        records.append({"action": action, "name": verdict.name, "was": was, "group": verdict.group, **place})
    with editing(path) as sheet:
        change = _next_change(sheet)
        sheet.add([{**record, "change": change, "version": str(VERSION)} for record in records])
    return change


def undo_change(path: Path, change: str) -> None:
    with editing(path) as sheet:
        sheet.add([{"change": change, "action": UNDO, "version": str(VERSION)}])


def middle_faces(footage: Footage) -> Ints:
    """[track], the row of Faces halfway through each, which another extraction is likeliest to find too."""
    return (footage.first_face[:-1] + footage.first_face[1:]) // 2


def _place(episode: Episode, face: int) -> dict[str, str]:
    faces = episode.footage.faces
    values = [faces.time_s[face], *faces.box[face]]
    place = {column: f"{value:.3f}".rstrip("0").rstrip(".") for column, value in zip(PLACE, values, strict=True)}
    source = episode.footage.source
    picture = f"{source.width}x{source.height}" if episode.video else ""
    return {"episode": episode.id, **place, "picture": picture, "source": _source(episode)}


def _source(episode: Episode) -> str:
    return f"v{episode.footage.source.checksum[-12:]}"  # a letter first, or a spreadsheet may take it for a number


def _locate(records: list[dict[str, str]], places: np.ndarray, show: Show) -> Ints:
    """[record]: the show's row at each of `places` [record, (time, x, y, w, h)]; -1 for none."""
    alike = defaultdict(list)
    for index, record in enumerate(records):
        alike[record.get("episode", ""), record.get("source", ""), record.get("picture", "")].append(index)
    rows = np.full(len(records), -1)
    for (episode_id, source, picture), members in alike.items():
        if (found := _find_episode(show, episode_id, source)) is not None:
            episode = show.episodes[found]
            track = track_at(episode.footage, places[members, 0], places[members, 1:] * _scale(picture, episode))
            rows[members] = np.where(track < 0, -1, track + show.first_row[found])
    return rows


def _find_episode(show: Show, episode_id: str, source: str) -> int | None:
    """A renamed video is known by its content, and a replaced one by its name."""
    if not episode_id and not source:
        return 0 if len(show.episodes) == 1 else None
    fits = [(_source(episode) == source, _fold(episode.id) == _fold(episode_id)) for episode in show.episodes]
    return fits.index(max(fits)) if any(map(any, fits)) else None


def _fold(episode_id: str) -> str:
    folded = unicodedata.normalize("NFC", episode_id).casefold()
    return folded.lstrip("0") if folded.isdigit() else folded  # spreadsheets turn 01 into 1


def _scale(picture: str, episode: Episode) -> np.ndarray:
    """[(x, y, w, h)]: from the picture that a box was saved in to this copy of the video."""
    width, _, height = map(_number, picture.partition("x"))
    if not (episode.video and width > 0 and height > 0):
        return np.ones(4)
    return np.tile([episode.footage.source.width / width, episode.footage.source.height / height], 2)


def _next_change(sheet: Sheet) -> str:
    """Now, or just after the latest change if a clock has been set back."""
    now = datetime.now(UTC)
    for change in {record.get("change", "") for _, record in sheet.records()}:
        with suppress(ValueError, TypeError, OverflowError):
            now = max(now, datetime.fromisoformat(change).astimezone(UTC) + timedelta(microseconds=1))
    return now.strftime(CHANGE_FORMAT)


def _is_undo(record: Mapping[str, str]) -> bool:
    return record.get("action", "").lower() == UNDO


def _number(text: str) -> float:
    """A comma alone marks decimals. Of a point and a comma, the first marks thousands."""
    try:
        return float(re.sub(r"\s|\.(?=.*,)|,(?=.*\.)", "", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan

"""What the rows of a corrections file mean.

A row speaks of the face at one time and place, of a line's speaker, or of a character's name. The rows of one action
share a `change`, the time at which it was saved. The latest change wins, and an `undo` row cancels its change.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

import numpy as np

from facenamer.episode import Show
from facenamer.errors import InputError
from facenamer.footage import Ints
from facenamer.labels.corrections import places
from facenamer.labels.corrections.places import Record
from facenamer.labels.corrections.sheet import Sheet, editing, read_sheet
from facenamer.labels.corrections.verdicts import Verdict, Verdicts
from facenamer.script import UNKNOWN
from facenamer.support.wording import one_line

VERSION = 2
UNDO = "undo"
SPEAKER = "speaker"
ALONE = "track"  # the `scope` of a row that says nothing of other tracks; any text is read as this
CHANGE_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"


@dataclass(frozen=True)
class Ledger:
    verdicts: Verdicts
    changes: list[str]  # those that stand and touch this show, the latest last
    unmatched: int  # rows that point at no track or line of this show; they stay in the file
    unreadable: list[int]  # line numbers; they stay too


@dataclass(frozen=True)
class Entry:
    """A row of the file, with what it points at in the show."""

    record: Record
    row: int | None = None
    line: tuple[int, int] | None = None

    def __getitem__(self, column: str) -> str:
        return one_line(self.record.get(column, ""))

    @property
    def is_version_1(self) -> bool:
        return places.number(self["version"]) == 1


def read_ledger(
    path: Path, show: Show, labels: Mapping[int, str] | None = None, find_groups: Callable[[], Ints] | None = None
) -> Ledger:
    """The file's changes, applied over plain `labels`.

    Version 1 did not store whether tracks were moved or a whole group was named. `find_groups` gives the groups of
    the uncorrected show, [track], by which that is told. Without it such rows speak for their groups.
    """
    entries, unmatched, unreadable = _read_entries(path, show)
    verdicts = Verdicts(show.without_typed_names(), dict(labels or {}))
    changes = []
    # By change and not by line, so that sorting the file means nothing. Rows typed in without one come last.
    entries.sort(key=lambda entry: (not entry["change"], entry["change"]))
    for change, its_entries in groupby(entries, lambda entry: entry["change"]):
        if _apply(list(its_entries), verdicts, find_groups) and change:
            changes.append(change)
    _drop_lapsed(verdicts, entries)
    return Ledger(verdicts, changes, unmatched, unreadable)


def strays(rows: Iterable[int], group: Ints, episode: Ints) -> set[int]:
    """Those of `rows` that are no majority of their group in the episodes that `rows` touch. Arrays are [track]."""
    chosen = np.isin(np.arange(len(group)), list(rows))
    size = np.bincount(group, np.isin(episode, episode[chosen]))
    is_minority = 2 * np.bincount(group, chosen) <= size
    return set(np.flatnonzero(chosen & is_minority[group]).tolist())


def track_records(show: Show, verdicts: Mapping[int, Verdict]) -> list[Record]:
    return [
        {"name": verdict.name, "group": verdict.group, "scope": ALONE * verdict.alone, **places.track_place(show, row)}
        for row, verdict in sorted(verdicts.items())
    ]


def save_change(path: Path, action: str, records: Sequence[Record]) -> str:
    """Add one change to the file, durably, and give its id."""
    with editing(path) as sheet:
        change = _next_change(sheet)
        sheet.add([{**record, "change": change, "action": action, "version": str(VERSION)} for record in records])
    return change


def undo_change(path: Path, change: str) -> None:
    with editing(path) as sheet:
        sheet.add([{"change": change, "action": UNDO, "version": str(VERSION)}])


def _read_entries(path: Path, show: Show) -> tuple[list[Entry], int, list[int]]:
    """The rows that stand and are about this show, how many are about another, and the lines of unreadable ones."""
    records = list(read_sheet(path).records())
    undone = {record.get("change") for _, record in records if _action(record) == UNDO} - {""}
    of_tracks: list[Record] = []
    of_lines: list[Record] = []
    renames: list[Entry] = []
    unreadable: list[int] = []
    for line, record in records:
        if places.number(record.get("version", "")) > VERSION:
            raise InputError(
                f"{path}: line {line} has format version {record['version']}, and this release reads {VERSION}; "
                "upgrade facenamer"
            )
        if _action(record) == UNDO or record.get("change") in undone:
            continue
        if _action(record) == SPEAKER:
            of_lines.append(record)
        elif places.has_track_place(record):
            of_tracks.append(record)
        elif record.get("was") and record.get("name"):
            renames.append(Entry(record))
        else:
            unreadable.append(line)
    rows = places.find_tracks(of_tracks, show).tolist()
    found = [Entry(record, row=row) for record, row in zip(of_tracks, rows, strict=True) if row != places.NOWHERE]
    found += [Entry(record, line=at) for record in of_lines if (at := places.find_line(record, show))]
    return found + renames, len(of_tracks) + len(of_lines) - len(found), unreadable


def _apply(entries: list[Entry], verdicts: Verdicts, find_groups: Callable[[], Ints] | None) -> bool:
    """Apply one change, and say whether it touches the show."""
    moved = _moved_in_version_1(entries, verdicts, find_groups) if find_groups else set()
    touches = False
    for old, new in dict.fromkeys((entry["was"], entry["name"]) for entry in entries if entry["was"] and entry["name"]):
        touches |= verdicts.rename(old, new)
    for entry in entries:
        if entry.row is not None:
            alone = bool(entry["scope"]) or entry.row in moved
            verdicts.tracks[entry.row] = Verdict(entry["name"], entry["group"], alone)
        elif entry.line is not None:
            verdicts.speakers[entry.line] = entry["name"]
    return touches or any(entry.row is not None or entry.line is not None for entry in entries)


def _moved_in_version_1(entries: list[Entry], verdicts: Verdicts, find_groups: Callable[[], Ints]) -> set[int]:
    def was_chosen(entry: Entry, row: int) -> bool:
        # A split also stored typical tracks of the side that stayed, under the names that they had.
        is_split_off = entry["name"] == UNKNOWN != verdicts.tracks.get(row, Verdict()).name
        return _action(entry.record) in ("name", "merge") or (_action(entry.record) == "split" and is_split_off)

    rows = [each.row for each in entries if each.is_version_1 and each.row is not None and was_chosen(each, each.row)]
    return strays(rows, find_groups(), verdicts.show.track_episode) if rows else set()


def _drop_lapsed(verdicts: Verdicts, entries: list[Entry]) -> None:
    # Tracks that are moved into a group share a value with one of its own. When they have left, it says nothing.
    moved_into = {entry["group"] for entry in entries if entry["scope"]}
    left = moved_into - {verdict.group for verdict in verdicts.tracks.values() if verdict.alone}
    tracks = {row: replace(each, group="") if each.group in left else each for row, each in verdicts.tracks.items()}
    verdicts.tracks = {row: verdict for row, verdict in tracks.items() if verdict.name or verdict.group}
    verdicts.speakers = {line: name for line, name in verdicts.speakers.items() if name}
    # In version 1 a rename lasted only while some track bore the new name.
    lasting = {entry["name"] for entry in entries if entry["was"] and entry.row is None}
    lasting |= {verdict.name for verdict in verdicts.tracks.values()}
    verdicts.renames = {old: new for old, new in verdicts.renames.items() if new in lasting}


def _next_change(sheet: Sheet) -> str:
    """Now, or just after the latest change if a clock has been set back."""
    now = datetime.now(UTC)
    for change in {record.get("change", "") for _, record in sheet.records()}:
        with suppress(ValueError, TypeError, OverflowError):
            now = max(now, datetime.fromisoformat(change).astimezone(UTC) + timedelta(microseconds=1))
    return now.strftime(CHANGE_FORMAT)


def _action(record: Record) -> str:
    return record.get("action", "").lower()

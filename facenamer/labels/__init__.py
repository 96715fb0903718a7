"""Files that name tracks, by number or by place in the picture: the user's labels, and truth."""

import logging
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.errors import InputError
from facenamer.footage import Floats, Footage, Ints
from facenamer.script import UNKNOWN
from facenamer.support.spans import inside
from facenamer.support.tables import Table, read_table

log = logging.getLogger(__name__)

BY_NUMBER = ("track", "name")
BY_PLACE = ("time_s", "x", "y", "w", "h", "name")
NEAR_S = 0.25
MIN_OVERLAP = 0.3


def box_overlap(a: Floats, b: Floats) -> Floats:
    """Intersection over union of boxes [..., (x, y, w, h)]."""
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    both = sides.clip(min=0).prod(axis=-1)
    return both / np.maximum(a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - both, 1e-9)


def track_at(footage: Footage, time_s: Floats, box: Floats) -> Ints:
    """[place]: the track whose box, near each time, best overlaps each of `box` [place, 4]; -1 for none.

    A track that is on screen at that very time wins over one across a cut, where another face may hold the place.
    """
    faces = footage.faces
    tracks = footage.tracks
    place, face = inside(faces.time_s, time_s - NEAR_S, time_s + NEAR_S)
    track = faces.track[face]
    overlap = box_overlap(faces.box[face], box[place])
    away_s = np.maximum(tracks.start_s[track] - time_s[place], time_s[place] - tracks.end_s[track]).clip(min=0)
    worst_first = np.lexsort((overlap, -away_s.round(3)))
    worst_first = worst_first[overlap[worst_first] >= MIN_OVERLAP]
    found = np.full(len(time_s), -1)
    found[place[worst_first]] = track[worst_first]
    return found


def episode_key(episode_id: str) -> str:
    """What stays of an id in any program that saves it. Spreadsheets turn 01 into 1."""
    folded = unicodedata.normalize("NFC", episode_id).casefold()
    return (folded.lstrip("0") or "0") if folded.isdigit() else folded


def episode_indices(table: Table, show: Show) -> Ints:
    """[table row]: the show's episode that each row is about; -1 for another."""
    if "episode" not in table:
        if len(show.episodes) > 1:
            raise InputError(f"{table.path}: needs an episode column to tell {len(show.episodes)} episodes apart")
        return np.zeros(len(table), dtype=int)
    by_key = {episode_key(episode.id): number for number, episode in enumerate(show.episodes)}
    exact = {episode.id: number for number, episode in enumerate(show.episodes)}
    ids = table.texts("episode")
    index = {id: exact.get(id, by_key.get(episode_key(id), -1)) for id in set(ids)}
    return np.array([index[id] for id in ids], dtype=int)


def locate_rows(table: Table, show: Show) -> Ints:
    """[table row]: the show's row that each row of a labels or truth table points at; -1 for none."""
    episode = episode_indices(table, show)
    # A place survives a new extraction and a number does not, so a file with both is read by place.
    by_place = table.has(BY_PLACE)
    key: np.ndarray = np.column_stack([table.numbers("time_s"), table.boxes()]) if by_place else table.integers("track")
    rows = np.full(len(table), -1)
    for index, each in enumerate(show.episodes):
        mine = episode == index
        numbers = each.footage.tracks.number
        if by_place:
            track = track_at(each.footage, key[mine, 0], key[mine, 1:])
        else:
            track = np.where(np.isin(key[mine], numbers), np.searchsorted(numbers, key[mine]), -1)
        rows[mine] = np.where(track < 0, -1, track + show.first_row[index])
    return rows


def read_labels(path: Path, show: Show, column: str = "name") -> dict[int, str]:
    """The name of each row of the show that the file speaks of. Names of the cast come in their first form."""
    table = read_table(path, BY_NUMBER, BY_PLACE)
    if column not in table:
        raise InputError(f"{path}: has no {column} column")
    typed = table.texts(column)
    rows = locate_rows(table, show)
    if len(table) and show.track_count and (rows < 0).all():
        raise InputError(f"{path}: no row points at a track of this show, whose first episode is {show.episodes[0].id}")
    if (rows < 0).any():
        log.info("%s: %d of %d rows point at no track here", path.name, (rows < 0).sum(), len(rows))
    spelling = first_forms(typed, show) if column == "name" else {text: text for text in typed}
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for index, (row, text) in enumerate(zip(rows.tolist(), typed, strict=True)):
        if row >= 0 and text:
            votes[row][spelling[text]] += 1
            if len(votes[row]) > 1 and "time_s" not in table:
                raise table.error(index, column, f"but an earlier row calls that track {next(iter(votes[row]))!r}")
    return {row: names.most_common(1)[0][0] for row, names in votes.items()}


def first_forms(typed: list[str], show: Show) -> dict[str, str]:
    """Each typed name as the cast spells it. A new name keeps the first spelling that it was given."""

    def fold(text: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").casefold().split())

    aliases = Counter(fold(alias) for character in show.cast for alias in set(character.aliases))
    known = {fold(alias): c.name for c in show.cast for alias in c.aliases if aliases[fold(alias)] == 1}
    known |= {fold(name): name for name in show.names} | {NOT_A_FACE: NOT_A_FACE, "not a face": NOT_A_FACE}
    known[UNKNOWN] = UNKNOWN
    return {text: known.setdefault(fold(text), text) for text in dict.fromkeys(typed)}

"""How a corrections file points at a track or a line: by episode, time and place, never by number."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.footage import Floats, Ints
from facenamer.labels import episode_key, track_at
from facenamer.labels.corrections.sheet import PLACE
from facenamer.support.wording import one_line

Record = Mapping[str, str]

LINE_NEAR_S = 30.0  # subtitles may have been retimed since
NOWHERE = -1


def track_place(show: Show, row: int) -> dict[str, str]:
    """The track's middle face, which another extraction is likeliest to find too."""
    episode, track = show.locate(row)
    faces = episode.footage.faces
    source = episode.footage.source
    face = episode.footage.middle_face[track]
    place = dict(zip(PLACE, map(_decimal, [faces.time_s[face], *faces.box[face]]), strict=True))
    picture = f"{source.width}x{source.height}" if episode.video else ""
    return {"episode": episode.id, "source": _source(episode), "picture": picture, **place}


def line_place(episode: Episode, line: int) -> dict[str, str]:
    time_s = _decimal(_line_times(episode)[line])
    text = one_line(episode.script.lines[line].text)
    return {"episode": episode.id, "source": _source(episode), "time_s": time_s, "text": text}


def has_track_place(record: Record) -> bool:
    place = [number(record.get(column, "")) for column in PLACE]
    return all(map(math.isfinite, place)) and min(place[-2:]) > 0


def find_tracks(records: Sequence[Record], show: Show) -> Ints:
    """[record]: the show's row at each record's place, or NOWHERE."""
    places = np.array([[number(record[column]) for column in PLACE] for record in records])
    alike = defaultdict(list)
    for index, record in enumerate(records):
        alike[record.get("episode", ""), record.get("source", ""), record.get("picture", "")].append(index)
    rows = np.full(len(records), NOWHERE)
    for members in alike.values():
        first = records[members[0]]
        if (found := _find_episode(first, show)) is not None:
            episode = show.episodes[found]
            boxes = places[members, 1:] * _scale(first.get("picture", ""), episode)
            track = track_at(episode.footage, places[members, 0], boxes)
            rows[members] = np.where(track < 0, NOWHERE, track + show.first_row[found])
    return rows


def find_line(record: Record, show: Show) -> tuple[int, int] | None:
    """The episode and line that has the record's text and is nearest to its time."""
    if (found := _find_episode(record, show)) is None:
        return None
    episode = show.episodes[found]
    away_s = np.abs(_line_times(episode) - number(record.get("time_s", "")))
    near = np.flatnonzero(away_s <= LINE_NEAR_S).tolist()
    same = [line for line in near if _letters(episode.script.lines[line].text) == _letters(record.get("text", ""))]
    return (found, min(same, key=away_s.__getitem__)) if same else None


def number(text: str) -> float:
    """A comma alone marks decimals. Of a point and a comma, the first marks thousands."""
    text = unicodedata.normalize("NFKC", text)
    try:
        return float(re.sub(r"\s|\.(?=.*,)|,(?=.*\.)", "", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _letters(text: str) -> str:
    """What stays of a line when an editor changes its spaces, quotes or capitals."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _decimal(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")


def _source(episode: Episode) -> str:
    return f"v{episode.footage.source.checksum[-12:]}"  # a letter first, or a spreadsheet may take it for a number


def _line_times(episode: Episode) -> Floats:
    """[line]: the starts. The parts of one cue are set a millisecond apart, since two may have the same words."""
    earlier: Counter[float] = Counter()
    times_s = []
    for line in episode.script.lines:
        times_s.append(line.start_s + earlier[line.start_s] / 1000)
        earlier[line.start_s] += 1
    return np.array(times_s)


def _find_episode(record: Record, show: Show) -> int | None:
    """A renamed video is known by its content, and a replaced one by its name."""
    episode_id = episode_key(record.get("episode", ""))
    source = record.get("source", "")
    if not episode_id and not source:
        return 0 if len(show.episodes) == 1 else None
    fits = [(_source(episode) == source, episode_key(episode.id) == episode_id) for episode in show.episodes]
    return fits.index(max(fits)) if any(map(any, fits)) else None


def _scale(picture: str, episode: Episode) -> Floats:
    """[(x, y, w, h)]: from the picture that a box was saved in to this copy of the video."""
    width, _, height = map(number, picture.partition("x"))
    if not (episode.video and width > 0 and height > 0):
        return np.ones(4)
    return np.tile([episode.footage.source.width / width, episode.footage.source.height / height], 2)

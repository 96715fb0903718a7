"""Finding the moments at which people are on screen, speak, or say certain words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facenamer.appearances.spans import Union, join_spans
from facenamer.errors import InputError
from facenamer.footage import Floats
from facenamer.labels import first_forms
from facenamer.run import Run
from facenamer.script import UNKNOWN

PAUSE_S = 0.5  # a shorter gap, as at a cut, does not end a stretch


@dataclass(frozen=True)
class Query:
    """With names alone, the stretches in which all are on screen. With either of the other fields, their lines."""

    names: tuple[str, ...] = ()
    speaking: bool = False  # lines during which all of them are on screen
    says: str = ""  # lines that hold these words

    @property
    def is_for_lines(self) -> bool:
        return self.speaking or bool(self.says)

    @property
    def title(self) -> str:
        parts = [" and ".join(self.names), "speaking" if self.speaking else "", self.says and f"saying {self.says}"]
        return " ".join(filter(None, parts))


class Stretch(NamedTuple):
    episode: str
    start_s: float
    end_s: float


class SpokenLine(NamedTuple):
    episode: str
    start_s: float
    end_s: float
    speaker: str  # empty when not known
    on_screen: tuple[str, ...]  # the characters seen during the line, the longest first
    text: str


Moments = list[Stretch] | list[SpokenLine]


def find_moments(run: Run, query: Query) -> Moments:
    return find_lines(run, query) if query.is_for_lines else find_together(run, query.names)


def find_together(run: Run, names: Sequence[str]) -> list[Stretch]:
    """The stretches in which all of `names` are on screen at once."""
    wanted = cast_names(run, names)
    if not wanted:
        raise InputError("give at least one name")
    found = []
    for index, episode in enumerate(run.show.episodes):
        together = _together(run, index, wanted)
        for start_s, end_s in zip(together.start_s.tolist(), together.end_s.tolist(), strict=True):
            found.append(Stretch(episode.id, start_s, end_s))
    return found


def find_lines(run: Run, query: Query) -> list[SpokenLine]:
    """The lines that one of the query's names speaks, or anybody if it has none."""
    wanted = cast_names(run, query.names)
    # From the start of a word, so that "robot" finds "robots" and "art" does not find "party".
    words = re.compile(rf"(?<![a-z0-9]){re.escape(_searchable(query.says) or query.says)}")
    found = []
    for index, episode in enumerate(run.show.episodes):
        together = _together(run, index, wanted) if query.speaking and wanted else None
        for line, speaker in zip(episode.script.lines, run.speakers(index), strict=True):
            if wanted and (speaker or UNKNOWN) not in wanted:
                continue
            if query.says and not words.search(_searchable(line.text)):
                continue
            if together and not ((together.start_s < line.end_s) & (together.end_s > line.start_s)).any():
                continue
            seen = _on_screen(run, index, line.start_s, line.end_s)
            found.append(SpokenLine(episode.id, line.start_s, line.end_s, speaker, seen, line.text))
    return found


def cast_names(run: Run, typed: Sequence[str]) -> list[str]:
    """The characters that the user means, each once. Commas divide names, unless they belong to one."""
    names = []
    for text in typed:
        parts = [part.strip() for part in text.split(",") if part.strip()]
        if not parts:
            raise InputError(f"a name is empty; this run's names are {', '.join(run.show.names)}")
        for part in [text] if _cast_name(run, text) else parts:
            if not (name := _cast_name(run, part)):
                raise InputError(f"{part} is not in this run; its names are {', '.join(run.show.names)}")
            names.append(name if name in run.name else run.hints.renames.get(name, name))
    return list(dict.fromkeys(names))


def _cast_name(run: Run, text: str) -> str | None:
    name = first_forms([text], run.show)[text]
    if name in run.show.names:
        return name
    if "," in text:
        return None
    from facenamer.text import resolve_name

    return resolve_name(name, run.show.cast)


def _together(run: Run, episode_index: int, names: Sequence[str]) -> Union:
    tracks = run.show.episodes[episode_index].footage.tracks
    rows = run.show.rows(episode_index)
    starts_s: list[Floats] = []
    ends_s: list[Floats] = []
    for name in names:
        mine = run.has_name(name)[rows]
        seen = join_spans(tracks.start_s[mine], tracks.end_s[mine])
        starts_s.append(seen.start_s)
        ends_s.append(seen.end_s)
    come_s = np.sort(np.concatenate(starts_s))
    go_s = np.sort(np.concatenate(ends_s))
    change_s = np.union1d(come_s, go_s)
    present = np.searchsorted(come_s, change_s, "right") - np.searchsorted(go_s, change_s, "right")
    all_there = np.flatnonzero(present == len(names))
    return join_spans(change_s[all_there], change_s[all_there + 1], PAUSE_S)


def _on_screen(run: Run, episode_index: int, start_s: float, end_s: float) -> tuple[str, ...]:
    tracks = run.show.episodes[episode_index].footage.tracks
    first_row = run.show.first_row[episode_index]
    overlap_s = np.minimum(tracks.end_s, end_s) - np.maximum(tracks.start_s, start_s)
    seconds: dict[str, float] = {}
    for track in np.flatnonzero(overlap_s > 0):
        name = run.name[first_row + track]
        if name != UNKNOWN and run.is_face[first_row + track]:
            seconds[name] = seconds.get(name, 0) + overlap_s[track]
    return tuple(sorted(seconds, key=lambda name: -seconds[name]))


def _searchable(text: str) -> str:
    """Words alone, without case, Latin accents or apostrophes."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", plain)))

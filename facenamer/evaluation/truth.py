"""Truth files, matched to a show: names by track or by place, mentions, and speakers."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facenamer.episode import Show
from facenamer.errors import InputError
from facenamer.footage import Bools, Ints
from facenamer.labels import BY_NUMBER, BY_PLACE, episode_indices, first_forms, locate_rows
from facenamer.support.tables import Table, read_table

log = logging.getLogger(__name__)

Texts = NDArray[np.object_]

MENTIONS = ("start_s", "name", "reference")
SPEAKERS = ("start_s", "end_s", "text", "speaker")


def read_truth(path: Path, show: Show, *forms: tuple[str, ...]) -> tuple[Table, Ints]:
    """The file's rows that name somebody in this show's episodes, and [row] the index of each one's episode."""
    table = read_table(path.expanduser(), *(forms or (BY_NUMBER, BY_PLACE, MENTIONS, SPEAKERS)))
    episode = episode_indices(table, show)
    is_named = np.array(table.texts("name" if "name" in table else "speaker"), dtype=object) != ""
    if not (kept := (episode >= 0) & is_named).any():
        raise InputError(f"{path}: names nobody in this run's episodes, the first of which is {show.episodes[0].id}")
    if (others := (episode < 0).sum()) > 0:
        example = table.texts("episode")[episode.argmin()]
        log.info("%s: %d rows are about other episodes, such as %s", path.name, others, example)
    return replace(table, cells=table.cells.filter(kept), line=table.line[kept]), episode[kept]


def names_in(table: Table, column: str, show: Show) -> Texts:
    """[row], a column of names as the cast spells them."""
    typed = table.texts(column)
    spelling = first_forms(typed, show)
    return np.array([spelling[text] for text in typed], dtype=object)


@dataclass(frozen=True, eq=False)
class TrueFaces:
    """A row for each named row of a truth file: a track, or one sighting of a face."""

    row: Ints  # [face], a row of the show; -1 where it has no such track
    episode: Ints  # [face]
    name: Texts  # [face]; may be `unknown` or `not_a_face`
    person: Texts | None  # [face], who it is, named or not; "" where the file does not say
    by_place: bool

    def __getitem__(self, kept: Bools) -> "TrueFaces":
        person = None if self.person is None else self.person[kept]
        return TrueFaces(self.row[kept], self.episode[kept], self.name[kept], person, self.by_place)

    def by_track(self, values: Texts) -> dict[int, str]:
        """By row of the show: the commonest of its faces' values [face]."""
        kept = (self.row >= 0) & (values != "")
        kinds, kind = np.unique(values[kept], return_inverse=True)
        pairs, votes = np.unique(np.column_stack([self.row[kept], kind]), axis=0, return_counts=True)
        return {row: kinds[kind] for row, kind in pairs[np.argsort(votes, kind="stable")].tolist()}


def true_faces(table: Table, episode: Ints, show: Show) -> TrueFaces:
    by_place = table.has(BY_PLACE)
    person = np.array([text.casefold() for text in table.texts("person")], dtype=object) if "person" in table else None
    faces = TrueFaces(locate_rows(table, _timeless(show)), episode, names_in(table, "name", show), person, by_place)
    if not by_place and (faces.row < 0).all():
        raise InputError(f"{table.path}: names no track of this run")
    return faces


def read_true_faces(path: Path, show: Show) -> TrueFaces:
    return true_faces(*read_truth(path, show, BY_NUMBER, BY_PLACE), show)


def _timeless(show: Show) -> Show:
    """With every track always on screen, a place goes to the best overlap alone, as it does from faces.csv."""
    episodes = []
    for episode in show.episodes:
        always = np.full(len(episode.footage.tracks), np.inf)
        tracks = replace(episode.footage.tracks, start_s=-always, end_s=always)
        episodes.append(replace(episode, footage=replace(episode.footage, tracks=tracks)))
    return replace(show, episodes=tuple(episodes))

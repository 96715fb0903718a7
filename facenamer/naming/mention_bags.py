"""The bags of tracks that name mentions give (Haurilet et al. 2016, section 3.2). Imports no torch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Footage, Ints
from facenamer.script import Reference


@dataclass(frozen=True, eq=False)
class MentionBag:
    rows: Ints  # rows of the show; at least one
    name: int  # an index into Show.names
    is_positive: bool


class Bagging(Protocol):
    def __call__(self, footage: Footage, shot: int, /) -> Iterable[Ints]:
        """The bags of a name that is said during this shot: for each, rows of `footage.tracks`."""


def scene_tracks(footage: Footage, shot: int) -> Iterator[Ints]:
    yield np.flatnonzero(footage.shots.scene[footage.track_shot] == footage.shots.scene[shot])


def shot_tracks(footage: Footage, shot: int, reach: int = 1) -> Iterator[Ints]:
    for neighbour in range(shot - reach, shot + reach + 1):
        yield np.flatnonzero(footage.track_shot == neighbour)


BAGGINGS: dict[str, Bagging] = {"scene": scene_tracks, "shot": shot_tracks}  # the two that the paper compares


def mention_bags(show: Show, bagging: Bagging) -> list[MentionBag]:
    """The bags of every mention. They are negative when the name is spoken about."""
    index = {name: i for i, name in enumerate(show.names)}
    bags = []
    for episode, first_row in zip(show.episodes, show.first_row, strict=False):
        for mention in episode.script.mentions:
            line = episode.script.lines[mention.line]
            shot = int(episode.footage.shots.at(np.array((line.start_s + line.end_s) / 2)))
            bags += [
                MentionBag(first_row + tracks, index[mention.name], mention.reference != Reference.THIRD_PERSON)
                for tracks in bagging(episode.footage, shot)
                if len(tracks)
            ]
    return bags

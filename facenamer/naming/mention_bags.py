"""The bags of tracks that name mentions give (Haurilet et al. 2016, section 3.2). Imports no torch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Footage, Ints
from facenamer.script import Reference


@dataclass(frozen=True, eq=False)
class MentionBag:
    rows: Ints  # rows of the show; at least one
    name: int  # an index into Show.names
    is_positive: bool


def _scene_tracks(footage: Footage, shot: int) -> Iterator[Ints]:
    yield np.flatnonzero(footage.shots.scene[footage.track_shot] == footage.shots.scene[shot])


def _shot_tracks(footage: Footage, shot: int) -> Iterator[Ints]:
    for neighbour in (shot - 1, shot, shot + 1):
        yield np.flatnonzero(footage.track_shot == neighbour)


BAGGINGS: dict[str, Callable[[Footage, int], Iterator[Ints]]] = {"scene": _scene_tracks, "shot": _shot_tracks}


def mention_bags(show: Show, bagging: str) -> list[MentionBag]:
    """A bag of each mention's scene, or three of the shots around it; negative when the name is spoken about."""
    index = {name: i for i, name in enumerate(show.names)}
    bags = []
    for episode, first_row in zip(show.episodes, show.first_row, strict=False):
        for mention in episode.script.mentions:
            line = episode.script.lines[mention.line]
            shot = int(episode.footage.shots.at(np.array((line.start_s + line.end_s) / 2)))
            bags += [
                MentionBag(first_row + tracks, index[mention.name], mention.reference != Reference.THIRD_PERSON)
                for tracks in BAGGINGS[bagging](episode.footage, shot)
                if len(tracks)
            ]
    return bags

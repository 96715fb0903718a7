"""The tracks and the lines of a run, on one axis of names."""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Ints, describe_columns
from facenamer.run import Run
from facenamer.script import UNKNOWN, Line


@dataclass(frozen=True, eq=False)
class People:
    names: tuple[str, ...]  # the cast and any other speaker, then `unknown`
    of_track: Ints  # [track], an index into names; len(names) for what a person marked as no face
    lines: list[Line]  # of all episodes, in order
    of_line: Ints  # [line], its speaker
    line_episode: Ints  # [line]

    __repr__ = describe_columns

    @property
    def unknown(self) -> int:
        return len(self.names) - 1


def find_people(run: Run) -> People:
    episodes = run.show.episodes
    speakers = [speaker or UNKNOWN for index in range(len(episodes)) for speaker in run.speakers(index)]
    names = (*(name for name in dict.fromkeys([*run.naming.names, *speakers]) if name != UNKNOWN), UNKNOWN)
    index = {name: number for number, name in enumerate(names)}
    of_track = np.array([index[name] for name in run.name], int)
    return People(
        names=names,
        of_track=np.where(run.is_face, of_track, len(names)),
        lines=[line for episode in episodes for line in episode.script.lines],
        of_line=np.array([index[speaker] for speaker in speakers], int),
        line_episode=np.repeat(np.arange(len(episodes)), [len(episode.script.lines) for episode in episodes]),
    )

"""The scenes of a whole show, and who is seen in each."""

from dataclasses import dataclass

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Bools, Floats, Ints, describe_columns


@dataclass(frozen=True, eq=False)
class Scenes:
    """A row for each scene of each episode, in order."""

    episode: Ints  # [scene], an index into Show.episodes
    number: Ints  # [scene], from 1 in each episode
    start_s: Floats  # [scene]
    end_s: Floats  # [scene]
    of_track: Ints  # [track], the scene at its middle
    of_line: Ints  # [line], the same, for the lines of all episodes

    __repr__ = describe_columns

    def __len__(self) -> int:
        return len(self.episode)


def find_scenes(show: Show) -> Scenes:
    parts: list[Scenes] = []
    earlier = 0
    for index, episode in enumerate(show.episodes):
        shots = episode.footage.shots
        _, first_shot, of_shot = np.unique(shots.scene, return_index=True, return_inverse=True)
        line_middle_s = np.array([(line.start_s + line.end_s) / 2 for line in episode.script.lines])
        part = Scenes(
            episode=np.full(len(first_shot), index),
            number=np.arange(len(first_shot)) + 1,
            start_s=shots.start_s[first_shot],
            end_s=np.maximum.reduceat(shots.end_s, first_shot),
            of_track=earlier + of_shot[episode.footage.track_shot],
            of_line=earlier + of_shot[shots.at(line_middle_s)],
        )
        parts.append(part)
        earlier += len(part)
    return Scenes(**{field: np.concatenate([vars(part)[field] for part in parts]) for field in vars(parts[0])})


def presence(scenes: Scenes, person: Ints, count: int) -> Bools:
    """[scene, person], true where one of the person's tracks is, given each track's person [track]."""
    is_seen = np.zeros((len(scenes), count), bool)
    is_seen[scenes.of_track, person] = True
    return is_seen

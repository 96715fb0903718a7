"""How much each character is seen and heard in each episode."""

import re
from dataclasses import dataclass

import numpy as np

from facenamer.appearances.people import find_people
from facenamer.appearances.scenes import find_scenes, presence
from facenamer.appearances.spans import covered_s, screen_time_by_episode
from facenamer.footage import Bools, Floats, Ints, describe_columns
from facenamer.run import Run
from facenamer.script import UNSPACED

WORD = re.compile(rf"[{UNSPACED}]|\w[^\s{UNSPACED}]*")  # as in a word processor, each such character counts


@dataclass(frozen=True, eq=False)
class CastStats:
    """Every array is [episode, name]."""

    names: tuple[str, ...]  # all who are seen or heard, by screen time, with `unknown` last
    screen_s: Floats
    speaking_s: Floats  # the time that their lines cover
    lines: Ints
    words: Ints
    scenes: Ints  # in which they are seen
    first_s: Floats  # when they are first seen; NaN if they are not

    __repr__ = describe_columns

    @property
    def takes_part(self) -> Bools:
        return (self.scenes > 0) | (self.lines > 0)


def cast_stats(run: Run) -> CastStats:
    show = run.show
    people = find_people(run)
    count = len(people.names) + 1  # the last column takes the non-faces, and is dropped
    shape = (len(show.episodes), count)
    cells = len(show.episodes) * count

    screen_s = screen_time_by_episode(show, people.of_track, count)
    first_s = np.full(shape, np.nan)
    np.fmin.at(first_s, (show.track_episode, people.of_track), show.column("start_s"))
    scenes = find_scenes(show)
    scene_count = np.zeros(shape, int)
    np.add.at(scene_count, scenes.episode, presence(scenes, people.of_track, count))

    line_cell = people.line_episode * count + people.of_line
    start_s = np.array([line.start_s for line in people.lines])
    end_s = np.array([line.end_s for line in people.lines])
    speaking_s = covered_s(start_s, end_s, line_cell, cells).reshape(shape)
    lines = np.bincount(line_cell, minlength=cells).reshape(shape)
    line_words = [len(WORD.findall(line.text)) for line in people.lines]
    words = np.bincount(line_cell, line_words, cells).reshape(shape).astype(int)

    def rank(name: int) -> tuple[bool, float, int]:
        return name == people.unknown, -screen_s[:, name].sum(), -lines[:, name].sum()

    order = sorted(np.flatnonzero((scene_count + lines)[:, :-1].any(axis=0)).tolist(), key=rank)
    return CastStats(
        names=tuple(people.names[name] for name in order),
        screen_s=screen_s[:, order],
        speaking_s=speaking_s[:, order],
        lines=lines[:, order],
        words=words[:, order],
        scenes=scene_count[:, order],
        first_s=first_s[:, order],
    )

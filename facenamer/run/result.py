"""A finished job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.footage import Bools, Floats, Ints
from facenamer.script import UNKNOWN
from facenamer.settings import Settings

LEAST_GUESS = 0.01  # a name that is less likely than this is not worth showing


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    settings: Settings
    show: Show
    naming: Naming
    hints: Hints = field(default_factory=Hints)
    problems: Mapping[str, str] = field(default_factory=dict)  # by episode: what could not be read
    notices: tuple[str, ...] = ()  # what the job said on its way
    first_group: Ints | None = None  # [track], the groups as the job numbered them, before any later correction

    def __repr__(self) -> str:
        named = sum(name != UNKNOWN for name in self.name)
        counts = f"{len(self.show.episodes)} episodes, {named} of {self.show.track_count} tracks named"
        return f"<Run: {counts} by method={self.settings.method}, in {self.folder}>"

    @cached_property
    def name(self) -> list[str]:
        """[track], a name of the cast or `unknown`."""
        return [self.naming.names[index] for index in self.naming.decide(self.settings.min_confidence)[0].tolist()]

    @cached_property
    def confidence(self) -> Floats:
        """[track], the probability that `name` is right."""
        return self.naming.decide(self.settings.min_confidence)[1]

    @cached_property
    def guess(self) -> list[str]:
        """[track], the likeliest name other than `unknown`, however unsure; empty where there is none to show."""
        if not self.guess_confidence.any():
            return [""] * self.show.track_count
        best = self.naming.probability[:, :-1].argmax(axis=1)
        return [self.naming.names[index] if p else "" for index, p in zip(best, self.guess_confidence, strict=True)]

    @cached_property
    def guess_confidence(self) -> Floats:
        """[track], the probability of `guess`; 0 where that is empty."""
        best = self.naming.probability[:, :-1].max(axis=1, initial=0)
        return np.where(best >= LEAST_GUESS, best, 0)

    @cached_property
    def by_person(self) -> Bools:
        """[track], true where a person gave the name."""
        return self.show.mask(self.hints.labels)

    @cached_property
    def is_face(self) -> Bools:
        """[track], false where a person marked a non-face. Those tracks are left out of every output."""
        return ~self.show.mask(self.hints.non_faces)

    @cached_property
    def is_corrected(self) -> Bools:
        """[track], true where a person gave the name, or moved the track."""
        return self.by_person | self.show.mask(self.hints.alone)

    def has_name(self, name: str) -> Bools:
        """[track], true for the faces of that name."""
        return (self._name_column == name) & self.is_face

    @cached_property
    def _name_column(self) -> np.ndarray:
        return np.array(self.name, dtype=object)

    def speakers(self, episode_index: int) -> list[str]:
        """[line]: the speaker by the user, else by the text, else by the faces; empty when not known."""
        lines = self.show.episodes[episode_index].script.lines
        by_faces = self.naming.speakers[episode_index] if self.naming.speakers else [""] * len(lines)
        by_text = [self.hints.renames.get(line.speaker, line.speaker) for line in lines]
        speakers = [said or seen for said, seen in zip(by_text, by_faces, strict=True)]
        for (episode, line), name in self.hints.speakers.items():
            if episode == episode_index:
                speakers[line] = "" if name == UNKNOWN else name
        return speakers

"""A show as namers see it, and what they answer.

Show-wide arrays have a row for each track of each episode, in order; "a row" of a show means one of these.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from facenamer.footage import Bools, Floats, Footage, Ints
from facenamer.script import UNKNOWN, Character, Script

NOT_A_FACE = "not_a_face"

Result = TypeVar("Result")


@dataclass(frozen=True)
class EpisodeFiles:
    """The files of one episode. It has a video, or imported faces with their descriptors."""

    id: str
    video: Path | None = None
    faces: Path | None = None
    descriptors: Path | None = None
    shots: Path | None = None
    subtitles: tuple[Path, ...] = ()  # every language at hand
    transcript: Path | None = None


@dataclass(frozen=True, eq=False)
class Voices:
    """A row for each short piece of speech in a video, in order of time. No two overlap."""

    model: str  # the network and its weights; only descriptors of the same one can be compared
    start_s: Floats  # [piece]
    end_s: Floats  # [piece]
    descriptor: Floats  # [piece, dim], of length 1

    def __repr__(self) -> str:
        return f"<Voices: {len(self)} pieces of speech, by {self.model}>"

    def __len__(self) -> int:
        return len(self.start_s)


@dataclass(frozen=True, eq=False)
class Episode:
    id: str
    footage: Footage
    script: Script = field(default_factory=Script)
    video: Path | None = None
    voices: Voices | None = None

    def __repr__(self) -> str:
        return f"<Episode {self.id}: {len(self.footage.tracks)} tracks, {len(self.script.lines)} lines>"


class Memo:
    """Work on a show that a new answer from the user leaves unchanged. It lives as long as the show that holds it."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[object, Any]] = {}

    def recall(self, subject: Hashable, inputs: object, compute: Callable[[], Result]) -> Result:
        """The last result for this subject if it came from equal inputs, otherwise a new one in its place."""
        kept = self._latest.get(subject)
        if kept is None or kept[0] != inputs:
            kept = self._latest[subject] = (inputs, compute())
        return kept[1]


@dataclass(frozen=True, eq=False)
class Show:
    episodes: tuple[Episode, ...]  # in order of id
    cast: tuple[Character, ...] = ()
    memo: Memo = field(default_factory=Memo)
    typed_names: tuple[str, ...] = ()  # names of the cast that only the user's labels and corrections give

    def __repr__(self) -> str:
        return f"<Show: {len(self.episodes)} episodes, {self.track_count} tracks, {len(self.cast)} characters>"

    def without_typed_names(self) -> "Show":
        """The show as it was before any label or correction."""
        cast = tuple(character for character in self.cast if character.name not in self.typed_names)
        return replace(self, cast=cast, typed_names=())

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The cast's names, then `unknown`: the name axis of a Naming."""
        return (*(character.name for character in self.cast), UNKNOWN)

    @cached_property
    def first_row(self) -> Ints:
        """[episode + 1]: the tracks of episode e are rows first_row[e] to first_row[e + 1]."""
        return np.cumsum([0, *(len(episode.footage.tracks) for episode in self.episodes)])

    @property
    def track_count(self) -> int:
        return int(self.first_row[-1])

    @cached_property
    def track_episode(self) -> Ints:
        """[track], the index of each row's episode."""
        return np.repeat(np.arange(len(self.episodes)), np.diff(self.first_row))

    def rows(self, episode_index: int) -> slice:
        return slice(int(self.first_row[episode_index]), int(self.first_row[episode_index + 1]))

    def mask(self, rows: Collection[int]) -> Bools:
        """[track], true for these rows."""
        return np.isin(np.arange(self.track_count), list(rows))

    def name_indices(self, by_row: Mapping[int, str]) -> Ints:
        """[track], each row's name as an index into `names`; -1 for none, or for one that the cast lacks."""
        index = {name: number for number, name in enumerate(self.names)}
        indices = np.full(self.track_count, -1)
        indices[list(by_row)] = [index.get(name, -1) for name in by_row.values()]
        return indices

    def locate(self, row: int) -> tuple[Episode, int]:
        """A row's episode, and its track there."""
        index = self.track_episode[row]
        return self.episodes[index], int(row - self.first_row[index])

    def thumbnail(self, row: int) -> bytes:
        """A track's JPEG; empty when it has none."""
        episode, track = self.locate(row)
        pictures = episode.footage.tracks.thumbnail
        return pictures[track] if pictures else b""

    def column(self, name: str) -> np.ndarray:
        """[track, ...], one column of Tracks over all episodes."""
        return np.concatenate([getattr(episode.footage.tracks, name) for episode in self.episodes])


@dataclass(frozen=True, eq=False)
class KnownVoices:
    """Lines of named speakers, from a saved model."""

    model: str  # as in Voices
    name: tuple[str, ...]  # [line]
    descriptor: Floats  # [line, dim]
    speech_s: Floats  # [line]

    def __repr__(self) -> str:
        return f"<KnownVoices: {len(self.name)} lines of {len(set(self.name))} names>"

    def fits(self, voices: Voices) -> bool:
        return self.model == voices.model and self.descriptor.shape[1] == voices.descriptor.shape[1]


@dataclass(frozen=True, eq=False)
class Exemplars:
    """Named faces from outside the show's tracks: cast photos, or a saved model."""

    name: tuple[str, ...]  # [exemplar]; `unknown` for a face that is nobody of the cast
    descriptor: Floats  # [exemplar, dim]
    voices: KnownVoices | None = None

    def __repr__(self) -> str:
        return f"<Exemplars: {len(self.name)} faces of {len(set(self.name))} names>"


@dataclass(frozen=True)
class PhotoMatch:
    """A cast photo, and the track that looks most like it."""

    file: str  # from the show's folder: cast/Name/photo.jpg
    name: str
    row: int


@dataclass(frozen=True, eq=False)
class Hints:
    """What the user adds to a show. Integer keys are rows of the show.

    A namer reads the first four fields. `name_show` applies the others around it.
    """

    labels: Mapping[int, str] = field(default_factory=dict)  # a name, `unknown` or `not_a_face`
    groups: Mapping[int, int] = field(default_factory=dict)  # equal values are one person, unequal ones are not
    exemplars: Exemplars | None = None
    truth: Mapping[int, str] = field(default_factory=dict)  # for tuning and simulated answers that were asked for
    renames: Mapping[str, str] = field(default_factory=dict)  # the text's name for a character, to the user's
    alone: frozenset[int] = frozenset()  # rows whose label or group says nothing of any other track
    speakers: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by (episode, line); a name or `unknown`
    photos: tuple[PhotoMatch, ...] = ()

    def __repr__(self) -> str:
        exemplars = len(self.exemplars.name) if self.exemplars else 0
        return f"<Hints: {len(self.labels)} labels, {len(self.speakers)} speakers, {exemplars} exemplars>"

    @property
    def non_faces(self) -> list[int]:
        return [row for row, name in self.labels.items() if name == NOT_A_FACE]

    @property
    def given_names(self) -> set[str]:
        """Every name that the user has given to a track, a line or a character."""
        return {*self.labels.values(), *self.speakers.values(), *self.renames.values()} - {NOT_A_FACE}

    def same_corrections(self, other: "Hints") -> bool:
        return self._corrections() == other._corrections()

    def renamed_since(self, before: "Hints") -> dict[str, str]:
        """Each character's name under `before`, to their name now, where the two differ."""
        names = {*before.renames, *self.renames}
        pairs = sorted((before.renames.get(name, name), self.renames.get(name, name)) for name in names)
        return {old: new for old, new in pairs if old != new}

    def _corrections(self) -> tuple[object, ...]:
        last_row = {group: row for row, group in sorted(self.groups.items())}  # the numbers themselves mean nothing
        groups = {row: last_row[group] for row, group in self.groups.items()}
        return self.labels, groups, self.renames, self.alone, self.speakers


@dataclass(frozen=True)
class Reason:
    """A line that speaks for a name."""

    episode: int  # an index into Show.episodes
    line: int  # a row of that episode's Script.lines
    weight: float  # a log likelihood ratio
    kind: str = ""  # the name of its evidence, such as "speaks" or "addressed"; empty when not known


@dataclass(frozen=True)
class Turn:
    """What a namer says of a line besides its speaker."""

    confidence: float = 0.0  # the probability that the speaker is right; 0 where none is given
    by_voice: bool = False  # without the sound, this speaker would not have been given
    addressee: str = ""  # empty when not known


@dataclass(frozen=True, eq=False)
class Naming:
    names: tuple[str, ...]  # Show.names: `unknown` is last
    probability: Floats  # [track, name], each row summing to 1
    group: Ints  # [track], the person, named or not, across episodes
    reasons: Mapping[str, tuple[Reason, ...]] = field(default_factory=dict)  # by name, the strongest first
    speakers: tuple[tuple[str, ...], ...] = ()  # [episode][line], "" where faces and voices do not say
    seeds: tuple[int, ...] = ()  # rows whose true name the method was given; metrics leave them out
    extra: Floats | None = None  # [track], the probability that a face without a name is no character; None means 1
    turns: tuple[tuple[Turn, ...], ...] = ()  # [episode][line], or empty
    outsiders: Mapping[str, float] = field(default_factory=dict)  # the share of the tracks of those not in the cast

    def __post_init__(self) -> None:
        if self.probability.shape != (len(self.group), len(self.names)):
            raise ValueError(
                f"probability is {self.probability.shape} for {len(self.group)} tracks and {len(self.names)} names"
            )

    def __repr__(self) -> str:
        return f"<Naming: {len(self.group)} tracks, {len(np.unique(self.group))} groups, {len(self.names)} names>"

    def decide(self, min_confidence: float = 0.0) -> tuple[Ints, Floats]:
        """[track] each: the index of the name to give, and the probability that it is right."""
        best = self.probability.argmax(axis=1)
        unknown = len(self.names) - 1
        given = np.where(self.probability.max(axis=1) >= min_confidence, best, unknown)
        confidence = self.probability[np.arange(len(given)), given]
        if self.extra is not None:
            confidence = np.where(given == unknown, confidence * self.extra, confidence)
        return given, confidence

"""The made-up shots and faces of a staged show.

The style differs from show to show. The ranges of `draw_style` span what was measured on three television shows and a
film.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from scripts.staged_cues import Cue

WIDTH, HEIGHT = 1024, 576
FACES_A_SECOND = 5
DIM = 128
# Variances of a descriptor: between people, between one person's scenes, and between the tracks of a scene.
BETWEEN, SCENE_NOISE, TRACK_NOISE = 1.5, 1.0, 1.0
LOOK_ALIKE = 0.1  # of the people share most of a face with somebody else
SECOND_FACE = 0.05  # have another face in some scenes: a flashback, a disguise


@dataclass(frozen=True)
class Style:
    shot_s: float  # the median length of a shot
    speaker_shown: float  # of the shots; the others show a listener
    found: float  # the share of faces that the tracker finds
    company: float  # the mean number of further characters in a shot
    extras: float  # and of passers-by
    lips: float  # the log of how much more a speaker's lips move; NaN for tracks without lip motion


def draw_style(random: np.random.Generator) -> Style:
    return Style(
        shot_s=random.uniform(1.9, 3.0),
        speaker_shown=random.uniform(0.72, 0.92),
        found=random.uniform(0.75, 0.98),
        company=random.uniform(0.2, 0.6),
        extras=random.uniform(0.05, 0.5),
        lips=random.choice([np.nan, random.uniform(0.5, 1.0)]),
    )


@dataclass
class Faces:
    """Descriptors, by person."""

    random: np.random.Generator
    of_person: dict[str, list[np.ndarray]] = field(default_factory=dict)

    def _spread(self, variance: float, steepness: float) -> np.ndarray:
        """As in real embedders, a few directions hold most of the variance."""
        shape = np.exp(-steepness * np.arange(DIM) / DIM)
        return np.sqrt(variance * shape / shape.mean()) * self.random.normal(size=DIM)

    def stranger(self) -> np.ndarray:
        return self._spread(BETWEEN, 4.0)

    def noise(self, variance: float) -> np.ndarray:
        return self._spread(variance, 2.0)

    def in_new_scene(self, person: str) -> np.ndarray:
        if person not in self.of_person:
            face = self.stranger()
            if self.of_person and self.random.random() < LOOK_ALIKE:
                other = self.of_person[self.random.choice(list(self.of_person))][0]
                face = 0.7 * other + 0.7 * face
            self.of_person[person] = [face, face, self.stranger() if self.random.random() < SECOND_FACE else face]
        return self.of_person[person][self.random.integers(3)] + self.noise(SCENE_NOISE)


@dataclass
class Picture:
    """One episode's tables, as they grow."""

    sightings: list[np.ndarray] = field(default_factory=list)  # [face, (track, time_s, x, y, w, h, lip_motion)] each
    descriptors: list[np.ndarray] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    shots: list[tuple[float, float, int]] = field(default_factory=list)


def shots_of(cues: Sequence[Cue], style: Style, random: np.random.Generator) -> Iterator[tuple[float, float, str]]:
    """The start, end and main speaker of each shot of a scene. Editors mostly cut as the speaker changes."""
    changes = [cue.start_s for before, cue in pairwise(cues) if cue.speaker != before.speaker]
    cuts = [time_s + random.normal(-0.1, 0.5) for time_s in changes if random.random() < 0.65]
    first_s = cues[0].start_s - random.exponential(1.5)
    last_s = cues[-1].end_s + random.exponential(1.5)
    cuts += list(random.uniform(first_s, last_s, random.poisson((last_s - first_s) / (2.2 * style.shot_s))))
    edges = np.unique(np.clip([first_s, *cuts, last_s], max(first_s, 0), last_s))
    start_s, end_s = np.array([(cue.start_s, cue.end_s) for cue in cues]).T
    for opens_s, closes_s in pairwise(edges):
        overlap_s = np.minimum(end_s, closes_s) - np.maximum(start_s, opens_s)
        if closes_s - opens_s > 0.3 and overlap_s.max() > -8:  # longer silences are cues that the corpus lacks
            yield opens_s, closes_s, cues[overlap_s.argmax()].speaker


def film_scene(
    picture: Picture, cues: Sequence[Cue], present: list[str], faces: Faces, style: Style, random: np.random.Generator
) -> None:
    scene = picture.shots[-1][2] + 1 if picture.shots else 0
    extras = [f"extra {cues[0].episode} {scene} {number}" for number in range(1 + random.poisson(30 * style.extras))]
    looks = {person: faces.in_new_scene(person) for person in present}
    looks |= {person: faces.stranger() + faces.noise(SCENE_NOISE) for person in extras}
    crowd = style.extras * random.exponential()
    for start_s, end_s, speaker in shots_of(cues, style, random):
        if picture.shots and start_s < picture.shots[-1][1]:
            continue
        picture.shots.append((start_s, end_s, scene))
        nearness = Counter[str]()
        for cue in cues:
            for person, chance in ({cue.speaker: 1.0} | cue.addressed).items():
                nearness[person] += chance * np.exp(-abs(cue.start_s - start_s) / 6)
        # The listener who is shown is mostly one who speaks or is addressed just before or after.
        listeners = [person for person in present if person != speaker]
        listeners.sort(key=lambda person: -np.log(nearness[person] + 0.15) - random.gumbel())
        order = [speaker] * (speaker in present) + listeners
        if listeners and random.random() > style.speaker_shown:
            order.insert(0, order.pop(order.index(listeners[0])))
        shown = order[: 1 + random.poisson(style.company)]
        shown += list(random.choice(extras, min(random.poisson(crowd), len(extras)), replace=False))
        for place, person in enumerate(shown):
            if random.random() < style.found:
                time_s = np.arange(start_s + 0.02, end_s - 0.02, 1 / FACES_A_SECOND)
                spoken = [(cue.start_s < time_s) & (time_s < cue.end_s) for cue in cues if cue.speaker == person]
                speaks = np.any([np.zeros(len(time_s), bool), *spoken], axis=0)
                prominence = 0.6 * (len(shown) == 1) - 0.35 * (place > 0) - 0.9 * (person in extras)
                picture.sightings.append(draw_track(len(picture.people), time_s, speaks, prominence, style, random))
                picture.descriptors.append(looks[person] + faces.noise(TRACK_NOISE))
                picture.people.append(person)


def draw_track(
    track: int, time_s: np.ndarray, speaks: np.ndarray, prominence: float, style: Style, random: np.random.Generator
) -> np.ndarray:
    """[face, (track, time_s, x, y, w, h, lip_motion)]. A prominent face is larger and nearer the middle."""
    side = min(110 * np.exp(random.normal(prominence, 0.9) / 2), HEIGHT)
    centre = WIDTH / 2 * (1 + np.clip(random.normal(0, 0.36 - 0.15 * prominence), -0.9, 0.9))
    lips = np.exp(style.lips * speaks + random.normal(0, 0.35) + random.normal(0, 0.7, len(time_s)))
    return np.column_stack(np.broadcast_arrays(track, time_s, centre - side / 2, 0, side, side, lips))

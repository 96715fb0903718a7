"""Stage real dialogue as labelled shows, with made-up shots and faces, for `facenamer fit staged=`.

usage: python -m scripts.stage_dialogue CORPUS OUTPUT

text_corpus.py describes the corpus. Every six of its undamaged episodes become a show of imported tracks under
OUTPUT/train, or under OUTPUT/aside for each show's last season, which is kept for a last look. The words, their times,
and who meets whom are real. The picture is drawn at random, in a style that differs from show to show; the ranges of
`draw_style` span what was measured on three television shows and a film.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise
from pathlib import Path

import numpy as np
import pysubs2

from facenamer.support.tables import write_table
from facenamer.text.cast.spelling import is_role
from facenamer.text.vocabulary import first_names, is_common
from scripts.text_corpus import Episode, read_corpus, without_last_seasons

EPISODES_A_SHOW = 6
STORYLINES = 4  # in an episode of an ensemble
WIDTH, HEIGHT = 1024, 576
FACES_A_SECOND = 5
DIM = 128
# Variances of a descriptor: between people, between one person's scenes, and between the tracks of a scene.
BETWEEN, SCENE_NOISE, TRACK_NOISE = 1.5, 1.0, 1.0
LOOK_ALIKE = 0.1  # of the people share most of a face with somebody else
SECOND_FACE = 0.05  # have another face in some scenes: a flashback, a disguise
NEVER_SEEN = 0.05  # of those with few lines are only heard
OUT_OF_SCENE = 0.05  # of a scene's speakers are on the telephone
SILENT_ADDRESSEE = 0.7  # of those who are addressed and say nothing are there all the same
WHOLE_LIST = 0.5  # of the lists also have the parts without a name, such as Waiter
CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
TWO_CAPITALISED = re.compile(r"(?=\b([A-Z][a-z]+) ([A-Z][a-z]+)\b)")


@dataclass(frozen=True)
class Cue:
    episode: str
    start_s: float
    end_s: float
    scene: str
    speaker: str
    text: str
    continues: bool  # a later part of a subtitle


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


def cues_of(episode: Episode, episode_id: str) -> list[Cue]:
    """A row for each line. The parts of one cue share its time evenly."""
    cues = []
    rows = zip(episode.lines, episode.scenes, episode.speakers, strict=True)
    for (start_s, end_s), of_cue in groupby(rows, lambda row: (row[0].start_s, row[0].end_s)):
        parts = list(of_cue)
        edges_s = np.linspace(start_s, end_s, len(parts) + 1)
        for place, (line, scene, speaker) in enumerate(parts):
            cues.append(
                Cue(episode_id, edges_s[place], edges_s[place + 1], scene, speaker, line.text, continues=place > 0)
            )
    return cues


def is_addressed(name: str, text: str) -> bool:
    return bool(re.search(rf"(^|[,.!?] )((Dr|Mr|Mrs|Ms)\.? )?{re.escape(name)}([,.!?]|$)", text))


def full_names(cues: Sequence[Cue]) -> dict[str, list[str]]:
    """For each speaker, those that are said: "Ann Lee" for the speaker Ann, or for Lee."""
    speakers = {cue.speaker for cue in cues}
    found: dict[str, list[str]] = {}
    pairs = Counter(TWO_CAPITALISED.findall("\n".join(cue.text for cue in cues)))
    for (first, last), _ in pairs.most_common():
        is_name = first.lower() in first_names() and first != last
        if is_name and first in speakers and last not in speakers and not is_common(last.lower()):
            found.setdefault(first, [f"{first} {last}"])  # a second surname is somebody else's
        elif is_name and last in speakers and first not in speakers and not is_common(first.lower()):
            found.setdefault(last, []).append(f"{first} {last}")
    return found


def draw_cast(cues: Sequence[Cue], aliases: dict[str, list[str]], random: np.random.Generator) -> list[str]:
    """The speakers who have a name, and people who are only talked about."""
    lines = Counter(cue.speaker for cue in cues)
    named = [name for name, _ in lines.most_common() if name.istitle() and " And " not in name and not is_role(name)]
    text = "\n".join(cue.text for cue in cues)
    taken = {word for name in chain(lines, *aliases.values()) for word in name.split()}
    absent = [
        word
        for word, count in Counter(CAPITALISED.findall(text)).items()
        if count > 1 and word not in taken and word.lower() not in text and not is_addressed(word, text)
    ]
    absent_share = random.uniform(0, 0.5)
    if random.random() < WHOLE_LIST:
        named += [name for name in lines if name not in named and lines[name] > 2 and " And " not in name]
    return named + [name for name in absent if random.random() < absent_share]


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
            nearness[cue.speaker] += np.exp(-abs(cue.start_s - start_s) / 6)
        # The listener who is shown is mostly one who speaks just before or after.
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


def write_episode(stem: Path, cues: Sequence[Cue], picture: Picture) -> None:
    sightings = np.concatenate(picture.sightings).round(2)
    columns = dict(zip(("track", "time_s", "x", "y", "w", "h", "lip_motion"), sightings.T, strict=True))
    columns["track"] = columns["track"].astype(int)
    if np.isnan(columns["lip_motion"]).all():
        del columns["lip_motion"]
    write_table(stem.with_suffix(".faces.csv"), columns)
    shots = map(list, zip(*picture.shots, strict=True))
    write_table(stem.with_suffix(".shots.csv"), dict(zip(("start_s", "end_s", "scene"), shots, strict=True)))
    np.save(stem.with_suffix(".descriptors.npy"), np.array(picture.descriptors, np.float32))
    subtitles = pysubs2.SSAFile()
    for cue in cues:
        if cue.continues and subtitles:
            subtitles[-1].text = f"- {subtitles[-1].text.removeprefix('- ')}\\N- {cue.text}"
            subtitles[-1].end = round(cue.end_s * 1000)
        else:
            subtitles.append(pysubs2.SSAEvent(round(cue.start_s * 1000), round(cue.end_s * 1000), cue.text))
    subtitles.save(str(stem.with_suffix(".srt")))
    stem.with_suffix(".transcript.txt").write_text("".join(f"{cue.speaker}: {cue.text}\n" for cue in cues), "utf-8")


def stage_show(folder: Path, cues: Sequence[Cue], random: np.random.Generator) -> None:
    style = draw_style(random)
    faces = Faces(random)
    aliases = full_names(cues)
    cast = draw_cast(cues, aliases, random)
    lines = Counter(cue.speaker for cue in cues)
    seen = [name for name, count in lines.items() if count > 30 or random.random() > NEVER_SEEN]
    folder.mkdir(parents=True, exist_ok=True)
    (folder.parent / "truth").mkdir(exist_ok=True)
    listed = (", ".join([name, *aliases.get(name, [])]) for name in cast)
    (folder / "cast.txt").write_text("\n".join(listed) + "\n", "utf-8")
    truth = []
    for episode, of_episode in groupby(cues, lambda cue: cue.episode):
        episode_cues = sorted(of_episode, key=lambda cue: cue.start_s)
        in_episode = [name for name in seen if any(cue.speaker == name for cue in episode_cues)]
        picture = Picture()
        for _, of_scene in groupby(episode_cues, lambda cue: cue.scene):
            scene = list(of_scene)
            present = [
                name
                for name in in_episode
                if (any(cue.speaker == name for cue in scene) and random.random() > OUT_OF_SCENE)
                or (any(is_addressed(name, cue.text) for cue in scene) and random.random() < SILENT_ADDRESSEE)
            ]
            film_scene(picture, scene, present, faces, style, random)
        write_episode(folder / episode, episode_cues, picture)
        truth += [
            (episode, track, name if name in cast else "unknown", name) for track, name in enumerate(picture.people)
        ]
    columns = dict(zip(("episode", "track", "name", "person"), map(list, zip(*truth, strict=True)), strict=True))
    write_table(folder.parent / "truth" / f"{folder.name}.names.csv", columns)


def ensemble(episodes: Sequence[list[Cue]], random: np.random.Generator) -> list[Cue]:
    """A show with a large cast and several storylines: each episode interleaves scenes from several others."""
    cues = []
    for number in range(1, 1 + EPISODES_A_SHOW):
        timed_scenes = []
        for index in random.choice(len(episodes), STORYLINES, replace=False):
            scenes = [list(scene) for _, scene in groupby(episodes[index], lambda cue: cue.scene)]
            kept = [scene for scene in scenes if random.random() < 1.5 / STORYLINES]
            timed_scenes += zip(np.sort(random.random(len(kept))), kept, strict=True)
        now_s = 10.0
        for place, (_, scene) in enumerate(sorted(timed_scenes, key=lambda timed: timed[0])):
            shift_s = now_s - min(cue.start_s for cue in scene)
            moved = {"episode": f"e{number:03}", "scene": str(place)}
            cues += [replace(cue, start_s=cue.start_s + shift_s, end_s=cue.end_s + shift_s, **moved) for cue in scene]
            now_s = max(cue.end_s for cue in scene) + shift_s + random.uniform(2, 10)
    return cues


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    corpus = read_corpus(arguments.corpus)
    for_fitting = {id(episode) for episode in without_last_seasons(corpus)}
    for part in ("train", "aside"):
        clean = [
            episode for episode in corpus if episode.is_clean and (id(episode) in for_fitting) == (part == "train")
        ]
        shows = {}
        of_each_show = []
        for show, episodes in groupby(clean, lambda episode: episode.show):
            numbered = [cues_of(episode, f"e{number:03}") for number, episode in enumerate(episodes, start=1)]
            of_each_show.append(numbered)
            for first in range(0, len(numbered), EPISODES_A_SHOW):
                shows[f"{show}-{first + 1:02}"] = list(chain(*numbered[first : first + EPISODES_A_SHOW]))
        evenly = list(chain(*zip(*of_each_show, strict=False)))
        shows |= {f"ensemble-{number + 1:02}": ensemble(evenly, random) for number in range(len(shows) // 2)}
        for name, cues in shows.items():
            stage_show(arguments.output / part / name, cues, random)
            print(arguments.output / part / name)


if __name__ == "__main__":
    main()

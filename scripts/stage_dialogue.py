"""Stage real dialogue as labelled shows, with made-up shots and faces, for `facenamer fit staged=`.

usage: python -m scripts.stage_dialogue CORPUS OUTPUT

text_corpus.py describes the corpus. Every six of its undamaged episodes become a show of imported tracks under
OUTPUT/train, or under OUTPUT/aside for each show's last season, which is kept for a last look. The words, their times,
and who meets whom are real. The picture is drawn at random.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pysubs2

from facenamer.support.tables import write_table
from scripts.staged_cast import draw_cast, full_names
from scripts.staged_cues import Cue, cues_of
from scripts.staged_picture import Faces, Picture, draw_style, film_scene
from scripts.text_corpus import read_corpus, without_last_seasons

EPISODES_A_SHOW = 6
STORYLINES = 4  # in an episode of an ensemble
NEVER_SEEN = 0.05  # of those with few lines are only heard
OUT_OF_SCENE = 0.05  # of a scene's speakers are on the telephone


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


def is_present(name: str, scene: Sequence[Cue], random: np.random.Generator) -> bool:
    """Whoever speaks mostly is, and so is whoever is addressed, even if they say nothing."""
    if any(cue.speaker == name for cue in scene) and random.random() > OUT_OF_SCENE:
        return True
    return random.random() < max(cue.addressed.get(name, 0) for cue in scene)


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
        picture = Picture()
        for _, of_scene in groupby(episode_cues, lambda cue: cue.scene):
            scene = list(of_scene)
            present = [name for name in seen if is_present(name, scene, random)]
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

"""How well the film's tracks tell people apart, and speakers from listeners: the table of docs/extraction.md.

usage: python benchmarks/extraction_quality.py [key=value ...]
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.episode import Episode
from facenamer.labels import read_labels
from facenamer.pipeline import load_show

FILM = Path(__file__).parents[2] / "shared/data/film"
TRUTH = FILM / "truth/tears_of_steel.sightings.csv"
FEWEST_FACES = 4  # of a track during a line


def pair_auc(vectors: np.ndarray, person: np.ndarray) -> float:
    """How well the cosine of two tracks says that they are one person."""
    known = (person != "") & np.isfinite(vectors).all(1)
    unit, person = vectors[known] / np.linalg.norm(vectors[known], axis=1, keepdims=True), person[known]
    first, second = np.triu_indices(len(unit), 1)
    return roc_auc_score(person[first] == person[second], (unit @ unit.T)[first, second])


def speaker_auc(episode: Episode, name: np.ndarray) -> float:
    """How well a track's mean lip motion during a line says that the transcript gives the line to it."""
    faces, speaks, motion = episode.footage.faces, [], []
    for line in (line for line in episode.script.lines if line.speaker):
        during = (faces.time_s >= line.start_s) & (faces.time_s < line.end_s) & np.isfinite(faces.lip_motion)
        for track in np.flatnonzero(np.bincount(faces.track[during], minlength=len(name)) >= FEWEST_FACES):
            if name[track]:
                speaks.append(name[track].casefold() == line.speaker.casefold())
                motion.append(faces.lip_motion[during & (faces.track == track)].mean())
    return roc_auc_score(speaks, motion)


def main() -> None:
    show = load_show(FILM / "tears_of_steel", settings_from({"embedder": "dlib", **split_arguments(sys.argv[1:])[1]}))
    (episode,), rows = show.episodes, range(show.track_count)
    name, person = (
        np.array([labels.get(row, "") for row in rows])
        for labels in (read_labels(TRUTH, show, c) for c in ("name", "person"))
    )
    tracks = episode.footage.tracks
    centred = tracks.descriptor - tracks.descriptor.mean(0)
    print("| Measure | AUC |\n|---|---|")
    print(f"| Same person or not, by the cosine of centred descriptors | {pair_auc(centred, person):.2f} |")
    print(f"| The same, by clothing alone | {pair_auc(np.sqrt(tracks.clothing), person):.2f} |")
    print(f"| Speaker or listener, by a track's mean lip motion during a line | {speaker_auc(episode, name):.2f} |")


if __name__ == "__main__":
    main()

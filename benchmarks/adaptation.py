"""Naming with and without `adapt=`, and what it costs in CPU time: the table of docs/training.md.

usage: python benchmarks/adaptation.py [--data FOLDER] [--shows film,reel,...] [--seeds N] [key=value ...]

Keys such as `embedder=`, `adapt=mil` and `adapt_layers=all` go to every run; `adapt` is `tracks` unless it is given.
"""

import argparse
import logging
import time
from pathlib import Path

import numpy as np

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.episode import Hints, Show
from facenamer.evaluation import evaluate
from facenamer.inputs.loading import load
from facenamer.naming import name_show
from facenamer.pipeline.adapting import with_tuned_embedder
from facenamer.run import Run
from facenamer.settings import Settings

FACE_FIGURES = ("group_nmi", "named_precision", "named_recall")
SPEAKER_FIGURES = ("speaker_accuracy", "speaker_precision", "speaker_recall")
SHOWS = {
    "film": ("film/tears_of_steel", "film/truth/tears_of_steel.sightings.csv"),
    "reel": ("reel/house", "reel/truth/house.speakers.csv"),
    **{name: (f"kit/{name}", f"kit/truth/{name}.names.csv") for name in ("bbt", "buffy", "got")},
}


def score(show: Show, settings: Settings, truth: Path) -> list[float]:
    figures = evaluate(Run(Path(), settings, show, name_show(show, settings)), truth).figures
    return [figures[name] for name in (FACE_FIGURES if "named_recall" in figures else SPEAKER_FIGURES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--shows", default=",".join(SHOWS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("keys", nargs="*")
    options = parser.parse_args()
    logging.getLogger("facenamer").setLevel(logging.ERROR)
    print(f"Faces: {' / '.join(FACE_FIGURES)}. The reel: {' / '.join(SPEAKER_FIGURES)}.\n")
    print("| Show | Untuned | Tuned, mean over seeds | The worst seed | CPU seconds |\n|---|---|---|---|---|")
    for name in options.shows.split(","):
        path, truth = (options.data / part for part in SHOWS[name])
        loaded = load(path, settings_from({"adapt": "tracks", "input": str(path), **split_arguments(options.keys)[1]}))
        tuned, seconds = [], []
        for seed in range(options.seeds):
            settings = loaded.settings.changed(seed=seed)
            start = time.process_time()
            show = with_tuned_embedder(loaded.show, Hints(), settings, None).show
            seconds.append(time.process_time() - start)
            tuned.append(score(show, settings, truth))
        columns = (score(loaded.show, loaded.settings, truth), np.mean(tuned, axis=0), np.min(tuned, axis=0))
        cells = " | ".join(" / ".join(f"{value:.3f}" for value in column) for column in columns)
        print(f"| {name} | {cells} | {np.median(seconds):.0f} |", flush=True)


if __name__ == "__main__":
    main()

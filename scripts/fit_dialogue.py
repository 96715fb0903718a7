"""Fit the weights of `method=dialogue`, and print each show's figures with weights fitted on the others.

usage: python scripts/fit_dialogue.py KIT [--output FILE] [--held-out FOLDER]

KIT holds a folder for each show, with subtitles and transcripts, and truth/SHOW.names.csv beside them.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from dialogue_examples import Labelled
from dialogue_fitting import fit

from facenamer.episode import Show
from facenamer.evaluation import evaluate
from facenamer.labels import read_labels
from facenamer.naming import name_show
from facenamer.naming.dialogue.weights import SHIPPED, save_weights
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.settings import Settings

FIGURES = ("accuracy", "named_precision", "named_recall", "calibration_error", "group_nmi", "speaker_accuracy")
SHUFFLES = 10
CONFIDENT = 0.8


def load_labelled(folder: Path, truth_file: Path) -> Labelled:
    subtitled, transcribed = (load_show(folder, Settings(transcripts=choice)) for choice in ("ignore", "use"))
    labels = read_labels(truth_file, subtitled)
    names = np.array([labels.get(row, UNKNOWN) for row in range(subtitled.track_count)])
    return Labelled(subtitled, transcribed, {e.id: names[subtitled.rows(i)] for i, e in enumerate(subtitled.episodes)})


def shuffled(show: Show, seed: int) -> Show:
    """The same mentions, with their names dealt out at random."""
    names = iter(np.random.default_rng(seed).permutation([m.name for e in show.episodes for m in e.script.mentions]))
    scripts = [
        replace(e.script, mentions=tuple(replace(m, name=str(next(names))) for m in e.script.mentions))
        for e in show.episodes
    ]
    return replace(show, episodes=tuple(replace(e, script=s) for e, s in zip(show.episodes, scripts, strict=True)))


def report(labelled: Labelled, names_file: Path, settings: Settings) -> Iterator[str]:
    speakers = names_file.with_name(names_file.name.replace(".names.", ".speakers."))

    def figures(show: Show, *truth: Path) -> str:
        found = evaluate(Run(Path(), settings, show, name_show(show, settings)), *truth).figures
        return "  ".join(f"{name} {found[name]:.3f}" for name in FIGURES if name in found)

    show = labelled.subtitled
    yield f"transcripts=ignore  {figures(show, names_file, *filter(Path.exists, [speakers]))}"
    yield f"transcripts=use     {figures(labelled.transcribed, names_file)}"
    for episode in show.episodes:
        yield f"{episode.id} alone        {figures(replace(show, episodes=(episode,)), names_file)}"
    sure = [
        name_show(shuffled(show, seed), settings).probability[:, :-1].max(1) >= CONFIDENT for seed in range(SHUFFLES)
    ]
    shares = np.mean(sure, axis=1)
    yield f"names shuffled      named at {CONFIDENT} or more: mean {shares.mean():.3f}, worst {shares.max():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kit", type=Path)
    parser.add_argument("--output", type=Path, default=SHIPPED, help="for the weights fitted on every show")
    parser.add_argument("--held-out", type=Path, help="a folder that keeps without-SHOW.json for each show")
    arguments = parser.parse_args()
    truth = {path.name.removesuffix(".names.csv"): path for path in sorted(arguments.kit.glob("truth/*.names.csv"))}
    if not truth:
        parser.error(f"{arguments.kit} has no truth/SHOW.names.csv")
    shows = {name: load_labelled(arguments.kit / name, path) for name, path in truth.items()}
    save_weights(fit(list(shows.values())), list(shows), arguments.output)
    print(f"Wrote {arguments.output}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in shows if len(shows) > 1 else ():
            others = [other for other in shows if other != name]
            path = (arguments.held_out or Path(scratch)) / f"without-{name}.json"
            save_weights(fit([shows[other] for other in others]), others, path)
            print(f"\n{name}, with weights fitted on {', '.join(others)}")
            print(*report(shows[name], truth[name], Settings(dialogue_weights=path)), sep="\n")


if __name__ == "__main__":
    main()

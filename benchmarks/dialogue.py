"""The default method on each show, with weights that were fitted without it: the tables of docs/dialogue.md.

usage: python benchmarks/dialogue.py FOLDS [--data FOLDER] [--facenet FOLDER] [--staged FOLDER]

FOLDS is the `folds=` of `facenamer fit`. `--facenet` is a folder of FaceNet's weights. The shows of `--staged` are
named with the weights that ship.
"""

import argparse
import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import Show
from facenamer.evaluation import evaluate
from facenamer.labels import read_labels
from facenamer.naming import name_show
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.settings import Settings
from facenamer.training.examples import UNLABELLED, Example, excerpt
from facenamer.training.few_tags import with_few_tags
from facenamer.training.labelled import example_of, find_truth, labelled_show, staged_shows

FIGURES = ("named_precision", "named_recall", "cast_recall", "sure_precision", "accuracy", "calibration_error")
KIT = ("bbt", "buffy", "got")
FILM = "film/tears_of_steel"
KEPT = 2 / 3
LISTS = 6


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def scored(show: Show, path: Path, settings: Settings) -> list[float]:
    run = Run(Path(), settings.changed(input=path), show, name_show(show, settings))
    found = evaluate(run, find_truth(path)).figures
    return [found[figure] for figure in FIGURES]


def loaded_without(pattern: str, path: Path, settings: Settings) -> Show:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(path, Path(scratch) / path.name, ignore=shutil.ignore_patterns(pattern))
        return load_show(copy, settings)


def with_part_of_the_cast(path: Path, settings: Settings, seed: int) -> Show:
    """Each line of cast.txt is kept with the probability KEPT."""
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(path, Path(scratch) / path.name, ignore=shutil.ignore_patterns("cast.txt"))
        copy.chmod(0o700)
        rows = (path / "cast.txt").read_text("utf-8").splitlines()
        (copy / "cast.txt").write_text("\n".join(row for row in rows if random.random() < KEPT), "utf-8")
        return load_show(copy, settings)


def print_incomplete_lists(title: str, path: Path, settings: Settings) -> None:
    """Recall is of those whom the list has."""
    examples = []
    for seed in range(LISTS):
        show = with_part_of_the_cast(path, settings.changed(transcripts="ignore"), seed)
        example = example_of(show, read_labels(find_truth(path), show), show)
        is_listed = np.isin(example.truth, [UNLABELLED, *show.names])
        examples.append(replace(example, truth=np.where(is_listed, example.truth, UNKNOWN)))
    print_parts(f"All of {title}, with a third of `cast.txt` missing", examples, settings)


def parts_of(example: Example) -> Iterator[Example]:
    """Its episodes, or the quarters of its only one."""
    if len(example.show.episodes) > 1:
        yield from (example.episodes([index]) for index in range(len(example.show.episodes)))
    else:
        quarter_s = example.show.episodes[0].footage.source.duration_s / 4
        yield from (excerpt(example, quarter * quarter_s, (quarter + 1) * quarter_s) for quarter in range(4))


def episodes_without_cast_list(path: Path, settings: Settings) -> Iterator[Example]:
    """Each is read alone, since a cast that is found in one episode is poorer than a season's."""
    for subtitles in sorted(path.glob("*.srt")):
        with tempfile.TemporaryDirectory() as scratch:
            for file in (path / "cast.txt", *path.glob(f"{subtitles.stem}.*")):
                shutil.copy(file, scratch)
            yield labelled_show(Path(scratch), find_truth(path), settings).unlisted


def print_parts(title: str, parts: Sequence[Example], settings: Settings) -> None:
    """A part in which no name is given has no wrong one."""
    precision, recall = [], []
    for part in parts:
        run = Run(Path(), settings, part.show, name_show(part.show, settings))
        given = np.array([part.spelling.get(name, name) for name in run.name], dtype=object)
        right = (given == part.truth)[(given != UNKNOWN) & (part.truth != UNLABELLED)]
        precision.append(float(right.mean()) if len(right) else 1.0)
        recall.append(right.sum() / max((~np.isin(part.truth, [UNKNOWN, UNLABELLED])).sum(), 1))
    print_row(title, len(parts), min(precision), float(np.mean(precision)), float(np.mean(recall)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--facenet", type=Path)
    parser.add_argument("--staged", type=Path)
    options = parser.parse_args()
    logging.getLogger("facenamer").setLevel(logging.ERROR)
    inputs = [(name, options.data / "kit" / name, Settings()) for name in KIT]
    inputs.append(("film, dlib", options.data / FILM, Settings(embedder="dlib")))
    if options.facenet:
        inputs.append(("film, FaceNet", options.data / FILM, Settings(embedder="facenet", weights=options.facenet)))
    inputs = [
        (title, path, settings.changed(dialogue_weights=options.folds / f"without-{path.name}.json"))
        for title, path, settings in inputs
    ]

    print_header("Show", "Text", *FIGURES)
    for title, path, settings in inputs:
        alone = settings.changed(transcripts="ignore")
        print_row(title, "subtitles", *scored(load_show(path, alone), path, settings))
        print_row("", "without `cast.txt`", *scored(loaded_without("cast.txt", path, alone), path, settings))
        print_row("", "with transcripts", *scored(load_show(path, settings), path, settings))
        if title in KIT:
            print_row(
                "", "the same, without shots", *scored(loaded_without("*.shots.csv", path, settings), path, settings)
            )

    print_header("Each alone, from subtitles", "Count", "Lowest precision", "Mean precision", "Mean recall")
    for title, path, settings in inputs:
        labelled = labelled_show(path, find_truth(path), settings)
        parts = list(parts_of(labelled.subtitled))
        print_parts(f"{'Episodes of' if title in KIT else 'Quarters of the'} {title}", parts, settings)
        if title in KIT:
            print_parts("The same, without `cast.txt`", list(episodes_without_cast_list(path, settings)), settings)
            captioned = with_few_tags(labelled, np.random.default_rng(0))
            print_parts("The same, with a few lines tagged", list(parts_of(captioned)), settings)
            print_incomplete_lists(title, path, settings)
    if options.staged:
        staged = staged_shows(options.staged, Settings())
        shows = [show.subtitled for show in staged]
        print_parts("Staged shows", shows, Settings())
        print_parts("Their episodes", [part for show in shows for part in parts_of(show)], Settings())
        as_timed = Settings(sync="off")
        folders = [options.staged / show.name for show in staged]
        unlisted = [part for folder in folders for part in episodes_without_cast_list(folder, as_timed)]
        print_parts("The same, without `cast.txt`", unlisted, as_timed)
        transcribed = [part for show in staged if show.transcribed for part in parts_of(show.transcribed)]
        print_parts("The same, with `cast.txt` and transcripts", transcribed, Settings())


if __name__ == "__main__":
    main()

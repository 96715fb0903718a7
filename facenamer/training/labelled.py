"""Reading labelled shows: a show with a truth file, or a run with the names that its user gave."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.errors import InputError
from facenamer.evaluation.spelling import Spellings
from facenamer.inputs.episodes import find_beside
from facenamer.inputs.loading import load
from facenamer.labels import first_forms, read_labels
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.settings.stages import LoadingSettings
from facenamer.training.examples import UNLABELLED, Example, Labelled

TRUTH_ENDINGS = (".names.csv", ".sightings.csv")


def find_truth(show: Path, truth: Path | None = None) -> Path:
    """`truth` is the file itself or a folder of them; by default the folder `truth` beside the show."""
    if truth and not truth.is_dir():
        return truth
    name = show.name if show.is_dir() else show.stem
    files = [(truth or show.parent / "truth") / f"{name}{ending}" for ending in TRUTH_ENDINGS]
    if found := next((file for file in files if file.is_file()), None):
        return found
    raise InputError(f"{show}: has no true names; write them to {files[0]}, or give truth=FILE")


def labelled_show(path: Path, truth: Path, settings: LoadingSettings, is_staged: bool = False) -> Labelled:
    subtitles_alone = settings.changed(transcripts="ignore")
    subtitled = load(path, subtitles_alone).show
    labels = read_labels(truth, subtitled)
    if not labels:
        raise InputError(f"{truth}: names no track")
    transcribed = load(path, settings.changed(transcripts="use")).show
    has_transcripts = _tagged_lines(transcribed) > _tagged_lines(subtitled)
    unlisted = load(path, subtitles_alone, cast_list=False).show if find_beside(path, "cast.txt") else None
    return Labelled(
        name=path.name,
        subtitled=example_of(subtitled, labels, subtitled),
        transcribed=example_of(transcribed, labels, subtitled) if has_transcripts else None,
        unlisted=example_of(unlisted, labels, subtitled) if unlisted else None,
        is_staged=is_staged,
    )


def staged_shows(folder: Path, settings: LoadingSettings) -> list[Labelled]:
    """Those that scripts/stage_dialogue.py wrote. Their times are right by construction."""
    truths = sorted(folder.glob(f"truth/*{TRUTH_ENDINGS[0]}"))
    if not truths:
        raise InputError(f"{folder}: has no truth/SHOW{TRUTH_ENDINGS[0]}")
    as_timed = settings.changed(sync="off")
    shows = [folder / truth.name.removesuffix(TRUTH_ENDINGS[0]) for truth in truths]
    return [labelled_show(show, truth, as_timed, is_staged=True) for show, truth in zip(shows, truths, strict=True)]


def labelled_run(run: Run, truth: Path | None = None) -> Labelled:
    """With the text as the run read it. The user's own labels outrank the truth file's."""
    truth = truth or run.settings.truth
    show = run.show.without_typed_names()
    text_name = {new: old for old, new in run.hints.renames.items()}
    labels = read_labels(truth, show) if truth else {}
    labels |= {row: text_name.get(name, name) for row, name in run.hints.labels.items()}
    if not labels:
        raise InputError(f"{run.folder}: has no labelled track; name some with `facenamer review`, or give truth=FILE")
    return Labelled(run.folder.name, example_of(show, labels, show))


def _tagged_lines(show: Show) -> int:
    return sum(bool(line.speaker) for episode in show.episodes for line in episode.script.lines)


def example_of(show: Show, labels: Mapping[int, str], listed: Show) -> Example:
    """`listed` is the same show with the cast that the labels are spelt by."""
    in_this_cast = first_forms(list(labels.values()), show) | {NOT_A_FACE: UNKNOWN}
    truth = np.full(show.track_count, UNLABELLED, dtype=object)
    truth[list(labels)] = [in_this_cast[name] for name in labels.values()]
    true_names = truth[truth != UNLABELLED]
    spelt = Spellings(show, true_names, listed.cast, warn=False).as_in_truth(show.names)
    return Example(show, truth, {name: true for name, true in zip(show.names, spelt, strict=True) if name != true})

"""One run against truth files of any kind."""

import logging
from collections.abc import Sequence
from pathlib import Path

from facenamer.evaluation.faces import bag_quality, score_faces
from facenamer.evaluation.result import Evaluation
from facenamer.evaluation.text import score_mentions, score_speakers
from facenamer.evaluation.truth import MENTIONS, SPEAKERS, read_truth, true_faces
from facenamer.inputs.episodes import find_beside
from facenamer.run import Run
from facenamer.script import Character
from facenamer.text import read_cast

log = logging.getLogger(__name__)


def evaluate(run: Run, *truth_files: Path | str, top: int | None = None, cast: Path | str | None = None) -> Evaluation:
    """A file's columns pick its measures. With `top`, only the faces of that many commonest characters count.

    `cast` lists the other names of the truth's characters; by default it is the cast.txt of the run's input.
    """
    listed = read_cast(Path(cast).expanduser()) if cast else listed_cast(run.settings.input)
    evaluation = Evaluation()
    for path in truth_files:
        table, episodes = read_truth(Path(path), run.show)
        if table.has(MENTIONS):
            evaluation |= score_mentions(run, table, episodes)
        elif table.has(SPEAKERS):
            evaluation |= score_speakers(run, table, episodes, listed)
        else:
            faces = true_faces(table, episodes, run.show)
            evaluation |= score_faces(run, faces, listed, top)
            evaluation |= Evaluation(tables={"bags": bag_quality(run.show, faces.by_track(faces.name))})
    if evaluation.figures.get("scored") == 0:
        log.warning("No face is left to score, because the method was told all their names")
    return evaluation


def listed_cast(source: Path | None) -> Sequence[Character]:
    """The cast.txt of a run's input."""
    file = find_beside(source, "cast.txt") if source and source.exists() else None
    return read_cast(file) if file else ()


def headline_metric(run: Run, truth_file: Path | str) -> float:
    """The accuracy of what the file is about: names, mentions or speakers."""
    evaluation = evaluate(run, truth_file)
    return evaluation.figures[evaluation.headline]

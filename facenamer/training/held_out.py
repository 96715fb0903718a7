"""Judging a fit on what it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facenamer.episode import Hints
from facenamer.errors import InputError
from facenamer.evaluation.faces import score_faces
from facenamer.evaluation.truth import TrueFaces
from facenamer.naming.dialogue import name_with
from facenamer.naming.dialogue.weights import Weights
from facenamer.run import Run
from facenamer.settings import Settings
from facenamer.training.examples import UNLABELLED, Example, Labelled


@dataclass(frozen=True)
class Fold:
    name: str
    scored: Labelled
    others: list[Labelled]


def folds(shows: Sequence[Labelled]) -> Iterator[Fold]:
    """Each real show is left out in turn. A single one is left out by halves: every other of its labelled episodes."""
    real = [show for show in shows if not show.is_staged]
    if len(real) > 1:
        yield from (Fold(show.name, show, [other for other in shows if other is not show]) for show in real)
        return
    (show,) = real
    staged = [each for each in shows if each.is_staged]
    episodes = np.unique(show.subtitled.show.track_episode[show.subtitled.truth != UNLABELLED]).tolist()
    if len(episodes) < 2:
        raise InputError(f"{show.name}: a fit is checked on what it has not seen, so label two episodes or two shows")
    odd, even = show.episodes(episodes[::2]), show.episodes(episodes[1::2])
    yield Fold(f"{show.name}-odd", odd, [even, *staged])
    yield Fold(f"{show.name}-even", even, [odd, *staged])


def figures(example: Example, weights: Weights, settings: Settings) -> dict[str, float]:
    """Those of `facenamer evaluate`, over the labelled tracks."""
    show = example.show
    run = Run(Path(), settings, show, name_with(show, settings, Hints(), weights))
    (rows,) = np.nonzero(example.truth != UNLABELLED)
    truth = TrueFaces(rows, show.track_episode[rows], example.truth[rows], person=None, by_place=False)
    return score_faces(run, truth, show.cast).figures

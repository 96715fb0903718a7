"""Fitting all the weights: first the conversation's choices, then the rest on cases drawn at random."""

from collections.abc import Iterator, Sequence

import numpy as np

from facenamer.naming.dialogue.weights import Weights
from facenamer.progress import progress
from facenamer.support.threads import one_thread
from facenamer.training.choices import fit_choices, scenes_of
from facenamer.training.examples import (
    UNLABELLED,
    Example,
    Labelled,
    harder,
    random_episode,
    random_excerpt,
    with_cast_reordered,
)
from facenamer.training.few_tags import with_few_tags
from facenamer.training.joint import Case, fit_joint

STEPS_A_CASE = 2
# The shares of the cases that
STAGED = 0.5  # come from staged shows, if there are any
TRANSCRIBED = 0.22  # have a transcript
FEW_TAGS = 0.18  # have subtitles for the deaf
UNLISTED = 0.16  # have no cast list
ONE_EPISODE = 0.4
EXCERPT = 0.35
HARDER = 0.5


@one_thread()
def fit_weights(shows: Sequence[Labelled], start: Weights, steps: int) -> Weights:
    """Weights that the shows say little about stay near `start`."""
    random = np.random.default_rng(0)
    choices = fit_choices([scene for show in shows for scene in scenes_of(show, random)], start)
    count = max(steps // STEPS_A_CASE, 1)
    cases = []
    with progress("Preparing", count, "case") as advance:
        for _, example in zip(range(count), draw_examples(shows, random), strict=False):
            cases.append(Case.of(example, choices))
            advance(1)
    return start | choices | fit_joint(cases, start, steps)


def draw_examples(shows: Sequence[Labelled], random: np.random.Generator) -> Iterator[Example]:
    """Without end. Each show must have a labelled track."""
    staged = np.array([show.is_staged for show in shows])
    chance = np.where(staged, STAGED / max(staged.sum(), 1), (1 - STAGED) / max((~staged).sum(), 1))
    while True:
        example = draw_example(shows[random.choice(len(shows), p=chance / chance.sum())], random)
        if (example.truth != UNLABELLED).any():
            yield example


def draw_example(show: Labelled, random: np.random.Generator) -> Example:
    example = _draw_reading(show, random) or show.subtitled
    if example is not show.unlisted:
        example = with_cast_reordered(example, random)
    extent = random.random()
    if extent < EXCERPT:
        example = random_excerpt(example, random)
    elif extent < EXCERPT + ONE_EPISODE:
        example = random_episode(example, random)
    return harder(example, random) if random.random() < HARDER and len(example.truth) else example


def _draw_reading(show: Labelled, random: np.random.Generator) -> Example | None:
    """None for plain subtitles, and for a reading that the show lacks."""
    reading = random.random()
    if reading < TRANSCRIBED:
        return show.transcribed
    if reading < TRANSCRIBED + FEW_TAGS:
        return with_few_tags(show, random)
    return show.unlisted if reading < TRANSCRIBED + FEW_TAGS + UNLISTED else None

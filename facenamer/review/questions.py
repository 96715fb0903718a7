"""Which tracks to ask about, so that a few answers name as many tracks as they can.

An answer spreads through a group. So each group is worth the tracks that its answer should put right, by each
one's chance of being wrongly named or wrongly left unnamed. The question shows a typical track of the group.
Tracks that an answer would not reach, because they differ from their group or it has been answered, count singly.
"""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.active import centred_unit
from facenamer.report.summary import current_cast, face_size, typicality
from facenamer.run import Run
from facenamer.script import UNKNOWN

DISTRUST = 0.01  # the chance that a name is wrong however sure the model is, until somebody has looked at it
UNNAMED_DISTRUST = 0.25  # the user may know a name that nobody says
TYPICAL_TRACKS = 5  # of a group's most typical tracks, the one with the largest face is shown
OPTIONS = 6


@dataclass(frozen=True)
class Option:
    name: str
    probability: float


@dataclass(frozen=True)
class Question:
    row: int
    alike: int  # other tracks that the answer should reach
    options: tuple[Option, ...]  # the model's guess first


def next_questions(run: Run, count: int) -> list[Question]:
    """Up to `count` questions, the most useful first."""
    is_open = ~run.is_corrected
    if not is_open.any():
        return []
    group = run.naming.group
    follows = _follows_group(run, is_open)
    unit = np.where(follows, group, group.max() + 1 + np.arange(len(group)))  # [track], what one answer settles
    is_unnamed = np.array(run.name) == UNKNOWN
    group_is_unnamed = 2 * np.bincount(group, is_unnamed) > np.bincount(group)
    distrust = np.where(follows & group_is_unnamed[group], UNNAMED_DISTRUST, DISTRUST)
    worth = np.bincount(unit, is_open * (1 - run.confidence + distrust))

    likeness = typicality(run.show, group)
    size = face_size(run.show)
    directions = centred_unit(run.show.column("descriptor").astype(np.float32))
    named = run.naming.probability[:, :-1]
    mean_faces = named.T @ directions / np.maximum(named.sum(axis=0), 1)[:, None]  # [character, dim]
    questions = []
    for best in np.argsort(-worth, kind="stable")[: min(count, np.count_nonzero(worth))]:
        rows = np.flatnonzero(unit == best)
        typical = rows[np.argsort(-likeness[rows], kind="stable")[: min(TYPICAL_TRACKS, 1 + len(rows) // 4)]]
        row = int(typical[size[typical].argmax()])
        questions.append(Question(row, len(rows) - 1, _options(run, row, mean_faces @ directions[row])))
    return questions


def _follows_group(run: Run, is_open: Bools) -> Bools:
    """[track]: its group is still to be answered, and its likeliest name is the group's."""
    group = run.naming.group
    likeliest: Ints = run.naming.probability.argmax(axis=1)
    votes = np.zeros((group.max() + 1, len(run.naming.names)), int)
    np.add.at(votes, (group, likeliest), 1)
    answers = [row for row in run.hints.labels if row not in run.hints.alone]
    return is_open & (likeliest == votes.argmax(axis=1)[group]) & ~np.isin(group, group[answers])


def _options(run: Run, row: int, likeness: Floats) -> tuple[Option, ...]:
    """The likeliest characters. Among those that the model rules out, the ones who look most like the face."""
    names = run.naming.names
    probability = run.naming.probability[row, :-1]
    order = np.lexsort((-likeness, -np.where(probability >= DISTRUST, probability, 0)))
    offered = set(current_cast(run))
    best = [index for index in order if names[index] in offered][:OPTIONS]
    return tuple(Option(names[index], round(float(probability[index]), 3)) for index in best)

"""Which tracks to ask about.

Equation 5 of the EM paper asks about the face that is least sure and least like any labelled one. Alone, it finds
oddities whose answers teach nothing. Here an answer spreads through a *cell*, the tracks of one group that have one
name, so cells are ranked by how many of their tracks are expected to be wrong, the rule picks among cells of like
worth, and the question shows the cell's most typical track.
"""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.naming.active import centred_unit, pick_questions
from facenamer.run import Run
from facenamer.script import UNKNOWN

DISTRUST = 0.01  # the chance that a cell is wrong however sure the model is, until somebody has looked at it
UNNAMED_DISTRUST = 0.25  # the user may know a name that nobody says
LIKE_WORTH = 0.8  # of the best cell's
MOST_LABELLED = 200  # cells whose labelled face equation 5 keeps away from
OPTIONS = 6


@dataclass(frozen=True)
class Option:
    name: str
    probability: float


@dataclass(frozen=True)
class Question:
    row: int
    alike: int  # other tracks of its cell that no person has named
    options: tuple[Option, ...]  # the likeliest first


def next_questions(run: Run, count: int) -> list[Question]:
    """Up to `count` questions, the most useful first."""
    if run.by_person.all():
        return []
    unit = centred_unit(run.show.column("descriptor").astype(np.float32))
    probability = run.naming.probability
    _, cell = np.unique(run.naming.group * probability.shape[1] + probability.argmax(axis=1), return_inverse=True)
    answered, first = np.unique(cell[run.by_person], return_index=True)
    labelled = np.flatnonzero(run.by_person)[first[:MOST_LABELLED]].tolist()
    # Once a cell has its answer, the doubt that is left is each track's own.
    is_answered = np.isin(cell, answered)
    cell = np.where(is_answered, cell.max() + 1 + np.arange(len(cell)), cell)
    distrust = np.where((np.array(run.name) == UNKNOWN) & ~is_answered, UNNAMED_DISTRUST, DISTRUST)
    worth = np.bincount(cell, ~run.by_person * (1 - probability.max(axis=1) + distrust))
    waiting = [each for each in np.argsort(-worth, kind="stable")[: 2 * count] if worth[each] > 0]
    asked: list[int] = []
    while waiting and len(asked) < count:
        rivals = [each for each in waiting if worth[each] >= LIKE_WORTH * worth[waiting[0]]]
        waiting = waiting[len(rivals) :]
        rows = [_most_typical(np.flatnonzero(cell == each), unit) for each in rivals] + labelled + asked
        picks = pick_questions(probability[rows], unit[rows], count - len(asked), range(len(rivals), len(rows)))
        asked += [rows[pick] for pick in picks]
    looks = probability[:, :-1].T @ unit / np.maximum(probability[:, :-1].sum(axis=0), 1)[:, None]  # [character, dim]
    return [Question(row, int((cell == cell[row]).sum()) - 1, _options(run, row, looks @ unit[row])) for row in asked]


def _most_typical(rows: Ints, unit: Floats) -> int:
    return int(rows[(unit[rows] @ unit[rows].mean(axis=0)).argmax()])


def _options(run: Run, row: int, likeness: Floats) -> tuple[Option, ...]:
    """The likeliest characters. Among those that the model rules out, the ones who look most like the face."""
    probability = run.naming.probability[row, :-1]
    order = np.lexsort((-likeness, -probability.round(2)))
    best = [index for index in order if run.naming.names[index] not in run.hints.renames][:OPTIONS]
    return tuple(Option(run.naming.names[index], round(float(probability[index]), 3)) for index in best)

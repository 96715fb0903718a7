"""A review whose answers come from the truth, to measure how much the questions teach."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.active import pick_questions
from facenamer.review.questions import next_questions
from facenamer.run import Run

Asker = Callable[[Run], int]


def ask_as_the_review(run: Run) -> int:
    return next_questions(run, 1)[0].row


def ask_by_equation_5(run: Run) -> int:
    return int(pick_questions(run.naming.probability, run.show.column("descriptor"), 1, run.hints.labels)[0])


def ask_at_random(seed: int) -> Asker:
    random = np.random.default_rng(seed)
    return lambda run: int(random.choice(np.flatnonzero(~run.by_person)))


def accuracy_by_answer(run: Run, truth: Mapping[int, str], ask: Asker, answers: int) -> Iterator[float]:
    """The share of tracks named right before any answer, and after each. An answer labels the one track shown."""
    for turn in range(answers + 1):
        if turn:
            row = ask(run)
            hints = replace(run.hints, labels={**run.hints.labels, row: truth[row]})
            show = with_hinted_names(run.show, hints)
            run = replace(run, show=show, hints=hints, naming=name_show(show, run.settings, hints))
        yield float(np.mean([run.name[row] == name for row, name in truth.items()]))

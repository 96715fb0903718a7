"""The namer, with the paper's experiment in labelling some tracks first (section 5.1.3)."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.naming.active import pick_questions
from facenamer.naming.checking import checked
from facenamer.naming.em.aligner import Aligner
from facenamer.naming.em.fit import Fit, fit_after
from facenamer.naming.em.statistics import describe_frames
from facenamer.naming.exemplar import classify_tracks
from facenamer.naming.grouping import group_tracks
from facenamer.naming.steps import Step, scorer, solver_arguments
from facenamer.naming.supervision import check_transcript, has_seeds
from facenamer.script import UNKNOWN
from facenamer.settings.em import EmSettings
from facenamer.settings.stages import NamingSettings

log = logging.getLogger(__name__)


def simulate_answers(aligner: Aligner, settings: EmSettings, hints: Hints) -> dict[int, str]:
    """The true names of the share `em_labelled` of the tracks that the truth covers."""
    show = aligner.show
    if not hints.truth:
        raise InputError(f"em_labelled={settings.em_labelled}: needs truth=FILE to take the answers from")
    askable = sorted(hints.truth.keys() - hints.labels.keys())
    count = round(settings.em_labelled * len(askable))
    if settings.em_picks == "random":
        rows = np.random.default_rng(settings.seed).permutation(askable)[:count]
    else:
        among = np.array([*hints.labels, *askable], dtype=np.int64)
        problem = aligner.pose(hints.labels)
        probability = aligner.probability(hints.labels, problem, next(aligner.learner.iterate(problem)))
        descriptors = show.column("descriptor")
        labelled = range(len(hints.labels))
        rows = among[pick_questions(probability[among], descriptors[among], count, labelled, settings.em_active_gamma)]
    answers = {row: hints.truth[row] for row in rows.tolist()}
    return {row: name if name in show.names else UNKNOWN for row, name in answers.items()}


@checked
def name_tracks(show: Show, settings: NamingSettings, hints: Hints) -> Naming:
    if not check_transcript(show, settings, hints, "em"):
        # There is nothing to align, and Naive Bayes on a few labels cannot tell a stranger from them.
        return classify_tracks(show, settings, hints, np.full(show.track_count, -1))
    if settings.em_init == "seeds" and not (has_seeds(hints) or settings.em_labelled):
        raise InputError("em_init=seeds: there are no seeds; give labels=FILE, or em_labelled=0.1 with truth=FILE")
    aligner = Aligner(show, settings.only(EmSettings), hints.exemplars)
    if settings.em_statistics:
        for line in describe_frames(show, aligner.frames, hints.truth):
            log.info("%s", line)
    labels = {**hints.labels, **(simulate_answers(aligner, settings, hints) if settings.em_labelled else {})}
    problem = aligner.pose(labels)
    group = group_tracks(show, settings, hints)

    def naming(fit: Fit) -> Naming:
        return Naming(show.names, aligner.probability(labels, problem, fit), group, seeds=tuple(sorted(labels)))

    fits = aligner.learner.iterate(problem)
    if _needs_trainer(settings):
        return naming(_last_under_trainer(fits, naming, settings))
    return naming(fit_after(fits, settings.em_iterations))


def _needs_trainer(settings: NamingSettings) -> bool:
    """Importing Lightning takes longer than EM, so it is left out unless there is something for it to do."""
    wants_log = settings.logger != "none" and ("logger" in settings.model_fields_set or scorer() is not None)
    return bool(solver_arguments(settings)) or (wants_log and settings.output is not None)


def _last_under_trainer(fits: Iterator[Fit], naming: Callable[[Fit], Naming], settings: NamingSettings) -> Fit:
    from facenamer.naming.solving import Solving, solve

    last = next(fits)

    def steps() -> Iterator[Step]:
        nonlocal last
        for last in fits:
            yield Step({"log_likelihood": last.log_likelihoods[-1]}, partial(naming, last))

    solve(Solving(steps()), settings, settings.em_iterations)
    return last

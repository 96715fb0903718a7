"""The steps of `method=mil`, in order: bags, tuning if asked for, the learner, and the SVMs that label."""

import copy
import logging
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.naming.checking import checked
from facenamer.naming.mil.labelling import label_tracks
from facenamer.naming.mil.losses import Loss
from facenamer.naming.mil.problem import Problem, build_problem
from facenamer.naming.steps import solver_arguments
from facenamer.progress import progress
from facenamer.settings.mil import MilSettings
from facenamer.settings.stages import NamingSettings
from facenamer.support.device import pick_device

log = logging.getLogger(__name__)

TUNING_CS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
TUNING_THRESHOLDS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5)


@checked
def name_tracks(show: Show, settings: NamingSettings, hints: Hints) -> Naming:
    from facenamer.naming.grouping import group_tracks

    answers = tuning_answers(show, settings, hints)
    problem = build_problem(show, hints, settings.part("bagging").function(), pick_device(settings.device))
    group = group_tracks(show, settings, hints)
    if problem is None:
        log.warning("Too few mentions for method=mil: no name has both a positive and a negative bag")
        return Naming(show.names, np.eye(len(show.names))[np.full(show.track_count, -1)], group)

    tuned = tune(problem, answers, settings) if answers else settings
    learner = make_learner(problem, tuned)

    def naming() -> Naming:
        probability = label_tracks(problem, instance_scores(learner, problem), tuned)
        return Naming(show.names, probability.cpu().numpy(), group, seeds=tuple(answers))

    if settings.output or settings.mil_resume or solver_arguments(settings):
        from facenamer.naming.mil.training import train  # Lightning takes seconds to import

        train(learner, problem, naming, tuned)
    else:
        list(islice(learner.rounds(problem.bags, problem.labels), settings.mil_rounds))
    return naming()


def make_learner(problem: Problem, settings: MilSettings) -> Loss:
    features = problem.bags.features
    with torch.random.fork_rng([]):  # a loss of one's own may start at random
        torch.default_generator.manual_seed(settings.seed)
        learner = settings.part("loss").build(dim=features.shape[1], classes=problem.labels.shape[1])
    return copy.deepcopy(learner).to(features.device)  # a module that the user handed over stays untrained


@torch.no_grad()
def instance_scores(learner: Loss, problem: Problem) -> Tensor:
    """[name, instance]"""
    return learner.instance_scores(problem.bags.features).T


def tuning_answers(show: Show, settings: MilSettings, hints: Hints) -> dict[int, int]:
    """By row of the episode that `mil_tune_on` names: the index of its true name, or -1 if the cast lacks it."""
    if settings.mil_tune_on is None:
        return {}
    index = {"first": 0} | {episode.id: i for i, episode in enumerate(show.episodes)}
    if settings.mil_tune_on not in index:
        raise InputError(f"mil_tune_on={settings.mil_tune_on}: no such episode; the first is {show.episodes[0].id}")
    true_name = show.name_indices(hints.truth).tolist()
    is_tuned_on = show.track_episode == index[settings.mil_tune_on]
    answers = {row: true_name[row] for row in hints.truth if is_tuned_on[row]}
    if not answers:
        raise InputError(f"mil_tune_on={settings.mil_tune_on}: needs a truth= file that names tracks of that episode")
    return answers


def tune(problem: Problem, answers: dict[int, int], settings: NamingSettings) -> NamingSettings:
    """The settings whose C and threshold name most of the answers right. The given ones win a tie."""
    rows, names = torch.tensor(list(answers.items()), device=problem.labels.device).T
    given_c = settings.part("loss").arguments.get("c")
    cs = [{}] if given_c is None else [{"loss.c": c} for c in dict.fromkeys((given_c, *TUNING_CS))]
    thresholds = dict.fromkeys((settings.mil_threshold, *TUNING_THRESHOLDS))
    trials: list[tuple[int, NamingSettings]] = []  # how many are right, and with what
    with progress("Tuning", len(cs) * len(thresholds), "fit") as advance:
        for c in cs:
            with_c = settings.changed(**c)
            learner = make_learner(problem, with_c)
            list(islice(learner.rounds(problem.bags, problem.labels), settings.mil_rounds))
            scores = instance_scores(learner, problem)
            for threshold in thresholds:
                trial = with_c.changed(mil_threshold=threshold)
                given = label_tracks(problem, scores, trial).argmax(dim=1)
                trials.append((int((given[rows] == names).sum()), trial))
                advance(1)
    _, best = max(trials, key=lambda trial: trial[0])
    best_c = best.part("loss").arguments.get("c", best.mil_c)
    log.info("Tuned on %d tracks: mil_c=%g mil_threshold=%g", len(answers), best_c, best.mil_threshold)
    return best

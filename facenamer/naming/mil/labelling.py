"""From a multiple-instance learner's scores to a name for every track (Haurilet et al. 2016, section 3.3)."""

import torch
from torch import Tensor

from facenamer.naming.mil.problem import Problem
from facenamer.naming.svm import TINY, balanced_hinges, fit_svms, shares
from facenamer.settings.mil import MilSettings

KNOWN_WEIGHT = 10.0  # a face that the user named, against one that the bags suggest
TEMPERATURE = 0.4  # of the softmax over SVM scores, whose margins are at ±1


def mine(problem: Problem, score: Tensor, threshold: float) -> tuple[Tensor, Tensor]:
    """[name, instance] each: the positive and the negative training weights, from scores [name, instance]."""
    is_known = problem.known.any(dim=0)
    in_bags = problem.bags.chosen(problem.labels != 0).count() > 0
    # The losses' scores differ in scale and offset, and with C, so the threshold is on their z-scores.
    share = shares(in_bags.to(score.dtype))
    centred = score - (share * score).sum(dim=1, keepdim=True)
    spread = (share * centred.square()).sum(dim=1, keepdim=True).sqrt()
    is_above = in_bags & ~is_known & (centred > threshold * spread + TINY)
    # A name with known faces and no bags is set against every other track.
    is_below = (in_bags | ~in_bags.any(dim=1, keepdim=True)) & ~is_known & ~is_above
    positive = is_above + KNOWN_WEIGHT * problem.known
    negative = is_below + KNOWN_WEIGHT * (is_known * (1 - problem.known))
    return positive, negative * positive.any(dim=1, keepdim=True)


def label_tracks(problem: Problem, score: Tensor, settings: MilSettings) -> Tensor:
    """[track, name], probabilities from an SVM for each name that has positives. `unknown` is the last name."""
    positive, negative = mine(problem, score, settings.mil_threshold)
    svms = fit_svms(problem.bags.features, balanced_hinges(positive, negative, settings.mil_svm_c))
    is_trained = positive.any(dim=1)
    if not is_trained.any():
        return torch.eye(len(positive), device=score.device)[-1].expand(problem.track_count, -1)
    final = svms.scores(problem.bags.features[: problem.track_count]).masked_fill(~is_trained, -torch.inf)
    # Balanced SVMs know nothing of screen time, so a name said once would take as many tracks as a lead.
    prior = (problem.labels > 0).sum(dim=0) + KNOWN_WEIGHT * problem.known.sum(dim=1)
    probability = (final / TEMPERATURE + settings.mil_prior * prior.clamp(min=1).log()).softmax(dim=1)
    if settings.mil_unknown_below is not None:
        rejected = ((settings.mil_unknown_below - final.amax(dim=1)) / TEMPERATURE).sigmoid()
        probability *= 1 - rejected[:, None]
        probability[:, -1] += rejected
    return probability

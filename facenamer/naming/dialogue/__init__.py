"""The default namer: decide who is the same person, read what the dialogue says of each, and name them jointly."""

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Naming, Show
from facenamer.footage import Ints
from facenamer.naming.dialogue.assignment import NOBODY, assign
from facenamer.naming.dialogue.clues import gather_clues
from facenamer.naming.dialogue.explain import find_reasons, find_speakers
from facenamer.naming.dialogue.faces import blend, find_neighbours, resemblance
from facenamer.naming.dialogue.priors import Prior
from facenamer.naming.dialogue.scores import Evidence
from facenamer.naming.dialogue.weights import load_weights
from facenamer.naming.grouping import find_grouping
from facenamer.naming.grouping.constraints import speaks_for_group, typicality
from facenamer.naming.grouping.looks import Grouping
from facenamer.settings import Settings

STUBBORN = 0.9  # a name this likely does not yield to labels at the rim of its group
SAME_APPEARANCE = 0.98  # that a track is the same person as a labelled one of its appearance


def name_tracks(show: Show, settings: Settings, hints: Hints) -> Naming:
    weights = load_weights(settings.dialogue_weights)
    grouping = find_grouping(show, settings, hints)
    clues = gather_clues(show, grouping.group, weights)
    evidence = Evidence(clues, len(show.cast), weights)
    resembles = resemblance(grouping, hints.exemplars, show.names, settings.group_threshold)
    prior = Prior(grouping, screen_time(show, grouping), clues, torch.from_numpy(resembles).float(), weights)

    labelled = np.array(list(hints.labels), dtype=int)
    label = np.array([show.names.index(name) for name in hints.labels.values()], dtype=int)
    given = _labelled_groups(grouping, labelled, label, evidence, prior)
    of_group = assign(evidence, prior, given)

    probability = blend(find_neighbours(grouping), of_group, weights).numpy()
    # The user has spoken for these appearances, so other groups' looks no longer pull at them.
    pinned = np.unique(grouping.appearance[list(hints.groups)])
    probability[pinned] = of_group.numpy()[grouping.appearance_group[pinned]]
    shown = grouping.appearance[labelled]
    probability[shown] = SAME_APPEARANCE * np.eye(len(show.names))[label] + (1 - SAME_APPEARANCE) * probability[shown]

    best = of_group.argmax(1)
    reasons = find_reasons(evidence, best.masked_fill(best == len(show.cast), NOBODY), show.names)
    speakers = find_speakers(show, clues, of_group)
    return Naming(show.names, probability[grouping.appearance], grouping.group.copy(), reasons, speakers)


def screen_time(show: Show, grouping: Grouping) -> Tensor:
    """[group], in seconds."""
    return torch.from_numpy(np.bincount(grouping.group, show.column("end_s") - show.column("start_s"))).float()


def _labelled_groups(grouping: Grouping, labelled: Ints, label: Ints, evidence: Evidence, prior: Prior) -> Tensor:
    """[group]: the name that its labels give it, or NOBODY. No group holds two different labels."""
    given = torch.full((grouping.count,), NOBODY)
    if not len(labelled):
        return given
    group, typical = grouping.group[labelled], typicality(grouping)[labelled]
    doubtful = torch.tensor(
        [g for g in np.unique(group) if not speaks_for_group(typical[group == g])], dtype=torch.long
    )
    given[group] = torch.from_numpy(label)
    if len(doubtful):
        sure, best = assign(evidence, prior, given.index_fill(0, doubtful, NOBODY))[doubtful, :-1].max(1)
        given[doubtful[(sure > STUBBORN) & (best != given[doubtful])]] = NOBODY
    return given

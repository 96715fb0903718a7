"""The default namer: decide who is the same person, read what the dialogue says of each, and name them jointly.

1. `grouping`, `splitting`: who looks like whom.
2. `conversation`: who speaks each line, and to whom.
3. `evidence`, `clues`: each name that is said or tagged, and at whom it points.
4. `likelihood`, `prior`: how well a set of groups would do as one name's faces.
5. `assignment`: names for groups.
6. `membership`, `attribution`: names for tracks, and for lines.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Naming, Show
from facenamer.footage import Ints
from facenamer.naming.dialogue.attribution import attribute_lines
from facenamer.naming.dialogue.evidence import BUILT_IN, Evidence
from facenamer.naming.dialogue.explain import find_reasons
from facenamer.naming.dialogue.likelihood import NOBODY
from facenamer.naming.dialogue.membership import MembershipWeights, of_tracks
from facenamer.naming.dialogue.outsiders import outsiders_as_unknown, with_outsiders, without_outsiders
from facenamer.naming.dialogue.problem import Problem, group_and_read
from facenamer.naming.dialogue.weights import Weights, load_weights
from facenamer.naming.grouping.constraints import speaks_for_group, typicality
from facenamer.naming.grouping.looks import Grouping
from facenamer.settings.dialogue import DialogueSettings

STUBBORN = 0.9  # a name this likely does not yield to labels at the rim of its group
SAME_APPEARANCE = 0.98  # that a track is the same person as a labelled one of its appearance


def name_tracks(show: Show, settings: DialogueSettings, hints: Hints, evidence: Sequence[Evidence] = ()) -> Naming:
    """`evidence` is further kinds, beside the built-in ones."""
    return name_with(show, settings, hints, load_weights(settings.dialogue_weights), evidence)


def name_with(
    show: Show, settings: DialogueSettings, hints: Hints, weights: Weights, evidence: Sequence[Evidence] = ()
) -> Naming:
    naming = _name_everybody(with_outsiders(show), len(show.cast), settings, hints, weights, evidence)
    return without_outsiders(naming, show.names)


@torch.no_grad()
def _name_everybody(
    show: Show, in_cast: int, settings: DialogueSettings, hints: Hints, weights: Weights, evidence: Sequence[Evidence]
) -> Naming:
    """The show's first `in_cast` characters are no outsiders."""
    grouping, clues = group_and_read(show, settings, hints, weights, (*BUILT_IN, *evidence))
    problem = Problem.of(show, grouping, clues, settings, hints)
    labelled = np.array(list(hints.labels), dtype=int)
    label = np.array([show.names.index(name) for name in hints.labels.values()], dtype=int)
    given = _labelled_groups(problem, grouping, labelled, label, weights)
    assignment = problem.assignment(weights, given)
    of_group = assignment.probability()

    shares = problem.neighbours.shares(MembershipWeights(**weights["membership"]))
    # The user has spoken for these appearances, so other groups' looks no longer pull at them.
    is_pinned = np.isin(grouping.appearance, grouping.appearance[list(hints.groups)])
    shares[torch.from_numpy(is_pinned)] = torch.eye(shares.shape[1])[0]
    probability = of_tracks(problem.neighbours, shares, of_group).numpy()
    appearance_label = np.full(len(grouping.appearance_group), NOBODY)
    appearance_label[grouping.appearance[labelled]] = label
    (shown,) = np.nonzero(appearance_label[grouping.appearance] != NOBODY)
    probability[shown] *= 1 - SAME_APPEARANCE
    probability[shown, appearance_label[grouping.appearance[shown]]] += SAME_APPEARANCE

    extra = problem.is_extra(torch.from_numpy(outsiders_as_unknown(of_group.numpy(), in_cast)), weights)
    known_voices = hints.exemplars.voices if hints.exemplars else None
    speakers, turns = attribute_lines(show, assignment.likelihood, of_group, known_voices)
    return Naming(
        show.names,
        probability,
        grouping.group.copy(),
        reasons=find_reasons(assignment.likelihood, of_group, show.names),
        speakers=speakers,
        turns=turns,
        extra=extra.masked_fill(given != NOBODY, 1).numpy()[grouping.group],
    )


def _labelled_groups(problem: Problem, grouping: Grouping, labelled: Ints, label: Ints, weights: Weights) -> Tensor:
    """[group]: the name that its labels give it, or NOBODY. No group holds two different labels."""
    given = torch.full((grouping.count,), NOBODY)
    if not len(labelled):
        return given
    group = grouping.group[labelled]
    typical = typicality(grouping)[labelled]
    given[group] = torch.from_numpy(label)
    at_the_rim = [each for each in np.unique(group) if not speaks_for_group(typical[group == each])]
    if at_the_rim and problem.clues.names:
        doubtful = torch.tensor(at_the_rim)
        unlabelled = problem.assignment(weights, given.index_fill(0, doubtful, NOBODY)).probability()
        sure, best = unlabelled[doubtful, :-1].max(1)
        given[doubtful[(sure > STUBBORN) & (best != given[doubtful])]] = NOBODY
    return given

"""One show, worked through as far as the weights of the conversation alone decide, and its solution under the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from facenamer.episode import Hints, Show
from facenamer.naming.dialogue.aliases import with_aliases_merged
from facenamer.naming.dialogue.assignment import Assignment
from facenamer.naming.dialogue.clues import Clues, gather_clues
from facenamer.naming.dialogue.evidence import BUILT_IN, INTRODUCTION, Evidence
from facenamer.naming.dialogue.likelihood import NOBODY
from facenamer.naming.dialogue.membership import ExtraWeights, Neighbours, is_extra
from facenamer.naming.dialogue.prior import Candidates, track_seconds
from facenamer.naming.dialogue.resemblance import resemblance
from facenamer.naming.dialogue.splitting import split_by_text
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping import find_grouping
from facenamer.naming.grouping.looks import Grouping
from facenamer.script import Character
from facenamer.settings.dialogue import DialogueSettings

SPLITTING_ROUNDS = 2


def group_and_read(
    show: Show, settings: DialogueSettings, hints: Hints, weights: Weights, evidence: Sequence[Evidence] = BUILT_IN
) -> tuple[Grouping, Clues]:
    """The groups, as the text splits them, and the clues that point at them."""
    grouping = find_grouping(show, settings, hints)
    clues = gather_clues(show, grouping.group, weights, evidence)
    for _ in range(SPLITTING_ROUNDS):
        split = split_by_text(show, grouping, clues, fixed=grouping.group[list(hints.groups)])
        if split is grouping:
            break
        grouping = split
        clues = gather_clues(show, grouping.group, weights, evidence)
    return grouping, clues


@dataclass(frozen=True, eq=False)
class Problem:
    clues: Clues
    candidates: Candidates
    neighbours: Neighbours
    cast: tuple[Character, ...]

    @classmethod
    def of(cls, show: Show, grouping: Grouping, clues: Clues, settings: DialogueSettings, hints: Hints) -> "Problem":
        resembles = torch.from_numpy(resemblance(grouping, hints.exemplars, show.names, settings.group_threshold))
        candidates = Candidates.of(show, grouping, clues, resembles.float())
        return cls(clues, candidates, Neighbours.of(grouping, track_seconds(show)), show.cast)

    def assignment(self, weights: Weights, given: Tensor | None = None) -> Assignment:
        """With the forms of address and the aliases settled. `given` is as in Assignment."""
        given = torch.full((self.clues.groups,), NOBODY) if given is None else given
        assignment = Assignment.start(self.candidates, self.clues, weights, given).with_forms_settled()
        return with_aliases_merged(assignment, self.cast)

    def is_extra(self, of_group: Tensor, weights: Weights) -> Tensor:
        """[group], as in membership.py."""
        has_cast_list = bool(self.candidates.is_listed.any())
        lines = self.clues.base[:, INTRODUCTION] * self.clues.places[:, INTRODUCTION].sum()  # its places are all lines
        return is_extra(self.candidates.seconds, lines, of_group, has_cast_list, ExtraWeights(**weights["extra"]))

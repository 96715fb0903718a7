"""Merging names that were found in the dialogue and point at one face: Ned and Eddard, or a name and a nickname."""

from dataclasses import replace

import torch

from facenamer.naming.dialogue.assignment import Assignment

SAME_FACE = 0.6  # the probability that two names would pick one group, if each could choose by itself


@torch.no_grad()
def with_aliases_merged(assignment: Assignment) -> Assignment:
    """The name with the stronger claim on the face takes over the other's clues. A listed name is never given up."""
    clues, is_listed = assignment.clues, assignment.candidates.is_listed
    if is_listed.all():
        return assignment
    options = assignment.options(assignment.given, pairs=False)
    wish, slot = options.score.softmax(1)[:, 1:].max(1)
    group = options.candidate.gather(1, slot[:, None])[:, 0]
    claim = options.score[:, 1:].max(1).values - options.score[:, 0]
    same = (group[:, None] == group) & (wish[:, None] * wish > SAME_FACE)
    rank = claim + is_listed * (claim.max() - claim.min() + 1)
    strongest = torch.where(same, rank, -torch.inf).argmax(1)
    becomes = torch.where(same.any(1) & ~is_listed, strongest, torch.arange(clues.names))
    merged = replace(clues, said=replace(clues.said, name=becomes[clues.said.name]))
    return replace(assignment, likelihood=replace(assignment.likelihood, clues=merged))

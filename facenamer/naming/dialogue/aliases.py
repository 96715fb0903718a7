"""Merging names that were found in the dialogue and point at one face: Ned and Eddard, or a name and a nickname.

A name that wants a face which another name holds is either an alias of that name, or belongs elsewhere: to a face
that is still free, or to none. Its scores give the odds between the two, and the names themselves give the prior.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.assignment import Assignment
from facenamer.script import Character

# Log odds that two names are one person's. Talk of somebody points at their companions too, so strangers need much.
STRANGERS = -5.0
AKIN = 0.0  # with a word or the first two letters in common, or where one is only a title and a surname


@torch.no_grad()
def with_aliases_merged(assignment: Assignment, cast: Sequence[Character]) -> Assignment:
    """The name that comes first in the cast takes over the other's clues. Two listed names are never merged."""
    clues = assignment.clues
    if all(character.listed for character in cast):
        return assignment
    named = assignment.rough_probability()[:, :-1]  # [group, name]
    options = assignment.options(assignment.given, pairs=False)
    name = torch.arange(clues.names)
    share, holder = (each[options.candidate] for each in named.max(1))  # [name, slot]
    free = 1 - named.sum(1)[options.candidate] + named[options.candidate, name[:, None]]
    score = options.score[:, 1:] - options.score[:, :1]
    elsewhere = torch.nn.functional.pad(score + free.clamp(min=1e-9).log(), (0, 1))[:, None]  # [name, 1, slot + none]
    is_same_slot = torch.eye(score.shape[1], score.shape[1] + 1, dtype=torch.bool)
    log_odds = score - elsewhere.masked_fill(is_same_slot, -torch.inf).logsumexp(-1)
    best, slot = (log_odds + share.log() + _prior(cast).gather(1, holder)).max(1)
    other = torch.where(best > 0, holder[name, slot], name)
    becomes = name.scatter_reduce(0, torch.maximum(name, other), torch.minimum(name, other), "amin")
    merged = replace(clues, said=replace(clues.said, name=becomes[becomes][clues.said.name]))
    return replace(assignment, likelihood=replace(assignment.likelihood, clues=merged))


def _prior(cast: Sequence[Character]) -> Tensor:
    """[name, name], in log odds."""
    words = [set(" ".join((each.name, *each.aliases)).casefold().split()) for each in cast]
    opening = np.array([each.name[:2].casefold() for each in cast])
    is_titled = np.array([each.is_only_titled for each in cast])
    is_akin = np.array([[not one.isdisjoint(other) for other in words] for one in words])
    is_akin |= (opening[:, None] == opening) | (is_titled[:, None] != is_titled)
    female = torch.tensor([each.female for each in cast])
    same_sex = female[:, None] * female + (1 - female[:, None]) * (1 - female)
    prior = torch.from_numpy(np.where(is_akin, AKIN, STRANGERS)).float() + (2 * same_sex).log()
    # Whoever comes later gives way, so that must not be a listed name.
    is_listed = torch.tensor([each.listed for each in cast])
    later = torch.maximum(*torch.meshgrid(*[torch.arange(len(cast))] * 2, indexing="ij"))
    return prior.masked_fill(is_listed[later], -torch.inf).fill_diagonal_(-torch.inf)

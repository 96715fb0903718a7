"""Merging names that were found in the dialogue and point at one face: Ned and Eddard, or a name and a nickname.

A name that wants a face which another name holds is either an alias of that name, or belongs elsewhere: to a face
that is still free, or to none. Its scores give the odds between the two, and the names themselves give the prior.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from facenamer.naming.dialogue.assignment import Assignment
from facenamer.naming.dialogue.clues import Clues
from facenamer.script import Character

# Log odds that two names are one person's. Talk of somebody points at their companions too, so strangers need much.
STRANGERS = -8.0
PART = 0.0  # Lee and Ann Lee
TITLED = -1.5  # Mrs. Lee and a woman whose first name is said, which is true of many a Mrs. Lee


@torch.no_grad()
def with_aliases_merged(assignment: Assignment, cast: Sequence[Character]) -> Assignment:
    """One of two names takes over the other's clues. Two listed names are never merged."""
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
    # Both must want it, or a name that is only talked about would take a face over from its weakly named owner.
    of_groups = torch.full(named.T.shape, -torch.inf).scatter(1, options.candidate, log_odds)
    log_odds = torch.minimum(log_odds, of_groups[holder, options.candidate])
    best, slot = (log_odds + share.log() + _prior(cast, clues).gather(1, holder)).max(1)
    other = torch.where(best > 0, holder[name, slot], name)
    in_order = _precedence(assignment, cast)
    place = in_order.argsort()
    earlier, later = torch.stack([place, place[other]]).aminmax(dim=0)
    moves_to = name.scatter_reduce(0, later, earlier, "amin")  # [place]
    becomes = in_order[moves_to[moves_to]][place]
    merged = replace(clues, said=replace(clues.said, name=becomes[clues.said.name]))
    return replace(assignment, likelihood=replace(assignment.likelihood, clues=merged))


def _prior(cast: Sequence[Character], clues: Clues) -> Tensor:
    """[name, name], in log odds."""
    words = [set(each.name.casefold().split()) for each in cast]
    is_part = torch.tensor([[one <= other or other <= one for other in words] for one in words])
    is_titled = torch.tensor([each.is_only_titled for each in cast])
    is_listed = torch.tensor([each.listed for each in cast])
    female = torch.tensor([each.female for each in cast])
    same_sex = female[:, None] * female + (1 - female[:, None]) * (1 - female)
    prior = torch.where(is_part, PART, torch.where(is_titled[:, None] != is_titled, TITLED, STRANGERS))
    # Names that share a form have the same clues, and so want the same faces. forms.py decides between those.
    is_barred = (is_listed[:, None] & is_listed) | (_share_a_form(clues) & ~is_part)
    return (prior + (2 * same_sex).log()).masked_fill(is_barred, -torch.inf).fill_diagonal_(-torch.inf)


def _share_a_form(clues: Clues) -> Tensor:
    """[name, name]"""
    said = clues.said[clues.said.form >= 0]
    forms, form = said.form.unique(return_inverse=True)
    fits = torch.zeros(clues.names, len(forms)).index_put((said.name, form), torch.tensor(1.0))
    return fits @ fits.T > 0


def _precedence(assignment: Assignment, cast: Sequence[Character]) -> Tensor:
    """[place]: the names in order: the listed ones, the others by how often they are said, and mere titles."""
    said = assignment.likelihood.count.sum(1).tolist()
    keys = [(not each.listed, each.is_only_titled, -count) for each, count in zip(cast, said, strict=True)]
    return torch.tensor(sorted(range(len(cast)), key=keys.__getitem__))

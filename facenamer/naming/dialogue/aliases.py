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
from facenamer.naming.dialogue.evidence import ADDRESS
from facenamer.naming.dialogue.name_pairs import NamePairs
from facenamer.naming.dialogue.namesakes import Namesakes
from facenamer.script import Character

LEAST_SHARE = 0.1  # of a face that namesakes share


@torch.no_grad()
def with_aliases_merged(assignment: Assignment, cast: Sequence[Character]) -> Assignment:
    """One of two names takes over the other's clues. Two listed names are never merged."""
    clues = assignment.clues
    if all(character.listed and not character.is_only_titled for character in cast):
        return assignment
    pairs = NamePairs(cast)
    # Names that share a form have the same clues, and so want the same faces. forms.py decides between those.
    prior = pairs.log_odds().masked_fill(_share_a_form(clues) & ~pairs.is_part, -torch.inf)
    holder = _with_shared_faces(_holders(assignment, prior), assignment.namesakes, pairs.is_part & prior.isfinite())
    becomes = _survivors(holder, pairs, assignment.likelihood.count)
    merged = replace(clues, said=replace(clues.said, name=becomes[clues.said.name]))
    likelihood = replace(assignment.likelihood, clues=merged)
    return replace(assignment, likelihood=likelihood, namesakes=assignment.namesakes.after_merging(becomes))


def _holders(assignment: Assignment, prior: Tensor) -> Tensor:
    """[name]: the name that holds the face which it wants, or else itself. `prior` is [name, name], in log odds."""
    named = assignment.rough_probability()[:, :-1]  # [group, name]
    options = assignment.options(assignment.given, pairs=False)
    name = torch.arange(len(prior))
    share, holder = (each[options.candidate] for each in named.max(1))  # [name, slot]
    free = 1 - named.sum(1)[options.candidate] + named[options.candidate, name[:, None]]
    score = options.score[:, 1:] - options.score[:, :1]
    elsewhere = torch.nn.functional.pad(score + free.clamp(min=1e-9).log(), (0, 1))[:, None]  # [name, 1, slot + none]
    is_same_slot = torch.eye(score.shape[1], score.shape[1] + 1, dtype=torch.bool)
    log_odds = score - elsewhere.masked_fill(is_same_slot, -torch.inf).logsumexp(-1)
    # Both must want it, or a name that is only talked about would take a face over from its weakly named owner.
    of_groups = torch.full(named.T.shape, -torch.inf).scatter(1, options.candidate, log_odds)
    log_odds = torch.minimum(log_odds, of_groups[holder, options.candidate])
    best, slot = (log_odds + share.log() + prior.gather(1, holder)).max(1)
    return torch.where(best > 0, holder[name, slot], name)


def _with_shared_faces(holder: Tensor, namesakes: Namesakes, may_merge: Tensor) -> Tensor:
    """Lee and Ann Lee are one if nothing tells which of them a face is. `may_merge` is [name, name]."""
    likeliest = namesakes.share.argmax(1)
    face, name = torch.where((namesakes.share > LEAST_SHARE) & may_merge[likeliest])
    return holder.index_put((name,), likeliest[face]).index_put((likeliest[face],), likeliest[face])


def _share_a_form(clues: Clues) -> Tensor:
    """[name, name]"""
    said = clues.said[clues.said.form >= 0]
    forms, form = said.form.unique(return_inverse=True)
    fits = torch.zeros(clues.names, len(forms)).index_put((said.name, form), torch.tensor(1.0))
    return fits @ fits.T > 0


def _survivors(holder: Tensor, pairs: NamePairs, count: Tensor) -> Tensor:
    """[name]: the name that each becomes. `count` is [name, kind], of clues.

    The holder's name stays, so that a wrong merge costs a guest's name and never a lead's. It yields only to a listed
    name, and to one that is a better name for the same person.
    """
    name = torch.arange(len(holder))
    holder = torch.where(holder[holder] == holder, holder, name)  # one that is itself an alias takes none
    is_better = pairs.is_better(times_said=count.sum(1), times_called=count[:, ADDRESS])
    claim = 4 * pairs.is_listed + 2 * is_better[name, holder] + (holder == name)
    survivor = torch.where(holder[:, None] == holder, claim, -1).argmax(1)
    return torch.where(pairs.is_listed, name, survivor)

"""Merging names that were found in the dialogue and point at one face: Ned and Eddard, or a name and a nickname.

A name that wants a face which another name holds is either an alias of that name, or belongs elsewhere: to a face
that is still free, or to none. Its scores give the odds between the two, and the names themselves give the prior.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.assignment import Assignment
from facenamer.naming.dialogue.clues import Clues
from facenamer.script import Character

# Log odds that two names are one person's. Talk of somebody points at their companions too, so strangers need much.
STRANGERS = -8.0
SOUND_ALIKE = -2.0
PART = 0.0  # Lee and Ann Lee
TITLED = -1.5  # Mrs. Lee and a woman whose first name is said, which is true of many a Mrs. Lee
_UNSOUNDED = re.compile(r"[aeiouy]|(.)(?=\1)|s$")  # vowels, a doubled letter, and a pet name's ending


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
    becomes = _survivors(other, cast)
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
    is_first_name = torch.tensor([each.is_first_name for each in cast])
    # Two people who are always together point at each other's faces, however much they are named.
    prior = torch.where(is_first_name[:, None] & is_first_name, -torch.inf, STRANGERS)
    prior[_sound_alike(cast)] = SOUND_ALIKE
    prior[is_titled[:, None] != is_titled] = TITLED
    prior[is_part] = PART
    # Names that share a form have the same clues, and so want the same faces. forms.py decides between those.
    is_barred = (is_listed[:, None] & is_listed) | (_share_a_form(clues) & ~is_part)
    return (prior + (2 * same_sex).log()).masked_fill(is_barred, -torch.inf).fill_diagonal_(-torch.inf)


def _share_a_form(clues: Clues) -> Tensor:
    """[name, name]"""
    said = clues.said[clues.said.form >= 0]
    forms, form = said.form.unique(return_inverse=True)
    fits = torch.zeros(clues.names, len(forms)).index_put((said.name, form), torch.tensor(1.0))
    return fits @ fits.T > 0


def _sound_alike(cast: Sequence[Character]) -> Tensor:
    """[name, name]: they open alike, and one's consonants open the other's, as with Ellie and Eleanor."""
    words = [each.name.casefold() for each in cast]
    consonants = [_UNSOUNDED.sub("", word) for word in words]
    opens = torch.tensor([[other.startswith(one) for other in consonants] for one in consonants])
    opening = torch.from_numpy(np.unique([word[:2] for word in words], return_inverse=True)[1])
    return (opens | opens.T) & (opening[:, None] == opening)


def _survivors(holder: Tensor, cast: Sequence[Character]) -> Tensor:
    """[name]: the name that each becomes, given the one [name] that holds the face which it wants.

    The holder's name stays, so that a wrong merge costs a guest's name and never a lead's. It yields only to a listed
    name, and to the proper name behind a title or a pet name.
    """
    name = torch.arange(len(cast))
    holder = torch.where(holder[holder] == holder, holder, name)  # one that is itself an alias takes none
    is_listed = torch.tensor([each.listed for each in cast])
    is_titled = torch.tensor([each.is_only_titled for each in cast])
    is_first_name = torch.tensor([each.is_first_name for each in cast])
    is_behind_pet_name = _sound_alike(cast)[name, holder] & is_first_name & ~is_first_name[holder]
    is_proper = is_behind_pet_name | (is_titled[holder] & ~is_titled)
    claim = 4 * is_listed + 2 * is_proper + (holder == name)
    survivor = torch.where(holder[:, None] == holder, claim, -1).argmax(1)
    return torch.where(is_listed, name, survivor)

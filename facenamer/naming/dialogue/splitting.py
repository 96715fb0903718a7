"""Letting the text split a group of look-alikes.

Each clue that clearly points at a group votes for its name in the appearance that is on screen nearest in time. Where
some appearances vote for one name and others for a second, the group is split if the votes say so more strongly than
the faces deny it.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from facenamer.episode import Show
from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.evidence import ACTION, TALK
from facenamer.naming.grouping.linkage import members, renumber
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.plda import Means, Plda

CLEAR = 0.6  # the least chance with which a clue votes
VOTE = 1.0  # its log likelihood ratio: about one such clue in four points at a listener
LEAST_GAIN = 5.0  # the log odds against two people in one group, before faces and votes
HOME = 0.5  # of the second name's votes must be in this group, or it is somebody else's name
ROUNDS = 2


def split_by_text(show: Show, grouping: Grouping, clues: Clues, fixed: Ints) -> Grouping:
    """The same grouping if nothing is split. The groups `fixed` are left whole."""
    votes = _votes(show, grouping, clues)
    own = grouping.appearance_group
    of_groups = sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own))))) @ votes
    everywhere = votes.sum(axis=0)
    contested = np.flatnonzero((of_groups * VOTE > LEAST_GAIN).sum(axis=1) > 1)
    rows_of = members(own)
    is_second = np.zeros(len(own), bool)
    for group in np.setdiff1d(contested, fixed):
        rows = rows_of[group]
        total = of_groups[[group]].toarray()[0]
        first = total.argmax()
        at_home = np.where(total > HOME * everywhere, total, 0)
        at_home[first] = 0
        if at_home.any():
            lead = votes[rows][:, [at_home.argmax(), first]].toarray() @ [VOTE, -VOTE]
            is_second[rows] = _second_person(grouping.plda, grouping.appearance_means[rows], lead)
    if not is_second.any():
        return grouping
    return replace(grouping, group=renumber(grouping.group * 2 + is_second[grouping.appearance]))


def _second_person(plda: Plda, appearances: Means, lead: Floats) -> Bools:
    """[appearance], where `lead` [appearance] is the log odds of the second name against the first, by the votes."""
    nobody = np.zeros(len(lead), bool)
    is_second = lead > VOTE
    for _ in range(ROUNDS):
        if is_second.all() or not is_second.any():
            return nobody
        part = is_second.astype(int)
        people = appearances.pooled(part)
        at_home = plda.at_home(appearances, people, part)
        elsewhere = plda.log_ratio(people[1 - part], appearances)
        alone = np.bincount(part)[part] == 1
        by_face = np.where(alone, 0, np.where(is_second, at_home - elsewhere, elsewhere - at_home))
        is_second = by_face + lead > 0
    if is_second.all() or not is_second.any():
        return nobody
    one_face = plda.across_cut(appearances, is_second)
    by_votes = min(lead[is_second].sum(), -lead[~is_second].sum())
    return is_second if by_votes > LEAST_GAIN + max(one_face, 0) else nobody


def _votes(show: Show, grouping: Grouping, clues: Clues) -> sparse.csr_array:
    """[appearance, name]"""
    said = clues.said
    pointers = clues.pointers
    chance, slot = pointers.chance.max(1)
    voting = (chance > CLEAR) & (said.form < 0) & (said.kind != TALK) & (said.kind != ACTION)
    group = pointers.group.gather(1, slot[:, None])[voting, 0].numpy()
    middle_s = (show.column("start_s") + show.column("end_s")) / 2
    clue_s = pointers.time_s[voting].numpy()
    # One axis of time on which each group's tracks of each episode lie far from all others.
    apart_s = 4 * max(np.abs(middle_s).max(), np.abs(clue_s).max(initial=1))
    track_key = (grouping.group * len(show.episodes) + show.track_episode) * apart_s + middle_s
    clue_key = (group * len(show.episodes) + said.episode[voting].numpy()) * apart_s + clue_s
    order = np.argsort(track_key)
    borders = (track_key[order][1:] + track_key[order][:-1]) / 2
    appearance = grouping.appearance[order[np.searchsorted(borders, clue_key)]]
    shape = (len(grouping.appearance_group), clues.names)
    return sparse.csr_array((said.trust[voting].numpy(), (appearance, said.name[voting].numpy())), shape=shape)

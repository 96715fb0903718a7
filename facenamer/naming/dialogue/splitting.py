"""Letting the text split a group of look-alikes.

Each clue that clearly points at a group votes for its name in the appearance that is on screen nearest in time. Where
some appearances vote for one name and others for a second, votes and faces together decide whether it is two people.

A listener gets the votes of a speaker whose face is never found. But a listener also answers, and looks as ever.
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
ANSWER = 3.0  # votes for one name that a vote for the other undoes in the same appearance, which is then a conversation
FEW_VOTES = 3.0  # an appearance's further votes count less and less, since they share their mistakes
LEAST_VOTES = 2.0  # for a second name
HOME = 0.5  # of its votes must be in this group, or it is somebody else's name
LEAST_GAIN = 6.0  # the log odds against two people in one group, before faces and votes
ONE_ACTOR = 8.0  # the most that like faces say against two people, since one actor may play both
ROUNDS = 2


def split_by_text(show: Show, grouping: Grouping, clues: Clues, fixed: Ints) -> Grouping:
    """The same grouping if nothing is split. The groups `fixed` are left whole."""
    votes = _votes(show, grouping, clues)
    own = grouping.appearance_group
    of_groups = sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own))))) @ votes
    everywhere = votes.sum(axis=0)
    contested = np.flatnonzero((of_groups > LEAST_VOTES).sum(axis=1) > 1)
    rows_of = members(own)
    is_second = np.zeros(len(own), bool)
    for group in np.setdiff1d(contested, fixed):
        rows = rows_of[group]
        total = of_groups[[group]].toarray()[0]
        first = total.argmax()
        at_home = np.where(total > HOME * everywhere, total, 0)
        at_home[first] = 0
        if at_home.max() > LEAST_VOTES:
            for_first, for_second = votes[rows][:, [first, at_home.argmax()]].toarray().T
            is_second[rows] = _second_person(grouping.plda, grouping.appearance_means[rows], for_first, for_second)
    if not is_second.any():
        return grouping
    return replace(grouping, group=renumber(grouping.group * 2 + is_second[grouping.appearance]))


def _second_person(plda: Plda, appearances: Means, for_first: Floats, for_second: Floats) -> Bools:
    """[appearance], from the votes [appearance] for two names."""
    lead = VOTE * ((for_second - ANSWER * for_first).clip(0) - (for_first - ANSWER * for_second).clip(0))
    nobody = np.zeros(len(lead), bool)
    is_second = lead > VOTE
    if not (is_second.any() and (lead < 0).any()):
        return nobody
    # The votes alone choose the sides that are compared: sides that the faces chose would always differ.
    (voted,) = np.nonzero(is_second | (lead < 0))
    by_faces = plda.two_look_alikes(*appearances[voted].sides(is_second[voted])).item()
    for _ in range(ROUNDS if by_faces > -ONE_ACTOR else 0):  # one actor's face tells nothing of the part
        is_second = plda.odds_of_second_side(appearances, is_second) + lead > 0
        if is_second.all() or not is_second.any():
            return nobody
    counted = np.sign(lead) * FEW_VOTES * np.log1p(np.abs(lead) / FEW_VOTES)
    by_votes = min(counted[is_second].sum(), -counted[~is_second].sum())
    return is_second if by_votes + max(by_faces, -ONE_ACTOR) > LEAST_GAIN else nobody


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

"""Giving names to groups jointly.

Each name scores the sets of up to two groups from a short list, and the matching gives the marginals. Groups whose
name is then beyond doubt are settled, and the next pass frees their places on the short lists, for minor characters
and for further faces of the leads.

Subtitles may belong to another video. Names would then still fall on the likeliest faces, so the result counts only
as far as the places where names are said fit the picture better than chance.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.evidence import TALK
from facenamer.naming.dialogue.forms import first_meanings, settled_meanings
from facenamer.naming.dialogue.likelihood import NOBODY, Likelihood
from facenamer.naming.dialogue.listeners import without_listeners
from facenamer.naming.dialogue.matching import marginals, small_sets
from facenamer.naming.dialogue.namesakes import Namesakes
from facenamer.naming.dialogue.prior import IMPOSSIBLE, Candidates, Prior, PriorWeights
from facenamer.naming.dialogue.reach import held_reach, reach_of_sets
from facenamer.naming.dialogue.weights import Weights

SHORT_LIST = 12
PASSES = 2
FORM_ROUNDS = 3
FORMS_SETTLED = 0.05  # the largest change, in a round, of what a clue counts for
SETTLED = 0.97
TEXT_FITS = 3.0  # log odds, before any clue is read
LEAST_SAID = 0.1  # clues
LEAST_CALLED = 0.5


@dataclass(frozen=True, eq=False)
class Options:
    """The sets of groups that each name may add to those that it holds."""

    candidate: Tensor  # [name, slot]
    sets: Tensor  # [set, slot]
    before_places: Tensor  # [name, set], log scores by all but the places of the clues
    places: Tensor  # [name, set]

    @property
    def score(self) -> Tensor:
        return self.before_places + self.places


@dataclass(frozen=True, eq=False)
class Assignment:
    candidates: Candidates
    likelihood: Likelihood
    given: Tensor  # [group]: a name, or the number of names for unknown, where the user has said so; else NOBODY
    namesakes: Namesakes

    @classmethod
    def start(cls, candidates: Candidates, clues: Clues, weights: Weights, given: Tensor) -> "Assignment":
        return cls(candidates, Likelihood(clues, first_meanings(clues), weights), given, Namesakes.none(clues.names))

    @property
    def clues(self) -> Clues:
        return self.likelihood.clues

    @cached_property
    def _prior(self) -> Prior:
        weights = PriorWeights(**self.likelihood.weights.get("prior", {}))
        return Prior(self.candidates, self.clues, self.likelihood.count, weights)

    @cached_property
    def _in_play(self) -> Tensor:
        """[name, group]. Nobody is named only because a name of the cast is left over.

        A name that no list vouches for, and that is only ever talked about, may well be a place's.
        """
        count = self.likelihood.count
        is_person = self.candidates.is_listed | (count.sum(1) - count[:, TALK] > LEAST_CALLED)
        return (is_person & (count.sum(1) > LEAST_SAID))[:, None] | (self.candidates.resemblance > 0)

    @torch.no_grad()
    def with_forms_settled(self) -> "Assignment":
        assignment = self
        for _ in range(FORM_ROUNDS if (self.clues.said.form >= 0).any() else 0):
            before = assignment.likelihood.meanings
            named = assignment.rough_probability()[:, :-1]
            namesakes = assignment.namesakes.with_those_of(self.clues, named, self.given)
            meanings = settled_meanings(self.clues, before, namesakes.owner(named))
            assignment = replace(self, likelihood=replace(self.likelihood, meanings=meanings), namesakes=namesakes)
            if (meanings.size - before.size).abs().max() < FORMS_SETTLED:
                break
        return assignment

    def rough_probability(self) -> Tensor:
        """[group, name + unknown], with one face for each name."""
        return self._passes(passes=1, pairs=False)[0]

    def probability(self) -> Tensor:
        """[group, name + unknown]"""
        probability, support = self._passes()
        probability = self.namesakes.shared_out(probability)
        credence = (TEXT_FITS + support).sigmoid()
        if credence > 0.9999:
            return probability
        silent = replace(self.clues, said=self.clues.said[:0], pointers=self.clues.pointers[:0])
        without_text = Assignment.start(self.candidates, silent, self.likelihood.weights, self.given)
        return torch.lerp(without_text._passes()[0], probability, credence)

    def options(self, given: Tensor, pairs: bool = True) -> Options:
        prior = self._prior
        owner = given.masked_fill(given == self.clues.names, NOBODY)
        clues = without_listeners(self.clues, owner, torch.as_tensor(prior.weights.listener).sigmoid())
        likelihood = self.likelihood if clues is self.clues else replace(self.likelihood, clues=clues)
        usable = self._in_play & (given == NOBODY)
        held = held_reach(clues, owner)
        promise = prior.of_groups(owner, torch.arange(clues.groups)[None]) + likelihood.gains(held)
        candidate = promise.masked_fill(~usable, IMPOSSIBLE).topk(min(SHORT_LIST, clues.groups), dim=1).indices
        sets = small_sets(candidate.shape[1], pairs)
        how_often, places = likelihood.of_sets(reach_of_sets(clues, held, candidate, sets))
        each = prior.of_groups(owner, candidate).masked_fill(~usable.gather(1, candidate), IMPOSSIBLE)
        score = how_often + each @ sets.T
        if pairs:
            score = score + torch.nn.functional.pad(prior.of_pairs(owner, candidate), (1 + candidate.shape[1], 0))
        return Options(candidate, sets, score, places)

    def _passes(self, passes: int = PASSES, pairs: bool = True) -> tuple[Tensor, Tensor]:
        """The probabilities if the text belongs to the picture, and the log Bayes factor that it does."""
        names = self.clues.names
        groups = self.clues.groups
        given = self.given
        named = torch.zeros(groups, names + 1).scatter(1, given.masked_fill(given == NOBODY, names)[:, None], 1)[:, :-1]
        support = torch.tensor(0.0)
        for turn in range(passes if self._in_play.any() else 0):
            options = self.options(given, pairs)
            if not turn:
                support = (options.score.logsumexp(1) - options.before_places.logsumexp(1)).sum()
            chosen = marginals(options.score, options.candidate, options.sets, groups)
            found = torch.zeros(names, groups).scatter(1, options.candidate, chosen).T
            named = torch.where((given == NOBODY)[:, None], found, named)
            sure, best = named.max(1)
            settled = (given == NOBODY) & (sure > SETTLED)
            if not settled.any():
                break
            given = torch.where(settled, best, given)
        return torch.cat([named, (1 - named.sum(1, keepdim=True)).clamp(min=0)], dim=1), support

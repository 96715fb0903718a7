"""Fitting the likelihood, the prior and the membership together, by the log loss of the tracks' final probabilities."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints
from facenamer.naming.dialogue.evidence import BUILT_IN
from facenamer.naming.dialogue.likelihood import CircleWeights, KindWeights
from facenamer.naming.dialogue.membership import ExtraWeights, MembershipWeights
from facenamer.naming.dialogue.prior import PriorWeights
from facenamer.naming.dialogue.problem import Problem, group_and_read
from facenamer.naming.dialogue.weights import Weights
from facenamer.progress import progress
from facenamer.script import UNKNOWN
from facenamer.settings.dialogue import DialogueSettings
from facenamer.training.examples import UNLABELLED, Example

LEARNING_RATE = 0.05
LAST_LEARNING_RATE = 0.01
PULL = 0.0002  # towards the starting values, for weights that the shows say little about
BALANCE = 0.5  # a track weighs its group's size to the power of minus this
SMALLEST_CHANCE = 1e-3  # so that one wrong label does not outweigh a show


def neutral_weights() -> Weights:
    kinds = {kind.name: asdict(KindWeights()) for kind in BUILT_IN}
    return kinds | {
        "circle": asdict(CircleWeights()),
        "prior": asdict(PriorWeights()),
        "membership": asdict(MembershipWeights()),
        "extra": asdict(ExtraWeights()),
    }


@dataclass(frozen=True, eq=False)
class Case:
    problem: Problem
    means: Tensor  # [name, person]: 1 where the name is right for a person of the truth
    is_walk_on: Tensor  # [name], which a transcript gives and the truth calls unknown
    person: Tensor  # [track]
    is_extra: Tensor  # [track]
    is_labelled: Tensor  # [track]

    @classmethod
    def of(cls, example: Example, choices: Weights) -> "Case":
        settings = DialogueSettings()
        grouping, clues = group_and_read(example.show, settings, Hints(), choices)
        clues = replace(clues, speakers={})  # no loss reads them, and thousands of cases are held at once
        problem = Problem.of(example.show, grouping, clues, settings, Hints())
        meant = np.array([example.spelling.get(name, name) for name in example.show.names[:-1]], dtype=object)
        people, person = np.unique(example.truth, return_inverse=True)
        # A character who is never named is rightly unknown.
        is_said = np.isin(np.arange(len(meant)), problem.clues.said.name)
        return cls(
            problem,
            means=torch.from_numpy((meant[:, None] == people) & (people != UNKNOWN) & is_said[:, None]).float(),
            is_walk_on=torch.from_numpy(meant == UNKNOWN),
            person=torch.from_numpy(person),
            is_extra=torch.from_numpy(example.truth == UNKNOWN),
            is_labelled=torch.from_numpy(example.truth != UNLABELLED),
        )

    def loss(self, weights: Weights) -> Tensor:
        """Each part is judged on its own question, or the membership would hedge against wrong names."""
        shares = self.problem.neighbours.shares(MembershipWeights(**weights["membership"]))
        of_group = self.problem.assignment(weights).probability()
        naming = self._naming_loss(shares.detach(), of_group)
        return naming + self._membership_loss(shares) + self._extra_loss(shares.detach(), of_group.detach(), weights)

    def _naming_loss(self, shares: Tensor, of_group: Tensor) -> Tensor:
        group = self.problem.neighbours.group
        any_name = (shares * (of_group[:, :-1] @ (~self.is_walk_on).float())[group]).sum(1)
        own_name = (shares * (of_group[:, :-1] @ self.means)[group, self.person[:, None]]).sum(1)
        chance = torch.where(self.means.any(0)[self.person], own_name, 1 - any_name)
        # By tracks alone the leads would be all that counts, and names would be pressed on every large group.
        weight = self.is_labelled * torch.bincount(group[:, 0])[group[:, 0]].float().pow(-BALANCE)
        return _surprise(chance) @ weight / weight.sum()

    def _membership_loss(self, shares: Tensor) -> Tensor:
        """As if each group had the name of most of its tracks."""
        group = self.problem.neighbours.group
        votes = torch.zeros(self.problem.clues.groups, self.means.shape[1])
        votes.index_put_((group[:, 0], self.person), self.is_labelled.float(), accumulate=True)
        is_character = ~torch.isin(votes.argmax(1), self.person[self.is_extra | ~self.is_labelled]) & votes.any(1)
        is_own = is_character[group] & (votes.argmax(1)[group] == self.person[:, None])
        chance = torch.where(is_own.any(1), (shares * is_own).sum(1), 1 - (shares * is_character[group]).sum(1))
        return _surprise(chance)[self.is_labelled].mean()

    def _extra_loss(self, shares: Tensor, of_group: Tensor, weights: Weights) -> Tensor:
        group = self.problem.neighbours.group
        extra = self.problem.is_extra(of_group, weights)[group[:, 0]]
        nameless = 1 - (shares * (1 - of_group[group, -1])).sum(1)
        return (nameless * _surprise(torch.where(self.is_extra, extra, 1 - extra)))[self.is_labelled].mean()


def _surprise(chance: Tensor) -> Tensor:
    return -(chance.clamp(min=0) + SMALLEST_CHANCE).log()


def fit_joint(cases: Sequence[Case], start: Weights, steps: int) -> Weights:
    """Adam, on one case a step. The result is the mean of the later steps, which evens out single cases' pull."""
    tables = {part: start[part] for part in neutral_weights()}
    first = torch.tensor([value for table in tables.values() for value in table.values()])
    vector = first.clone().requires_grad_()

    def as_weights(values: Tensor) -> Weights:
        each = iter(values.unbind())
        return {part: {name: next(each) for name in table} for part, table in tables.items()}

    optimizer = torch.optim.Adam([vector], lr=LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps, eta_min=LAST_LEARNING_RATE)
    visited = []
    with progress("Fitting", steps, "step") as advance:
        for index in np.resize(np.random.default_rng(0).permutation(len(cases)), steps).tolist():
            optimizer.zero_grad()
            (cases[index].loss(as_weights(vector)) + PULL * (vector - first).square().sum()).backward()
            torch.nn.utils.clip_grad_norm_([vector], 2.0, error_if_nonfinite=True)
            optimizer.step()
            schedule.step()
            visited.append(vector.detach().clone())
            advance(1)
    mean = torch.stack(visited[steps // 2 :]).mean(0)
    return {part: {name: float(value) for name, value in table.items()} for part, table in as_weights(mean).items()}

"""Stretches of one episode, such as its lines, and a choice among the people who are seen near each.

A choice is a conditional logit. Candidate c has the probability exp(w·f_c) / (1 + Σ exp(w·f)). The 1 stands for
somebody who is not near, whose probability is shared out over the episode's people by screen time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.screen import Screen
from facenamer.naming.dialogue.weights import Weight
from facenamer.script import Line

Features = dict[str, Tensor]  # [span, candidate] each; none depends on anybody's name

CANDIDATES = 10
SEEN_ELSEWHERE = 0.7  # of those who are not near; the rest never appear in the episode
# How far "near" reaches to either side of a span: a shot, an exchange, a scene.
SHOT_S = 3.0
EXCHANGE_S = 8.0
SCENE_S = 30.0
TURN_CHARACTERS = 5  # what a change of speaker inside a cue takes, in the time of one character


def log_share(share: Tensor) -> Tensor:
    """A logarithm that stays finite: one part in a hundred is as good as none."""
    return (share + 0.01).log()


@dataclass(frozen=True, eq=False)
class Spans:
    screen: Screen
    start_s: Tensor  # [span]
    end_s: Tensor  # [span]

    @cached_property
    def person(self) -> Tensor:
        """[span, candidate]: the people who are seen nearest."""
        return self.screen.nearest(self.start_s, self.end_s, CANDIDATES)

    def between(self, start_s: Tensor, end_s: Tensor) -> Features:
        return self.screen.between(self.person, start_s, end_s)

    def of_candidates(self, of_people: Tensor) -> Tensor:
        """[span, candidate], from [span, person]."""
        return of_people.gather(1, self.person)

    @cached_property
    def during(self) -> Features:
        return self.between(self.start_s, self.end_s)

    @cached_property
    def share_before(self) -> Tensor:
        """[span, candidate], of the picture in the scene up to a span's end."""
        return self.between(self.start_s - SCENE_S, self.end_s)["share"]

    @cached_property
    def share_after(self) -> Tensor:
        """[span, candidate], of the picture in the scene from a span's start on."""
        return self.between(self.start_s, self.end_s + SCENE_S)["share"]

    @cached_property
    def presence(self) -> Features:
        """Who is there at all. Somebody who is seen on both sides of a span is not in the scene next door."""
        before = self.share_before
        after = self.share_after
        return {
            "seen": self.during["seen"],
            "share": self.during["share"],
            "seen_just_before": self.between(self.start_s - SHOT_S, self.start_s)["seen"].sqrt(),
            "seen_just_after": self.between(self.end_s, self.end_s + SHOT_S)["seen"].sqrt(),
            "seen_in_exchange": log_share(self.between(self.start_s - EXCHANGE_S, self.end_s + EXCHANGE_S)["share"]),
            "seen_in_scene": log_share((before + after) / 2),
            "seen_on_both_sides": log_share(torch.minimum(before, after)),
            "seen_in_episode": self.screen.share.log()[self.person],
        }


def line_spans(screen: Screen, lines: Sequence[Line]) -> Spans:
    """The speakers of one cue share its time by the length of their parts."""
    start_s = np.array([line.start_s for line in lines], float)
    end_s = np.array([line.end_s for line in lines], float)
    length = np.array([len(line.text) + TURN_CHARACTERS for line in lines])
    opens_cue = np.append(True, (np.diff(start_s) != 0) | (np.diff(end_s) != 0))
    cue = np.cumsum(opens_cue) - 1
    before = np.cumsum(length) - length
    character_s = (end_s - start_s).clip(min=0) / np.bincount(cue, length)[cue]
    start_s = start_s + (before - before[opens_cue][cue]) * character_s
    return Spans(screen, torch.from_numpy(start_s), torch.from_numpy(start_s + length * character_s))


@dataclass(frozen=True, eq=False)
class Choice:
    screen: Screen
    person: Tensor  # [span, candidate]
    features: Features

    @property
    def names(self) -> tuple[str, ...]:
        return ("near", *self.features)

    @property
    def table(self) -> Tensor:
        """[span, candidate, feature], in the order of `names`."""
        return torch.stack([torch.ones(self.person.shape), *self.features.values()], dim=-1)

    def chance(self, weights: Mapping[str, Weight]) -> Tensor:
        """[span, person]. What a row lacks of 1 is the chance of somebody who is never seen."""
        logit = self.table @ torch.tensor([weights[name] for name in self.names])
        chance = torch.nn.functional.pad(logit, (0, 1)).softmax(1)
        elsewhere = SEEN_ELSEWHERE * chance[:, -1:] * self.screen.share
        return elsewhere.scatter_add(1, self.person, chance[:, :-1])


def shifted(values: Tensor, lines: int) -> Tensor:
    """values[line - lines] at each line, and 0 where there is no such line."""
    moved = values.roll(lines, 0)
    moved[slice(lines) if lines > 0 else slice(lines, None)] = 0
    return moved

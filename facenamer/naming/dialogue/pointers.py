"""Whom a line points at: for each kind of evidence, a distribution over the people of an episode.

Each is a conditional logit. Candidate c has the probability exp(w·f_c) / (1 + Σ exp(w·f)), and the 1 stands for
somebody who is not near, whose probability is shared out over the episode by screen time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.features import (
    Features,
    Spans,
    being_addressed,
    being_talked_of,
    joins,
    line_spans,
    speaking,
    turn_taking,
)
from facenamer.naming.dialogue.screen import Screen
from facenamer.naming.dialogue.weights import Weights
from facenamer.script import Line, Script

PARTS = ("picture", "speaker", "addressee", "third_person", "direction")  # each builds on those before it
SEEN_ELSEWHERE = 0.7  # of those who are not near; the rest never appear in the episode
TAGGED_SHARES = (0.3, 0.6)  # of the lines: from tags that stand only where they are needed, to a transcript
UNSEEN_ODDS = (30.0, 1.0)  # how much likelier a tag then is for a speaker who cannot be seen

Choose = Callable[[str, Spans, Features], Tensor]


@dataclass(frozen=True)
class Chooser:
    weights: Weights

    def __call__(self, part: str, spans: Spans, features: Features) -> Tensor:
        """[span, person]"""
        weights = self.weights[part]
        logit = stack(features) @ torch.tensor([weights[name] for name in ("near", *features)])
        chance = with_elsewhere(logit).softmax(1)
        elsewhere = SEEN_ELSEWHERE * chance[:, -1:] * spans.screen.seconds / spans.screen.seconds.sum()
        return elsewhere.scatter_add(1, spans.person, chance[:, :-1])


def stack(features: Features) -> Tensor:
    """[span, candidate, 1 + feature], a constant first."""
    values = list(features.values())
    return torch.stack([torch.ones_like(values[0]), *values], dim=-1)


def with_elsewhere(logit: Tensor) -> Tensor:
    return torch.nn.functional.pad(logit, (0, 1))


def point(screen: Screen, script: Script, choose: Choose) -> dict[str, Tensor]:
    """[line, person] for `speaker`, `tagged`, `addressee` and `third_person`; [direction, person] for `direction`."""
    spans = line_spans(screen, script.lines)
    join = joins(spans, script.lines)
    alone = choose("picture", spans, speaking(spans))
    speaker = choose("speaker", spans, turn_taking(spans, join, alone))
    start_s, end_s = torch.tensor([(d.start_s, d.end_s) for d in script.directions]).double().reshape(-1, 2).T
    directed = Spans(screen, start_s - 0.5, end_s + 0.5)
    return {
        "speaker": speaker,
        "tagged": _when_tagged(spans, script.lines, speaker),
        "addressee": choose("addressee", spans, being_addressed(spans, script.lines, join, speaker)),
        "third_person": choose("third_person", spans, being_talked_of(spans, speaker)),
        "direction": choose("direction", directed, directed.presence),
    }


def _when_tagged(spans: Spans, lines: Sequence[Line], speaker: Tensor) -> Tensor:
    """The speaker, given that the line is tagged. Subtitles for the deaf mostly tag those out of the picture."""
    odds = float(np.interp(np.mean([bool(line.speaker) for line in lines]), TAGGED_SHARES, UNSEEN_ODDS))
    seen = torch.zeros_like(speaker).scatter(1, spans.person, (3 * spans.during["seen"]).clamp(max=1))
    chance = speaker * (seen + odds * (1 - seen))
    return chance / (chance.sum(1, keepdim=True) + odds * (1 - speaker.sum(1, keepdim=True)))
